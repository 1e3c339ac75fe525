import type { JournalEvent } from "../../core/events.js";
import type { ToolName } from "./calls.js";
import { readWorkflow } from "./check.js";
import type { ChartEdge, ChartNode } from "./flowchart.js";
import { isStepOf, Walk } from "./walk.js";

/** `path` holds the ids of the nodes passed, in order. */
export type WorkflowView = { nodes: (ChartNode & { tool?: string })[]; edges: ChartEdge[]; path: string[] };

/** A run's latest workflow with the path taken, from its journal alone. */
export async function workflowView(events: readonly JournalEvent[]): Promise<WorkflowView | undefined> {
  const chart = events.findLast((event) => event.type === "workflow");
  if (!chart) return undefined;
  const scope = chart.key.replace(/\/chart$/, "");
  const tools = events.find((event) => event.type === "record" && event.key === `${scope}/tools`);
  const { workflow } = await readWorkflow(chart.text, tools?.type === "record" ? (tools.value as ToolName[]) : []);

  const walk = new Walk(workflow, events.find((event) => event.type === "start")?.settings.input);
  const called = new Map<string, string>();
  for (const event of events) {
    if (event.type === "intent") called.set(event.key, event.tool);
    if (event.type !== "result" || event.status !== "ok" || !isStepOf(scope, event.key)) continue;
    walk.advance(event.head?.tool ?? called.get(event.key) ?? "", event.value ?? null);
  }
  const last = events.at(-1);
  const nodes = [...workflow.nodes.values()];
  return {
    nodes: nodes.map(({ exits: _exits, ...node }) => node),
    edges: nodes.flatMap(({ exits }) => exits.map(({ condition: _condition, ...edge }) => edge)),
    path: walk.path({ toEnd: last?.type === "stop" && last.status === "done" }),
  };
}
