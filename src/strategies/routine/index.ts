// A saved plan or program as a tool. It runs inside its caller's run, and through the same gate.
import { clip } from "../../core/show.js";
import type { Tool } from "../../core/tool.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { expressionsOf } from "../../languages/plan/names.js";
import { toolsOf } from "../../languages/plan/schedule.js";
import { everyStep, parsePlan } from "../../languages/plan/steps.js";
import { readProgram } from "../../languages/program/check.js";
import { parseProgram } from "../../languages/program/compiler/compile.js";
import { listCalls } from "../../runtime/context/observation.js";
import { delegate } from "../../runtime/delegate.js";
import { isRoutine, NESTED, type NestedWork } from "../../runtime/gate/nested.js";
import { passOnTrust } from "../../runtime/gate/provenance.js";
import { Run } from "../../runtime/run.js";
import type { RunScope } from "../../runtime/run-scope.js";
import { isReported, within } from "../../runtime/writes/call.js";
import { plan } from "../plan/index.js";
import { program } from "../program/index.js";
import { inferInputs, type Piece } from "./inputs.js";

export type Routine = { name: string; kind: "plan" | "program"; text: string };

const MAX_REPORT_BYTES = 8000;

/** `toolbox` holds the tools that it may call. A routine with problems says so when it is called, before any write. */
export async function routineTool({ name, kind, text }: Routine, toolbox: Toolbox): Promise<Tool> {
  const { about, writes, pieces, tools } =
    kind === "plan" ? readSavedPlan(text, toolbox) : await readSavedProgram(text, toolbox);
  const nested: NestedWork = {
    isRoutine: true,
    tools: tools.map((tool) => tool.name),
    async work(run, args, sources) {
      const { toolbox, model, instructions, sampling, providerOptions, prices } = run.scoped;
      const agentConfig = { toolbox, model, instructions, sampling, providerOptions, prices };
      // A call that has begun goes on with the text that it began with, whatever has become of the file.
      const kept = await Run.in(run).record("routine", () => ({ kind, text }));
      const strategy = (kept.kind === "plan" ? plan : program)({ text: kept.text });
      const { words, tainted } = passOnTrust(run, args, sources);
      const value = await delegate(
        run,
        about || name,
        { agentConfig, strategy },
        {
          arguments: args,
          tainted,
          words: [...run.scoped.words, kept.text, ...words],
          // The rules of a lesson bind its calls too. No routine calls one, so none can go on for ever.
          rules: run.scoped.rules,
          filters: [(tool) => !isRoutine(tool)],
        },
      );
      return value ?? report(run);
    },
  };
  const tool: Tool = {
    name,
    description: `A saved routine that does a whole job in one call. ${clip(about, 1000)}`.trim(),
    input: inferInputs(pieces, (called) => toolbox.find(called)),
    effect: writes ? "write" : "read",
    run: () => Promise.reject(new Error(`The routine "${name}" works only inside a run.`)),
  };
  return Object.assign(tool, { [NESTED]: nested });
}

type Reading = { about: string; writes: boolean; pieces: Piece[]; tools: ReadyTool[] };

function readSavedPlan(text: string, toolbox: Toolbox): Reading {
  const parsed = parsePlan(text);
  const steps = [...everyStep(parsed.steps)];
  const pieces = steps.flatMap((step) =>
    expressionsOf(step).map(([key, { node }]) => ({
      node,
      tool: key === "call" ? toolbox.find(step.call?.tool ?? "") : undefined,
      optional: key === "when" && node.type === "MemberExpression",
    })),
  );
  const tools = steps.flatMap((step) => toolsOf(step, toolbox));
  return { about: parsed.goal, writes: tools.some((tool) => tool.writes) || parsed.problems.length > 0, pieces, tools };
}

async function readSavedProgram(text: string, toolbox: Toolbox): Promise<Reading> {
  const tree = parseProgram(text);
  const comment = /^\s*(?:(?:\/\/.*\s*)+|\/\*[\s\S]*?\*\/)/.exec(text)?.[0] ?? "";
  const about = comment
    .replace(/^\s*(\/\/|\/\*+|\*\/?)|\*\/\s*$/gm, "")
    .replace(/\s+/g, " ")
    .trim();
  const { writes = true, tools } = (await readProgram(text, toolbox)).program ?? {};
  return { about, writes, tools: [...(tools?.values() ?? [])], pieces: "message" in tree ? [] : [{ node: tree }] };
}

/** For a routine that gives no value: its calls, without those of the tools that models are kept from. */
function report({ state, key, toolbox }: RunScope): string {
  const isShown = (tool: string) => !toolbox.find(tool)?.definition.hidden;
  const calls = state.calls.all.filter(
    (call) => call.key !== key && within(call.key, key) && isReported(call) && isShown(call.tool),
  );
  return `The routine is done.\n${listCalls(calls, MAX_REPORT_BYTES)}`.trim();
}
