import { SurefootError } from "../core/errors.js";
import { workflowView } from "../languages/flowchart/view.js";
import { listPending } from "../runtime/audit/outcome.js";
import type { RunHistory } from "./history.js";
import type { State, WorkflowView } from "./types.js";

export async function viewWorkflow({ id, events, state }: RunHistory): Promise<WorkflowView> {
  const view = await workflowView(events);
  if (!view) throw new SurefootError("not-found", `The run "${id}" has no workflow.`);
  const { nodes, edges, path } = view;
  const texts = new Map(nodes.map(({ id, text }) => [id, text]));
  const passed = new Set(path);
  const taken = new Set(path.map((id, n) => JSON.stringify([path[n - 1], id])));
  const waiting = new Set(listPending(state).map(({ tool }) => tool));
  const stateOf = (id: string, tool = ""): State => (waiting.has(tool) ? "waiting" : passed.has(id) ? "done" : "todo");
  return {
    path: path.map((id) => texts.get(id) ?? id),
    graph: {
      nodes: nodes.map(({ id, text, tool }) => ({ id, label: text, state: stateOf(id, tool) })),
      edges: edges.map(({ from, to, label }) => ({ from, to, label, taken: taken.has(JSON.stringify([from, to])) })),
    },
  };
}
