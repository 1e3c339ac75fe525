// The first steps of a plan, as a list and as a graph, at a cost that does not depend on how many follow.
import { clip } from "../core/show.js";
import type { Toolbox } from "../core/toolbox.js";
import { type PlanNode, planGraph } from "../languages/plan/draw.js";
import { readPlan, type WrittenStep } from "../languages/plan/read.js";
import { type Paging, paginate } from "./paging.js";
import type { GraphView } from "./types.js";

export type PlacedStep = WrittenStep & { depth: number };

const flat = (steps: WrittenStep[], depth = 0): PlacedStep[] =>
  steps.flatMap((step) => [{ ...step, depth }, ...flat(step.steps, depth + 1)]);

/** More than `count` whole steps, if the plan has them, and a start of its text that holds them. */
export function firstSteps(whole: string, count: number): { steps: PlacedStep[]; text: string } {
  for (let length = 128 * (count + 2); length < whole.length; length *= 2) {
    const text = whole.slice(0, length);
    // The cut may have fallen inside the last.
    const steps = flat(readPlan(text).steps.slice(0, -1));
    if (steps.length > count) return { steps, text };
  }
  return { steps: flat(readPlan(whole).steps), text: whole };
}

/** The graph of a page of steps. A group leads into its first steps, and its last steps lead out. */
export function viewGraph(whole: string, paging: Paging, toolbox?: Toolbox): GraphView {
  const { steps, text } = firstSteps(whole, paging.offset + paging.limit);
  const lines = new Set(paginate(steps, paging).items.map(({ line }) => line));
  const { nodes: all, edges: sibling } = planGraph(text, toolbox);
  const nodes = all.filter(({ line }) => lines.has(line));
  const links = sibling.filter(({ from, to }) => lines.has(from) && lines.has(to));
  const [entered, left] = [new Set(links.map(({ to }) => to)), new Set(links.map(({ from }) => from))];
  const ends = (line: number): number[] => {
    const last = nodes.filter((node) => node.parent === line && !left.has(node.line));
    return last.length === 0 ? [line] : last.flatMap((node) => ends(node.line));
  };
  const edges = [
    ...nodes.flatMap(({ parent, line }) => (parent && lines.has(parent) && !entered.has(line) ? [[parent, line]] : [])),
    ...links.flatMap(({ from, to }) => ends(from).map((end) => [end, to])),
  ];
  return {
    nodes: nodes.map((node) => ({
      id: `${node.line}`,
      line: node.line,
      label: clip(node.title, 200),
      detail: describeNode(node),
    })),
    edges: edges.map(([from, to]) => ({ from: `${from}`, to: `${to}` })),
  };
}

function describeNode({ kind, keys }: PlanNode): string {
  if (kind === "call") return clip(keys.call?.split("(", 1)[0] ?? "", 100);
  return { ask: "asks you", open: "the model works on it", group: keys.for ? `for ${clip(keys.for, 100)}` : "" }[kind];
}
