// `run_plan` and `run_program`: many steps in one call, as work inside the caller's run.
import type { Tool as Listed } from "@modelcontextprotocol/client";
import type { Json } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import { audit } from "../../runtime/audit/audit.js";
import { listCalls } from "../../runtime/context/observation.js";
import type { Ending } from "../../runtime/ending.js";
import { NESTED, type NestedWork } from "../../runtime/gate/nested.js";
import { Run } from "../../runtime/run.js";
import { isReported, within } from "../../runtime/writes/call.js";
import { undo } from "../../runtime/writes/rollback.js";
import { program } from "../../strategies/program/index.js";

const NAMES = "In a tool's name, write _ for each character that JavaScript does not allow.";

const PLAN = `Runs a plan of tool calls. It is checked before its first step, and if a step fails its writes are undone.
Write it as Markdown, with real tools in place of these:

- [ ] Find the invoice
  - id: invoice
  - call: \`find_invoice({ number: "17" })\`
- [ ] Pay it if it is due
  - when: \`invoice.due\`
  - call: \`pay({ amount: invoice.total })\`
  - undo: \`refund({ payment: result.id })\`

Each step needs a call. Values are JavaScript expressions on the ids of earlier steps. A step may also have \`expect\` (a test of result), \`for\` (x of list), \`retry\` (a number) and \`optional\`. ${NAMES}`;

const PROGRAM = `Runs JavaScript in which each tool is an async function, as in: const invoice = await find_invoice({ number: "17" }); return invoice.total;
It is checked before its first call. A tool throws when it fails. There are no imports, classes, timers or network. ${NAMES}`;

export const RECEIPT: Listed = {
  name: "receipt",
  description:
    "Says what this run has really done: the writes that stand, those that failed, and what waits for a person.",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
};

const MAX_RESULT_BYTES = 60_000;

export function planTools(): Tool[] {
  return [nestedTool("run_plan", PLAN, runPlan), nestedTool("run_program", PROGRAM, runProgram)];
}

async function runPlan(run: Run, text: string): Promise<Json> {
  const { everyStep, parsePlan } = await run.track(import("../../languages/plan/steps.js"));
  const needsHelp = [...everyStep(parsePlan(text).steps)].find(({ kind }) => kind === "open" || kind === "ask");
  if (needsHelp) throw new Error(`Nothing ran, as the step on line ${needsHelp.line} has no call.`);
  const runner = await run.track(import("../../strategies/plan/runner.js"));
  await check(run, await runner.runPlan(run, text, { review: false }));
  // A routine that the plan called may have used hidden tools.
  const offered = new Set(run.tools.map(({ name }) => name));
  const calls = run.state.calls.all.filter(
    (call) => isReported(call) && offered.has(call.tool) && within(call.key, run.key),
  );
  return `The plan is done.\n${listCalls(calls, MAX_RESULT_BYTES)}`;
}

async function runProgram(run: Run, text: string): Promise<Json> {
  const ending = await program({ text })(run);
  if (ending.status === "incomplete") await undo(run, "undo");
  await check(run, ending);
  return ending.value ?? ending.answer ?? null;
}

async function check(run: Run, ending: Ending): Promise<void> {
  if (ending.status === "incomplete") throw new Error(ending.why);
  // An undo can wait for approval, and the verdict must be the same when the work goes on.
  const reasons = await run.record("audit", () => audit(run));
  if (reasons.length === 0) return;
  await undo(run, "undo-after-audit");
  throw new Error(reasons.join("\n"));
}

function nestedTool(name: string, description: string, perform: (run: Run, text: string) => Promise<Json>): Tool {
  const nested: NestedWork = {
    work(outer, { text }) {
      // A model wrote the text, so it gets no hidden tool, and its literals are not the user's words.
      const filters = [
        ...outer.scoped.filters,
        (tool: { definition: Tool }) => !tool.definition.hidden && !(PLANS in tool.definition),
      ];
      return perform(Run.in(outer, { filters, delegated: true, audited: outer.key }), String(text));
    },
  };
  const input = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
  const run = () => Promise.reject(new Error(`${name} works only inside a run.`));
  return Object.assign({ name, description, input, run }, { [NESTED]: nested, [PLANS]: true });
}

/** Marks these tools, so that a plan cannot run plans without end. */
const PLANS = Symbol("runs plans");
