import type { Journal } from "../core/journal.js";
import type { Outcome } from "../core/outcome.js";
import type { Toolbox } from "../core/toolbox.js";
import type { Recipe } from "../project/recipe.js";
import type { Runner } from "../runtime/execution/runner.js";

/** The project that the app shows. The CLI supplies it, so that a run is the same in both. */
export type Host = {
  folder: string;
  journal: Journal;
  runner: Runner;
  /** What the recipe of every run that starts here holds. */
  recipe: Recipe;
  /** It may have to start servers, so a view that needs no tools does not ask. */
  toolbox(): Promise<Toolbox>;
  /** Called when a run that the app was executing stops. */
  stopped(outcome: Outcome): Promise<unknown>;
};
