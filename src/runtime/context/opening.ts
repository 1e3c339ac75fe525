// The text with which a fresh context starts: all that the model needs to carry on, from the journal.
import { clip, showType } from "../../core/show.js";
import { textOfReply } from "../model/reply.js";
import type { RunScope } from "../run-scope.js";
import { stands } from "../writes/ledger.js";
import type { Context } from "./context.js";
import { clipBytes, listCalls } from "./observation.js";

/** `bytes` is the room for it, and `full` the context that it takes over from. */
export function writeOpening(run: RunScope, bytes: number, full?: Context): string {
  const { sealed, task, require, output, notes, inNotes } = run.scoped;
  const { calls } = run.state;
  const writes = sealed
    ? []
    : calls.writes.filter((call) => (stands(call) && !inNotes?.(call)) || calls.unsettled.has(call));
  const said = full?.lastReply && textOfReply(full.lastReply.parts);
  const sections = [
    showConversation(run, bytes),
    titled("Input", Object.keys(run.scriptInput).length > 0 && clipBytes(JSON.stringify(run.scriptInput), bytes / 8)),
    ...notes.map((note) => clipBytes(typeof note === "string" ? note : note(), bytes / 2)),
    titled("Writes so far", writes.length > 0 && listCalls(writes, bytes / 5, 200)),
    titled("The latest observations", full?.seen.length ? listCalls(full.seen, bytes / 3) : false),
    titled("You last wrote", said && clipBytes(said, bytes / 6)),
    titled("Your task now", task),
    require.length > 0 && `The work counts as done only with: ${require.join(", ")}.`,
    output && `Give your final answer as JSON of this type, and nothing else: ${clip(showType(output.json), 4000)}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function titled(title: string, text: string | false | undefined): string {
  return text ? `${title}:\n${text}` : "";
}

function showConversation(run: RunScope, bytes: number): string {
  const { sealed, delegated } = run.scoped;
  const earlier = delegated ? [] : run.state.rounds.slice(0, -1);
  // An answer may repeat what a tool said, so a sealed context has only the user's side.
  const lines = earlier.flatMap(({ said, answer }) => [
    `Person: ${said}`,
    ...(answer && !sealed ? [`You: ${answer}`] : []),
  ]);
  const answers = [...run.state.decisions.values()].filter(({ verdict }) => verdict === "answered");
  const answered = answers.map(({ key, text }) =>
    sealed ? `${text}` : `${run.state.requests.get(key)?.why} → ${text}`,
  );
  return [
    titled("The conversation so far", clipBytes(lines.join("\n"), bytes / 3)),
    lines.length > 0 ? `The user now says:\n${run.goal}` : run.goal,
    titled("The user has answered", clipBytes(answered.join("\n"), bytes / 6)),
  ]
    .filter(Boolean)
    .join("\n\n");
}
