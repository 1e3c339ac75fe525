import type { Journal } from "../core/journal.js";
import type { JsonObject } from "../core/json.js";
import type { Outcome } from "../core/outcome.js";
import type { Toolbox } from "../core/toolbox.js";
import type { Runner } from "../runtime/execution/runner.js";

/** The project that the app shows. The command supplies it, so that a run is the same in both. */
export type Host = {
  folder: string;
  journal: Journal;
  runner: Runner;
  /** The names that a recipe's `strategy` can have. */
  strategies: string[];
  /** What the recipe of every run that starts here holds. */
  recipe: JsonObject;
  /** It may have to start servers, so a view that needs no tools does not ask. */
  toolbox(): Promise<Toolbox>;
  /** Hears of each run that the app has carried to a stop. */
  stopped(outcome: Outcome): Promise<unknown>;
};
