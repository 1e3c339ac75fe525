import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { checkOptionNames, whole } from "../../core/options.js";
import type { Strategy } from "../../runtime/run.js";

export type FormalOptions = {
  /** How often it may plan again after the world has drifted or a call has failed. 3 by default. */
  replans?: number;
  /** The time limit of each search. 30 by default. */
  seconds?: number;
  /** Whether each plan waits for a user. By default it does if writes ask first. */
  review?: boolean;
  /** The model that turns the goal into facts, when the run requires none. */
  model?: Model;
};

/** A planner, not a model, finds the calls: from the facts that hold to those that the run requires, by the contracts. */
export function formal(options: FormalOptions = {}): Strategy {
  const { replans = 3, seconds = 30 } = options;
  checkOptionNames("formal has no option", options, ["replans", "seconds", "review", "model"]);
  whole("formal's replans", replans, 0);
  if (!(seconds > 0 && seconds <= 86_400)) {
    throw new SurefootError("config", `formal's seconds must be above 0 and at most 86400, not ${seconds}.`);
  }
  return async (run) => (await run.track(import("./pursue.js"))).pursue(run, { ...options, replans, seconds });
}
