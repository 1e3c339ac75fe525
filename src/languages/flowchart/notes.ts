// Which nodes are no part of the work: a legend, or a note pinned to a step. As steps they would be a start or an end
// that needs no call, and so a way round the chart.
import type { ChartEdge, ChartNode, Flowchart } from "./flowchart.js";

const LEGEND = /^(?:cluster)?[\W_]*(?:legend|key|notes?|图例|备注)[\W\d_]*$/i;
const NOTE = /^\W*(?:note|n\.?b\.?|tip|hint|reminder|warning|legend|注意?|备注)\s*[:：]/i;

/** Whether a subgraph with this name or title holds a legend. */
export const isLegend = (title: string) => LEGEND.test(title);

/** The ids of the notes. `calls` holds the ids of the nodes that name a tool. */
export function findNotes({ nodes, edges }: Flowchart, calls: ReadonlySet<string>): Set<string> {
  const around = new Map(nodes.map(({ id }) => [id, [] as ChartEdge[]]));
  for (const edge of edges) for (const id of new Set([edge.from, edge.to])) around.get(id)?.push(edge);
  const isFirm = ({ dotted, arrowless }: ChartEdge) => !dotted && !arrowless;
  const has = (id: string, side: "from" | "to") => around.get(id)?.some((edge) => edge[side] === id && isFirm(edge));

  /** Whether an edge only pins the node to a step, which has its own way in or on. */
  const pins = (edge: ChartEdge, id: string) => {
    if (isFirm(edge) || (edge.label !== "" && !edge.arrowless)) return false;
    const [other, side] = edge.from === id ? ([edge.to, "to"] as const) : ([edge.from, "from"] as const);
    return has(other, side) || (edge.dotted && edge.arrowless && around.get(other)?.some(isFirm));
  };

  function isNote({ id, text, drawnAs }: ChartNode): boolean {
    const own = around.get(id) ?? [];
    if (drawnAs === "legend")
      return own.every((edge) => !isFirm(edge) || (inLegend.has(edge.from) && inLegend.has(edge.to)));
    const isSource = own.every(({ from }) => from === id);
    const isLeaf = isSource || own.every(({ to }) => to === id);
    if (NOTE.test(text)) return !own.some(isFirm) || (isSource && own.every(({ to }) => entries(to) > 1));
    const isProse =
      !calls.has(id) || (/\s/.test(text) && (drawnAs === "note" || own.some((edge) => edge.dotted && edge.arrowless)));
    if (!isProse) return false;
    if (drawnAs === "note") return !own.some(isFirm) && hasArrows;
    return own.length > 0 && (isLeaf || own.every(({ arrowless }) => arrowless)) && own.every((edge) => pins(edge, id));
  }

  const entries = (id: string) => around.get(id)?.filter(({ to }) => to === id).length ?? 0;
  const hasArrows = edges.some(isFirm);
  const inLegend = new Set(nodes.filter(({ drawnAs }) => drawnAs === "legend").map(({ id }) => id));
  const notes = new Set(nodes.filter(isNote).map(({ id }) => id));
  if (notes.size === nodes.length) return new Set();

  // A part that is not joined to any call, beside a part that is, is a legend whatever it is called.
  const joined = new Set([...calls].filter((id) => !notes.has(id)));
  if (joined.size === 0) return notes;
  for (const id of joined) {
    for (const { from, to } of around.get(id) ?? []) for (const one of [from, to]) if (!notes.has(one)) joined.add(one);
  }
  return new Set(nodes.filter(({ id }) => !joined.has(id)).map(({ id }) => id));
}
