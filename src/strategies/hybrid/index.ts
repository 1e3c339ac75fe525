import type { Model } from "../../core/model.js";
import { checkOptionNames, whole } from "../../core/options.js";
import type { Strategy } from "../../runtime/run.js";
import { react } from "../react/index.js";

export type HybridOptions = {
  /** Works on each step. The default is `react()`. */
  each?: Strategy;
  /** How many levels of steps there may be. At 1 no step is split. */
  depth?: number;
  /** The model that writes the outlines. */
  model?: Model;
};

const MAX_DEPTH = 8;
/** With the outline, that makes two model calls more than `react` takes. Only a failure is worth smaller steps. */
const FIRST_STAGES = 2;

/** Writes an outline and works through it in two stages, each with its own loop and context. One that fails is split. */
export function hybrid(options: HybridOptions = {}): Strategy {
  const { each = react(), depth = 3, model } = options;
  checkOptionNames("hybrid has no option", options, ["each", "depth", "model"]);
  whole("hybrid's depth", depth, 1, MAX_DEPTH);
  const outline =
    (level: number, failed?: { key: string; why: string }): Strategy =>
    async (run) => {
      const { arrange } = await run.track(import("../plan/runner.js"));
      const { joinIntoStages } = await run.track(import("./stages.js"));
      return arrange(run, {
        outline: true,
        // A strategy that was given for each step gets each step.
        reshape: level === 1 && !options.each ? (text) => joinIntoStages(text, FIRST_STAGES) : undefined,
        each: level < depth ? splitting(level) : each,
        revisions: 0,
        model,
        failed,
      });
    };
  const splitting =
    (level: number): Strategy =>
    async (step) => {
      const entire = step.scope("whole");
      const ending = await each(entire);
      if (ending.status === "done" || ending.reason === "limit") return ending;
      const why = [ending.why, ending.answer].filter(Boolean).join(" ");
      return outline(level + 1, { key: entire.key, why })(step.scope("split", { reuse: step.key }));
    };
  return outline(1);
}
