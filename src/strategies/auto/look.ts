// A program that only reads, and whose value the model sees. Reads that depend on each other so take one turn.
import type { Json } from "../../core/json.js";
import { showFault } from "../../languages/program/execution.js";
import { worded } from "../../languages/program/problems.js";
import { builtin } from "../../runtime/builtins.js";
import { listCalls, resultBytes } from "../../runtime/context/observation.js";
import { Run } from "../../runtime/run.js";
import { within } from "../../runtime/writes/call.js";
import { ProgramMemory } from "../program/memory.js";
import { runProgram } from "../program/outside.js";
import { recordCheckOptions, validate } from "../program/validate.js";

export const look = builtin(
  "look",
  "Run a program that only reads, and see what it returns.",
  { code: { type: "string" } },
  (run, { code }) => runReads(Run.in(run).scope("look"), String(code)),
);

async function runReads(run: Run, code: string): Promise<Json> {
  const { facts, input } = await recordCheckOptions(run);
  const { program, problems } = await validate(run, code, { facts, input, tools: run.tools });
  if (!program) throw new Error(`The program has problems, so it did not run:\n${worded(problems, code)}`);
  if (program.writes)
    throw new Error("A look may only read, so nothing ran. Write in a ```js run block, or by a call.");

  const performance = await runProgram(run, program, { functions: {} }, new ProgramMemory());
  const showReads = () => {
    const reads = run.state.calls.all.filter(({ key, aside }) => !aside && within(key, run.key));
    return listCalls(reads, resultBytes(run.scoped.model?.window ?? run.limits.window) / 2);
  };
  // A wrong guess at a result's form is the usual fault, and the results show the right one.
  if ("fault" in performance) {
    throw new Error(`At line ${performance.fault.line}: ${showFault(performance.fault)}.\n${showReads()}`.trim());
  }
  return performance.value ?? (performance.printed.join("\n") || showReads());
}
