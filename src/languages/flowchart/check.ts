import type { Problem, Report } from "../../core/problem.js";
import type { Toolbox } from "../../core/toolbox.js";
import { inLineOrder } from "../program/problems.js";
import { findCalls, type ToolName } from "./calls.js";
import { type Condition, parseCondition } from "./condition.js";
import type { ChartEdge, ChartNode } from "./flowchart.js";
import { findNotes } from "./notes.js";
import { readFlowchart } from "./read.js";

export type Exit = ChartEdge & { condition: Condition };

export type WorkflowNode = ChartNode & { tool?: string; exits: Exit[]; isNote?: true };

/** A flowchart with its calls and conditions worked out, ready to walk. */
export type Workflow = {
  nodes: ReadonlyMap<string, WorkflowNode>;
  starts: string[];
};

const MAX_JUDGED_STARTS = 100;

export async function checkFlowchart(text: string, { tools }: Pick<Toolbox, "tools">): Promise<Report> {
  const { problems, warnings } = await readWorkflow(text, tools);
  return { problems, warnings };
}

export async function readWorkflow(text: string, tools: readonly ToolName[]): Promise<Report & { workflow: Workflow }> {
  const { flowchart, problems: unread } = await readFlowchart(text);
  const named = findCalls(flowchart.nodes, tools);
  // A mistyped call is no legend, and must still be reported.
  const notes = findNotes(flowchart, new Set([...named.calls.keys(), ...named.mistyped]));
  const { calls, problems, warnings } = findCalls(
    flowchart.nodes.filter(({ id }) => !notes.has(id)),
    tools,
  );
  const nodes: Map<string, WorkflowNode> = new Map();
  for (const node of flowchart.nodes) {
    const isNote = notes.has(node.id);
    nodes.set(node.id, { ...node, tool: calls.get(node.id), exits: [], ...(isNote && { isNote }) });
    const message = `"${node.text}" is read as a note or a legend, and not as a step. To make it one, join it with plain arrows.`;
    if (isNote) warnings.push({ line: node.line, message });
  }
  for (const edge of flowchart.edges) {
    if (notes.has(edge.from) || notes.has(edge.to)) continue;
    nodes.get(edge.from)?.exits.push({ ...edge, condition: parseCondition(edge.label) });
  }
  const workflow = { nodes, starts: findStarts(nodes) };

  const found = [...unread, ...problems, ...badConditions(workflow)];
  // A chart that was read in part would show dead ends that it does not have.
  if (unread.length === 0) {
    found.push(...deadEnds(workflow));
    warnings.push(...doubts(workflow), ...shortcuts(workflow));
  }
  return { workflow, problems: inLineOrder(found), warnings: inLineOrder(warnings) };
}

const listExits = (nodes: Workflow["nodes"]) => [...nodes.values()].flatMap(({ exits }) => exits);

function findStarts(nodes: Workflow["nodes"]): string[] {
  const entered = new Set(listExits(nodes).map(({ to }) => to));
  // A note that stands apart would be both a start and an end, and any run would count as done.
  const joined = [...nodes.values()].filter(({ id, tool, exits }) => tool || exits.length > 0 || entered.has(id));
  const starts = joined.filter(({ id }) => !entered.has(id));
  return (starts.length > 0 ? starts : (joined.length > 0 ? joined : [...nodes.values()]).slice(0, 1)).map(
    ({ id }) => id,
  );
}

function badConditions({ nodes }: Workflow): Problem[] {
  return listExits(nodes).flatMap(({ condition, line }) =>
    condition.kind === "bad" ? { code: "syntax" as const, line, message: condition.message } : [],
  );
}

function deadEnds({ nodes }: Workflow): Problem[] {
  if (nodes.size === 0) return [{ code: "syntax", line: 1, message: "The flowchart has no nodes." }];
  const before = new Map([...nodes.keys()].map((id) => [id, [] as string[]]));
  for (const { from, to } of listExits(nodes)) before.get(to)?.push(from);
  const ends = [...nodes.values()].filter(({ exits }) => exits.length === 0).map(({ id }) => id);
  const ending = spread(ends, (id) => before.get(id) ?? []);
  return [...nodes.values()]
    .filter(({ id }) => !ending.has(id))
    .map(({ text, line }) => ({
      code: "syntax",
      line,
      message: `"${text}" cannot reach an end. Add an edge that leads to a node which no edge leaves.`,
    }));
}

function doubts({ nodes, starts }: Workflow): Report["warnings"] {
  const next = (id: string) => nodes.get(id)?.exits.map(({ to }) => to) ?? [];
  const reached = spread(starts, next);
  const beforeCalls = spread(starts, (id) => (nodes.get(id)?.tool ? [] : next(id)));
  const warnings: Report["warnings"] = [];
  for (const { id, text, line, tool, exits, isNote } of nodes.values()) {
    if (!reached.has(id) && !isNote) warnings.push({ line, message: `"${text}" cannot be reached from the start.` });
    for (const { condition, label, line, barred, to } of exits) {
      if (barred && condition.kind !== "expression") {
        const message = `The edge from "${text}" to "${nodes.get(to)?.text}" ends in a cross or a bar, but a run can take it. To forbid that way, delete the edge.`;
        warnings.push({ line, message });
      }
      if (condition.kind === "prose" && /[<>=]/.test(label)) {
        warnings.push({ line, message: `"${label}" is left to the model. To enforce it, write it on result.` });
      }
      const readsResult = condition.kind === "expression" && condition.expression.names.includes("result");
      if (readsResult && !tool && beforeCalls.has(id)) {
        warnings.push({ line, message: `"${label}" can be met before any call, when result is null.` });
      }
    }
  }
  return warnings;
}

/** Further starts that lead to a call which the first start reaches only by way of another call. */
function shortcuts({ nodes, starts: [first = "", ...others] }: Workflow): Report["warnings"] {
  const next = (id: string) => nodes.get(id)?.exits.map(({ to }) => to) ?? [];
  const upToCalls = (start: string) => spread([start], (id) => (nodes.get(id)?.tool ? [] : next(id)));
  const [reached, direct] = [spread([first], next), upToCalls(first)];
  const toolsIn = (ids: Set<string>) => new Set([...ids].flatMap((id) => nodes.get(id)?.tool ?? []));
  const [reachedTools, directTools] = [toolsIn(reached), toolsIn(direct)];
  // Another node with the same tool, as in a legend, is as good a way round.
  const isSkippedTo = (id: string) => {
    const tool = nodes.get(id)?.tool;
    if (tool !== undefined)
      return (reached.has(id) && !direct.has(id)) || (reachedTools.has(tool) && !directTools.has(tool));
    return next(id).length === 0 && reached.has(id) && !direct.has(id);
  };
  return others.slice(0, MAX_JUDGED_STARTS).flatMap((start) => {
    const { text, line } = nodes.get(start) as WorkflowNode;
    const skipped = [...upToCalls(start)].find(isSkippedTo);
    const message = `"${text}" is a start too, as no edge enters it. From it a run reaches "${nodes.get(skipped ?? "")?.text}" without the calls before that.`;
    return skipped === undefined ? [] : { line, message };
  });
}

/** Every node that `next` leads to from `ids`, and those themselves. */
function spread(ids: string[], next: (id: string) => string[]): Set<string> {
  const found = new Set(ids);
  for (const id of found) for (const one of next(id)) found.add(one);
  return found;
}
