import { Maximize2, Minimize2 } from "lucide-react";
import { useId, useMemo, useState } from "react";
import type { GraphView } from "../../../src/server/views";
import { curve, layOut, NODE, type Point } from "./layout";
import { STATES } from "./state";

/** Beyond this the layout takes seconds, and nobody could read it. */
const MOST = { nodes: 200, edges: 600 };

const shorten = (label = "") => (label.length > 30 ? `${label.slice(0, 29)}…` : label);

type Props = { graph: GraphView; label: string; onPick?(line: number): void };

export default function Graph({ graph, label, onPick }: Props) {
  const arrow = useId();
  const [fit, setFit] = useState(true);
  const nodes = graph.nodes.slice(0, MOST.nodes);
  const ids = new Map(nodes.map(({ id }, n) => [id, n]));
  const edges = graph.edges.filter(({ from, to }) => ids.has(from) && ids.has(to)).slice(0, MOST.edges);
  // A live run changes states far more often than shapes.
  const shape = JSON.stringify([
    nodes.length,
    edges.map((edge) => [ids.get(edge.from), ids.get(edge.to), shorten(edge.label).length]),
  ]);
  const { width, height, places, routes } = useMemo(
    () => layOut(...(JSON.parse(shape) as Parameters<typeof layOut>)),
    [shape],
  );
  if (nodes.length === 0) return <p className="graph hint">The graph appears once there is a step.</p>;
  const zoom = fit ? "Show at full size" : "Fit to the width";
  return (
    <figure className="graph" aria-label={label}>
      <button type="button" className="quiet icon" title={zoom} aria-label={zoom} onClick={() => setFit(!fit)}>
        {fit ? <Maximize2 size={14} /> : <Minimize2 size={14} />}
      </button>
      {nodes.length > 1 && edges.length === 0 && <p className="hint">None of these waits for another.</p>}
      <div className="canvas">
        <svg viewBox={`0 0 ${width} ${height}`} width={width} data-fit={fit} aria-label={label}>
          <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
            <path d="M0,0 L8,4 L0,8 z" />
          </marker>
          {edges.map((edge, n) => {
            const { points, x, y } = routes[n] as Point & { points: Point[] };
            return (
              <g
                key={`${edge.from} ${edge.to} ${curve(points)}`}
                className="edge"
                data-taken={edge.taken}
                data-possible={edge.possible}
              >
                <path d={curve(points)} markerEnd={`url(#${arrow})`} />
                {edge.label && (
                  <text x={x} y={y}>
                    <title>{edge.label}</title>
                    {shorten(edge.label)}
                  </text>
                )}
              </g>
            );
          })}
          {nodes.map((node, n) => {
            const { x, y } = places[n] as Point;
            return (
              <foreignObject key={node.id} x={x - NODE.width / 2} y={y - NODE.height / 2} {...NODE}>
                <Node node={node} onPick={onPick} />
              </foreignObject>
            );
          })}
        </svg>
      </div>
      {(nodes.length < graph.nodes.length || edges.length === MOST.edges) && (
        <figcaption className="hint">
          Only the first {nodes.length} nodes and {edges.length} edges are drawn.
        </figcaption>
      )}
    </figure>
  );
}

function Node({
  node: { label, detail, state, perhaps, line },
  onPick,
}: { node: GraphView["nodes"][number] } & Pick<Props, "onPick">) {
  const look = state && STATES[state];
  const shared = { className: "node", "data-state": state, title: look ? `${label}: ${look.word}` : label };
  const content = (
    <>
      {look && <look.Icon size={16} role="img" aria-label={look.word} />}
      <span>
        <b>{label}</b>
        {detail && <small>{detail}</small>}
        {perhaps && <small>{STATES[perhaps].word} here or elsewhere</small>}
      </span>
    </>
  );
  if (!onPick || line === undefined) return <div {...shared}>{content}</div>;
  return (
    <button type="button" {...shared} onClick={() => onPick(line)}>
      {content}
    </button>
  );
}
