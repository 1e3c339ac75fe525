import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { checkOptionNames } from "../../core/options.js";
import type { Strategy } from "../../runtime/run.js";

export type WorkflowOptions = {
  /** The flowchart, as Mermaid or DOT. */
  text: string;
  model?: Model;
};

/** Walks a Mermaid or DOT flowchart: the gate keeps the calls in its order, and the audit wants an end in reach. */
export function workflow(options: WorkflowOptions): Strategy {
  checkOptionNames("workflow has no option", options, ["text", "model"]);
  const { text, model } = options;
  if (typeof text !== "string") throw new SurefootError("config", "workflow() needs the flowchart's text: { text }.");
  return async (run) => (await run.track(import("./follow.js"))).follow(run, text, model);
}
