import type { Problem } from "../../core/problem.js";

export type ChartNode = {
  id: string;
  text: string;
  line: number;
  shape: "box" | "decision" | "round";
  /** Set for a node in a legend, or with the shape of a note. */
  drawnAs?: "legend" | "note";
};
export type ChartEdge = {
  from: string;
  to: string;
  label: string;
  line: number;
  dotted?: true;
  arrowless?: true;
  /** It ends in a cross or a bar, which some draw for a failure and others for a forbidden way. */
  barred?: true;
};

/** A flowchart as it was drawn, whichever language it was written in. */
export type Flowchart = { nodes: ChartNode[]; edges: ChartEdge[] };

/** What a reader made of a text. With problems, the flowchart holds only what could be read. */
export type Reading = { flowchart: Flowchart; problems: Problem[] };

export const MAX_EDGES = 5000;

export function unreadable(line: number, message: string): Reading {
  return { flowchart: { nodes: [], edges: [] }, problems: [{ code: "syntax", line, message }] };
}

export function tooLarge(line: number): Reading {
  return unreadable(line, `A flowchart can have at most ${MAX_EDGES} edges. Split it into several.`);
}
