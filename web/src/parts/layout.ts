import dagre from "@dagrejs/dagre";

export const NODE = { width: 224, height: 52 };
/** A graph that is wider than this reads better on its side. */
const MAX_WIDTH = 1000;

export type Point = { x: number; y: number };

/** The numbers of its two nodes, and the letters of its label. */
export type Link = [from: number, to: number, letters: number];

/** A route's own point is where its label goes. */
export type Layout = { width: number; height: number; places: Point[]; routes: (Point & { points: Point[] })[] };

export function layOut(count: number, links: Link[]): Layout {
  const upright = arranged(count, links, "TB");
  if (upright.width <= Math.max(MAX_WIDTH, upright.height)) return inReadingOrder(upright, "x");
  return inReadingOrder(arranged(count, links, "LR"), "y");
}

function arranged(count: number, links: Link[], rankdir: "TB" | "LR"): Layout {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 18, ranksep: 38, marginx: 16, marginy: 16 });
  const names = Array.from({ length: count }, (_, n) => `${n}`);
  for (const name of names) graph.setNode(name, { ...NODE });
  for (const [n, [from, to, letters]] of links.entries()) {
    graph.setEdge(`${from}`, `${to}`, { width: letters * 6.4, height: letters && 16, labelpos: "c" }, `${n}`);
  }
  dagre.layout(graph);
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    places: names.map((name) => graph.node(name)),
    routes: links.map(([from, to], n) => {
      const route = graph.edge(`${from}`, `${to}`, `${n}`);
      return from === to ? { ...route, points: loop(graph.node(`${from}`), route, rankdir) } : route;
    }),
  };
}

/** The library leaves room for a node's edge to itself, but its points lead away and never back. */
function loop({ x, y }: Point, label: Point, rankdir: "TB" | "LR"): Point[] {
  const [centre, towards] = rankdir === "TB" ? [x, label.x] : [y, label.y];
  const side = centre + (rankdir === "TB" ? NODE.width : NODE.height) / 2;
  const far = Math.max(towards, side + 30);
  const corners = [
    [side, -16],
    [far, -22],
    [far, 22],
    [side, 16],
  ] as const;
  return corners.map(([out, along]) => (rankdir === "TB" ? { x: out, y: y + along } : { x: x + along, y: out }));
}

/** The library often puts the later of two neighbours first. A mirror fixes that, and crosses no more edges. */
function inReadingOrder(layout: Layout, axis: "x" | "y"): Layout {
  const { places, routes } = layout;
  const [rank, size] = axis === "x" ? (["y", layout.width] as const) : (["x", layout.height] as const);
  const leanings = places.slice(1).map((place, n) => {
    const before = places[n] as Point;
    return before[rank] === place[rank] ? Math.sign(place[axis] - before[axis]) : 0;
  });
  if (leanings.reduce((sum, one) => sum + one, 0) >= 0) return layout;
  for (const point of new Set([...places, ...routes, ...routes.flatMap(({ points }) => points)]))
    point[axis] = size - point[axis];
  return layout;
}

/** A smooth line from the first point to the last, bent by those between. */
export function curve([first, ...rest]: Point[]): string {
  const bends = rest.slice(0, -1).map((point, n) => {
    const next = rest[n + 1] as Point;
    const end = n === rest.length - 2 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x},${point.y} ${end.x},${end.y}`;
  });
  return `M${first?.x},${first?.y} ${bends.join(" ")}`;
}
