// A workflow with each node's and edge's true state. Each turn of a conversation walks the chart afresh.
import { SurefootError } from "../core/errors.js";
import type { EventOf } from "../core/events.js";
import { clip } from "../core/show.js";
import type { ToolName } from "../languages/flowchart/calls.js";
import { readWorkflow, type Workflow, type WorkflowNode } from "../languages/flowchart/check.js";
import { type Move, traceRoute } from "../languages/flowchart/route.js";
import type { Call } from "../runtime/writes/ledger.js";
import { isStep } from "../strategies/workflow/steps.js";
import type { RunHistory } from "./history.js";
import { callState, isWaiting } from "./states.js";
import type { GraphView, State, WorkflowView } from "./types.js";

type Chart = EventOf<"workflow">;

/** Without a `key`, the graph is that of the latest turn that made a charted call. */
export async function viewWorkflow(run: RunHistory, key?: string): Promise<WorkflowView> {
  const charts = run.events.filter((event) => event.type === "workflow");
  const read = new Map<string, Workflow>();
  const turns: (WorkflowView["turns"][number] & ReturnType<typeof viewTurn>)[] = [];
  for (const chart of charts) {
    const workflow = read.get(chart.text) ?? (await readChart(run, chart));
    read.set(chart.text, workflow);
    const { said, stop } = run.turnAt(chart.key);
    // An earlier trial of the same turn did not end as the turn did.
    const isLast = run.turnAt(charts[turns.length + 1]?.key).stop !== stop;
    turns.push({ key: chart.key, said, ...viewTurn(run, chart, workflow, isLast && stop?.status === "done") });
  }
  const shown =
    key === undefined
      ? (turns.findLast(({ hasCalls }) => hasCalls) ?? turns.at(-1))
      : turns.find((one) => one.key === key);
  if (!shown) throw new SurefootError("not-found", `The run "${run.id}" has no workflow${key ? ` "${key}"` : ""}.`);
  return {
    key: shown.key,
    graph: shown.graph,
    path: shown.path,
    turns: turns.map(({ key, said }) => ({ key, said: clip(said, 200) })),
  };
}

async function readChart({ state }: RunHistory, { text, scope }: Chart): Promise<Workflow> {
  const tools = state.notes.get(`${scope}/tools`);
  return (await readWorkflow(text, tools?.type === "record" ? (tools.value as ToolName[]) : [])).workflow;
}

function viewTurn(run: RunHistory, { scope = "" }: Chart, workflow: Workflow, hasEnded: boolean) {
  const moves = listMoves(run, scope);
  const { certain, possible, places } = traceRoute(workflow, run.state.settings.input, moves, hasEnded);
  const passed = new Set(certain);
  const called = new Map<WorkflowNode, { state: State; perhaps?: State }>();
  for (const [n, { state }] of moves.entries()) {
    const nodes = places[n] ?? [];
    for (const node of nodes) {
      if (nodes.length === 1) called.set(node, { state });
      else if (called.get(node)?.state !== "done") called.set(node, { state: "possible", perhaps: state });
    }
  }
  const nodes = [...workflow.nodes.values()];
  const graph: GraphView = {
    nodes: nodes.map((node) => ({
      id: node.id,
      label: node.text,
      ...(called.get(node) ?? { state: passed.has(node) ? "done" : possible.has(node) ? "possible" : "todo" }),
    })),
    edges: nodes
      .flatMap(({ exits }) => exits)
      .map((exit) => {
        const { from, to, label } = exit;
        return { from, to, label, taken: passed.has(exit), possible: possible.has(exit) && !passed.has(exit) };
      }),
  };
  return { graph, path: certain.flatMap((part) => ("text" in part ? part.text : [])), hasCalls: called.size > 0 };
}

/** The calls of the workflow's own model, and then those that wait for approval. */
function listMoves(run: RunHistory, scope: string): (Move & { state: State })[] {
  const { state, running } = run;
  const steps: Call[] = [];
  for (const call of run.callsIn(scope)) if (isStep(call, scope, steps)) steps.push(call);
  const unmade = [...state.unmade].flatMap((key) => (isStep({ key }, scope, steps) && state.approvals.get(key)) || []);
  return [
    ...steps.map((call) => ({
      tool: call.tool,
      result: call.status === "ok" ? call.value : undefined,
      state: callState(call, running),
    })),
    ...unmade.map(
      ({ key, tool }) => ({ tool: tool ?? "", state: isWaiting(run, key) ? "waiting" : "stopped" }) as const,
    ),
  ];
}
