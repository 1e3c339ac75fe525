import { flowchart as mermaid } from "@mermaid-js/diagram-flowchart";
import { type ChartEdge, type ChartNode, MAX_EDGES, type Reading, tooLarge } from "./flowchart.js";
import { plainText } from "./label.js";
import { isLegend } from "./notes.js";

type Parsed = ReturnType<typeof mermaid.parse>;
type Placed = { id: string; range: { start: number }; linkRange?: { start: number }; label?: unknown; name?: string };

const NOTE_SHAPE = /^(odd|comment|brace|braces|brace-[lr]|text)$/;

export function readMermaid(text: string): Reading {
  const { model, ast, diagnostics } = mermaid.parse(text, { config: { maxEdges: MAX_EDGES } } as never);
  const lineAt = lineFinder(text);
  const lines = linesOf(ast, lineAt);
  const groups = new Map(model.subgraphs.map(({ id, nodes }) => [id, nodes]));
  const legends = new Set(model.subgraphs.filter(({ id, title }) => isLegend(title || id)).map(({ id }) => id));
  for (const id of legends) for (const member of groups.get(id) ?? []) legends.add(member);
  const nodes = model.vertices
    .filter(({ id }) => !groups.has(id))
    .map(({ id, text, type }) => ({
      id,
      text: plainText(text),
      line: lines.get(`n:${id}`) ?? 1,
      shape: shapeOf(type),
      drawnAs: legends.has(id) ? ("legend" as const) : NOTE_SHAPE.test(type ?? "") ? ("note" as const) : undefined,
    }));
  const drawn = model.edges
    .filter(({ stroke }) => stroke !== "invisible")
    .flatMap(({ start, end, text, type, stroke, ast }) => {
      const edge: ChartEdge = { from: start, to: end, label: plainText(text), line: lines.get(ast) ?? 1 };
      if (stroke === "dotted") edge.dotted = true;
      if (type === "arrow_open") edge.arrowless = true;
      if (type.endsWith("arrow_cross")) edge.barred = true;
      return type.startsWith("double_") ? [edge, { ...edge, from: end, to: start }] : [edge];
    });
  const problems = diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ message, range }) => ({ code: "syntax" as const, line: lineAt(range.start), message }));
  const edges = ungrouped(drawn, groups);
  return edges ? { flowchart: { nodes, edges }, problems } : tooLarge(1);
}

/** An edge into a subgraph enters where the subgraph starts, and one out of it leaves from where it ends. */
function ungrouped(drawn: ChartEdge[], groups: Map<string, string[]>): ChartEdge[] | undefined {
  const parents = new Map([...groups].flatMap(([group, members]) => members.map((id) => [id, group] as const)));
  const ancestry = (id: string) => {
    const found = new Set([id]);
    for (const one of found) found.add(parents.get(one) ?? one);
    return found;
  };
  // Members that an edge inside their own subgraph enters or leaves.
  const inner = { from: new Set<string>(), to: new Set<string>() };
  for (const edge of drawn) {
    const around = { from: ancestry(edge.from), to: ancestry(edge.to) };
    for (const [side, other] of [
      ["from", "to"],
      ["to", "from"],
    ] as const) {
      for (const id of around[side]) {
        const parent = parents.get(id);
        if (parent !== undefined && around[other].has(parent) && !around[other].has(id)) inner[side].add(id);
      }
    }
  }
  const rim = (id: string, side: "from" | "to") => {
    const found = new Set([id]);
    for (const one of found) {
      const members = groups.get(one) ?? [];
      const outer = members.filter((member) => !inner[side].has(member));
      // In a subgraph that is one loop, every member is inner. Mermaid lists the first node written last.
      for (const member of outer.length > 0 ? outer : members.slice(-1)) found.add(member);
    }
    return [...found].filter((one) => !groups.has(one));
  };
  const edges: ChartEdge[] = [];
  for (const edge of drawn) {
    const [sources, targets] = [rim(edge.from, "from"), rim(edge.to, "to")];
    if (edges.length + sources.length * targets.length > MAX_EDGES) return undefined;
    for (const from of sources) for (const to of targets) edges.push({ ...edge, from, to });
  }
  return edges;
}

/** The line of each edge, and of the mention that gives each node its text. */
function linesOf(ast: Parsed["ast"], lineAt: (offset: number) => number): Map<string, number> {
  const lines = new Map<string, number>();
  const visit = (part: Placed & { children?: Placed[] }) => {
    const line = lineAt((part.linkRange ?? part.range).start);
    lines.set(part.label && part.id.startsWith("n:") ? `n:${part.name}` : part.id, line);
    part.children?.forEach(visit);
  };
  visit(ast);
  return lines;
}

function lineFinder(text: string): (offset: number) => number {
  const lines = new Uint32Array(text.length + 1);
  for (let at = 0, line = 1; at <= text.length; at++) lines[at] = text[at] === "\n" ? line++ : line;
  return (offset) => lines[offset] ?? 1;
}

function shapeOf(type = ""): ChartNode["shape"] {
  if (/^(diam|diamond|decision|question)$/.test(type)) return "decision";
  return /stadium|circ|round|pill|terminal|start|stop/.test(type) ? "round" : "box";
}
