import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import type { Strategy } from "../../runtime/run.js";

/** Walks a Mermaid or DOT flowchart: the gate keeps the calls in its order, and the audit wants an end in reach. */
export function workflow({ text, model }: { text: string; model?: Model }): Strategy {
  if (typeof text !== "string") throw new SurefootError("config", "workflow() needs the flowchart's text: { text }.");
  return async (run) => (await run.track(import("./follow.js"))).follow(run, text, model);
}
