import {
  type ASTNode,
  type ClusterStatementASTNode,
  type EdgeTargetASTNode,
  parse,
  type SubgraphASTNode,
} from "@ts-graphviz/ast";
import { errorMessage } from "../../core/errors.js";
import { type ChartEdge, type ChartNode, MAX_EDGES, type Reading, tooLarge, unreadable } from "./flowchart.js";
import { plainText } from "./label.js";
import { isLegend } from "./notes.js";

type Attributes = Record<string, string>;
type Defaults = { Node: Attributes; Edge: Attributes };

/** Passed down with the defaults of a legend's nodes. Attributes are in lower case, so none has this name. */
const IN_LEGEND = "Legend";

export function readDot(text: string): Reading {
  let graphs: ASTNode[];
  try {
    graphs = parse(text).children.filter(({ type }) => type === "Graph");
  } catch (error) {
    const { cause } = error as { cause?: { location?: { start: { line: number } } } };
    return unreadable(cause?.location?.start.line ?? 1, `This is not valid DOT. ${errorMessage(error)}`);
  }
  const [graph] = graphs;
  if (graph?.type !== "Graph" || !graph.directed) {
    return unreadable(lineOf(graph), 'A workflow needs directions. Write "digraph", with "->" between its nodes.');
  }

  const nodes = new Map<string, ChartNode>();
  const edges: ChartEdge[] = [];

  function mention(id: string, line: number, defaults: Attributes, own: Attributes = {}): string {
    const { label, shape } = nodes.has(id) ? own : { ...defaults, ...own };
    const node = nodes.get(id) ?? { id, text: id, line, shape: "box" };
    if (label !== undefined) Object.assign(node, { text: plainText(label.replaceAll("\\N", () => id)), line });
    if (shape !== undefined) node.shape = shapeOf(shape);
    if (defaults[IN_LEGEND]) node.drawnAs = "legend";
    else if (shape === "note") node.drawnAs = "note";
    nodes.set(id, node);
    return id;
  }

  function connect(targets: EdgeTargetASTNode[], attributes: Attributes, defaults: Defaults): boolean {
    const { label, xlabel, taillabel, headlabel, dir, style, arrowhead, arrowtail } = attributes;
    const text = plainText(label || xlabel || taillabel || headlabel || "");
    const look: Pick<ChartEdge, "dotted" | "arrowless" | "barred"> = {};
    if (/dotted|dashed/.test(style ?? "")) look.dotted = true;
    if (dir === "none" || (arrowhead === "none" && dir !== "back")) look.arrowless = true;
    if ((dir === "back" ? arrowtail : arrowhead)?.includes("tee")) look.barred = true;
    let sources: string[] = [];
    for (const target of targets) {
      const line = lineOf(target);
      const refs = target.type === "NodeRef" ? [target] : target.children;
      const ids = refs.map((ref) => mention(ref.id.value, lineOf(ref), defaults.Node));
      if (edges.length + sources.length * ids.length > MAX_EDGES) return false;
      for (const from of style?.includes("invis") ? [] : sources) {
        for (const to of ids) {
          if (dir !== "back") edges.push({ from, to, label: text, line, ...look });
          if (dir === "back" || dir === "both") edges.push({ from: to, to: from, label: text, line, ...look });
        }
      }
      sources = ids;
    }
    return true;
  }

  /** Whether the statements fit within the limit on edges. */
  function read(statements: ClusterStatementASTNode[], outer: Defaults): boolean {
    const defaults = { ...outer };
    return statements.every((one) => {
      if (one.type === "Subgraph") {
        const Node = isLegend(titleOf(one)) ? { ...defaults.Node, [IN_LEGEND]: "true" } : defaults.Node;
        return read(one.children, { ...defaults, Node });
      }
      if (one.type === "Edge") return connect(one.targets, { ...defaults.Edge, ...readAttributes(one) }, defaults);
      if (one.type === "Node") mention(one.id.value, lineOf(one), defaults.Node, readAttributes(one));
      if (one.type === "AttributeList" && one.kind !== "Graph") {
        defaults[one.kind] = { ...defaults[one.kind], ...readAttributes(one) };
      }
      return true;
    });
  }

  if (!read(graph.children, { Node: {}, Edge: {} })) return tooLarge(lineOf(graph));
  return { flowchart: { nodes: [...nodes.values()], edges }, problems: [] };
}

const lineOf = (node?: ASTNode) => node?.location?.start.line ?? 1;

function readAttributes({ children }: { children: ASTNode[] }): Attributes {
  return Object.fromEntries(
    children.flatMap((one) => (one.type === "Attribute" ? [[one.key.value.toLowerCase(), one.value.value]] : [])),
  );
}

function titleOf(subgraph: SubgraphASTNode): string {
  const lists = subgraph.children.filter((one) => one.type === "AttributeList" && one.kind === "Graph");
  const labels = [subgraph, ...lists].map((one) => readAttributes(one).label);
  return plainText(labels.findLast(Boolean) ?? subgraph.id?.value ?? "");
}

function shapeOf(shape: string): ChartNode["shape"] {
  if (/diamond/i.test(shape)) return "decision";
  return /oval|ellipse|circle/i.test(shape) ? "round" : "box";
}
