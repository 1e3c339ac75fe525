import { SurefootError } from "../core/errors.js";
import type { ToolName } from "../languages/flowchart/calls.js";
import { readWorkflow } from "../languages/flowchart/check.js";
import { Walk } from "../languages/flowchart/walk.js";
import { listPending } from "../runtime/audit/outcome.js";
import type { Call } from "../runtime/writes/ledger.js";
import { isStep } from "../strategies/workflow/steps.js";
import type { RunHistory } from "./history.js";
import type { State, WorkflowView } from "./types.js";

export async function viewWorkflow({ id, state }: RunHistory): Promise<WorkflowView> {
  const chart = [...state.notes.values()].findLast((note) => note.type === "workflow");
  if (!chart) throw new SurefootError("not-found", `The run "${id}" has no workflow.`);
  const tools = state.notes.get(`${chart.scope}/tools`);
  const { workflow } = await readWorkflow(chart.text, tools?.type === "record" ? (tools.value as ToolName[]) : []);
  const walk = new Walk(workflow, state.settings.input);
  const steps: Call[] = [];
  for (const call of state.calls.all) if (isStep(call, chart.scope ?? "", steps)) steps.push(call);
  for (const { status, tool, value } of steps) if (status === "ok") walk.advance(tool, value);
  const path = walk.path({ toEnd: state.stop?.status === "done" });
  const nodes = [...workflow.nodes.values()];
  const edges = nodes.flatMap(({ exits }) => exits);
  const passed = new Set(path);
  const taken = new Set(path.map((id, n) => JSON.stringify([path[n - 1], id])));
  const waiting = new Set(listPending(state).map(({ tool }) => tool));
  const stateOf = (id: string, tool = ""): State => (waiting.has(tool) ? "waiting" : passed.has(id) ? "done" : "todo");
  return {
    path: path.map((id) => workflow.nodes.get(id)?.text ?? id),
    graph: {
      nodes: nodes.map(({ id, text, tool }) => ({ id, label: text, state: stateOf(id, tool) })),
      edges: edges.map(({ from, to, label }) => ({ from, to, label, taken: taken.has(JSON.stringify([from, to])) })),
    },
  };
}
