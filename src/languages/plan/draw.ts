// A plan as a picture: what each step waits for.
import { clip } from "../../core/show.js";
import type { Toolbox } from "../../core/toolbox.js";
import type { Key } from "./keys.js";
import { type Place, schedule } from "./schedule.js";
import { parsePlan, type Step, type StepKind } from "./steps.js";

export type PlanNode = {
  line: number;
  title: string;
  kind: StepKind;
  /** The line of the step that it is nested in. */
  parent: number | null;
  /** Its keys as they are written. */
  keys: Partial<Record<Key, string>>;
};

/** The step on line `to` waits for that on line `from`. Both are of one list. */
export type PlanEdge = { from: number; to: number };

export type PlanGraph = { goal: string; nodes: PlanNode[]; edges: PlanEdge[] };

/** Only the tools tell which steps are reads that overlap. Without them, steps with no `after` form a chain. */
export function planGraph(text: string, toolbox?: Toolbox): PlanGraph {
  const { goal, steps } = parsePlan(text);
  const graph: PlanGraph = { goal, nodes: [], edges: [] };
  const add = (list: Step[]) => {
    const awaited = new Map<Step, Set<Step>>();
    for (const place of schedule(list, toolbox)) {
      const step = place.step as Step;
      const { line, title, kind, keys } = step;
      const all = stepsBehind(place);
      awaited.set(step, all);
      // An arrow that two others already imply is left out.
      const implied = new Set([...all].flatMap((other) => [...(awaited.get(other) ?? [])]));
      const direct = [...all].filter((other) => !implied.has(other)).sort((a, b) => a.line - b.line);
      graph.nodes.push({ line, title, kind, parent: step.parent?.line ?? null, keys });
      for (const other of direct) graph.edges.push({ from: other.line, to: line });
      add(step.steps);
    }
  };
  add(steps);
  return graph;
}

function stepsBehind(place: Place): Set<Step> {
  const steps = new Set<Step>();
  const queue = new Set(place.waitsFor);
  for (const { step, waitsFor } of queue) {
    if (step) steps.add(step);
    else for (const further of waitsFor) queue.add(further);
  }
  return steps;
}

const SHAPES = { call: ["[", "]"], group: ["[", "]"], ask: ["[/", "/]"], open: ["([", "])"] } as const;
const SHOWN: readonly Key[] = ["for", "when", "call", "ask", "retry", "else", "optional", "undo"];

/** The plan as a Mermaid flowchart. */
export function drawPlan(text: string, toolbox?: Toolbox): string {
  const { nodes, edges } = planGraph(text, toolbox);
  const lines = ["flowchart TD"];
  const groups: number[] = [];
  const put = (line: string) => lines.push(`${"  ".repeat(groups.length + 1)}${line}`);
  const leaveUntil = (parent: number | null) => {
    while ((groups.at(-1) ?? null) !== parent) {
      groups.pop();
      put("end");
    }
  };
  for (const { line, title, kind, parent, keys } of nodes) {
    leaveUntil(parent);
    const rows = [title || `Line ${line}`, ...SHOWN.flatMap((key) => (keys[key] ? [`${key}: ${keys[key]}`] : []))];
    const label = rows.map((row) => escaped(clip(row, 80))).join("<br>");
    put(`${kind === "group" ? "subgraph " : ""}s${line}${SHAPES[kind][0]}"${label}"${SHAPES[kind][1]}`);
    if (kind === "group") groups.push(line);
  }
  leaveUntil(null);
  for (const { from, to } of edges) put(`s${from} --> s${to}`);
  return `${lines.join("\n")}\n`;
}

const escaped = (text: string) =>
  text.replace(/\p{Cc}+/gu, " ").replace(/["#%&<>`\\]/g, (one) => `#${one.charCodeAt(0)};`);
