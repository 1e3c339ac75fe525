// Replays a logged run through the stop rules, a step a turn.
import { StopRules } from "../../dist/runtime/stop-rules.js";

/** The number of the step at which the run would have been stuck, if any. */
export function stuckAt({ steps }) {
  let rules = new StopRules();
  for (const [n, { tool, args, result, isError }] of steps.entries()) {
    // When the customer speaks, a new loop begins.
    if (tool === "respond") rules = new StopRules();
    else if (rules.turn([{ tool, args, status: isError ? "error" : "ok", value: result, error: result }])?.stuck)
      return n + 1;
  }
  return undefined;
}
