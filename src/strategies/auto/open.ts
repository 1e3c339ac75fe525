// Where no rule decides, the model chooses by what it does: it calls tools, or it replies with a program.
// So the choice costs no model call of its own.
import { clip } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { programName } from "../../languages/program/names.js";
import { showResultType } from "../../languages/program/result-types.js";
import { answer } from "../../runtime/answer.js";
import { done, type Ending } from "../../runtime/ending.js";
import type { Run } from "../../runtime/run.js";
import { REACT_SYSTEM } from "../react/index.js";

/** `draft` is absent if the model had seen anything but the user's words, so that a sealed writer must write it anew. */
export type Handover = { draft: string | undefined };

const PROGRAM = /^```(?:js|javascript) run[ \t]*\r?\n(.*?)^```/ms;
const MAX_SIGNATURES = 8000;

export async function workOrHandOver(run: Run, routines: readonly string[]): Promise<Ending | Handover> {
  const isUntouched = await run.record("untouched", () => hasSeenNothing(run));
  let handover: Handover | undefined;
  const ending = await answer(run, writeSystemPrompt(run, routines), {
    intercept(text, turn) {
      const code = PROGRAM.exec(text)?.[1];
      if (code === undefined) return undefined;
      handover = { draft: isUntouched && turn.key === run.keyOf("turn-1") ? code.trim() : undefined };
      return done();
    },
  });
  return handover ?? ending;
}

/** Whether the first context will hold only what a program's writer may see. */
function hasSeenNothing({ state, scoped }: Run): boolean {
  const { notes, feedback, task, delegated } = scoped;
  return (
    state.round + state.calls.all.length + state.files.length + notes.length === 0 && !(feedback || task || delegated)
  );
}

function writeSystemPrompt({ tools, limits }: Run, routines: readonly string[]): string {
  return [
    REACT_SYSTEM,
    routines.length > 0 &&
      `These tools are saved routines. If one does the job, call it first: ${routines.join(", ")}.`,
    `For the same work on many items, or on content from strangers, make no call. Reply at once with only a JavaScript program, in a block that opens with \`\`\`js run
Do so only if you know the form of the results that it uses, since you will not see them. In it, \`await tool({…})\` calls a tool and throws on failure, \`input\` is the run's input, and \`return\` gives the answer. \`await ask(question, data, jsonSchema?)\` consults a model, fewer than ${limits.turns} times in all. There are no imports or classes.`,
    clip(tools.flatMap(describeInProgram).join("\n"), MAX_SIGNATURES),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Only what the tool's own definition does not already say. */
function describeInProgram(tool: ReadyTool): string[] {
  const name = programName(tool);
  const facts = [
    name !== tool.wireName && `is ${name} in a program`,
    tool.output && `returns ${showResultType(tool.output)}`,
  ];
  return facts.some(Boolean) ? [`${tool.wireName} ${facts.filter(Boolean).join(", and ")}`] : [];
}
