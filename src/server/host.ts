import type { Journal } from "../core/journal.js";
import type { Outcome } from "../core/outcome.js";
import type { Toolbox } from "../core/toolbox.js";
import type { Recipe } from "../project/recipe.js";
import type { Saved } from "../project/routines/save.js";
import type { Runner } from "../runtime/execution/runner.js";

/** The project that the app shows. The CLI supplies it, so that a run is the same in both. */
export type Host = {
  folder: string;
  journal: Journal;
  runner: Runner;
  /** For a run that another program has to carry on, a runner that only records decisions. */
  recorderFor(id: string): Promise<Runner | undefined>;
  /** Whether the config demands the name of whoever decides. */
  requireName: boolean;
  /** Has a model write a finished run to this file as a routine. */
  saveRun(id: string, file: string): Promise<Saved>;
  /** What the recipe of every run that starts here holds. */
  recipe: Recipe;
  /** It may have to start servers, so a view that needs no tools does not ask. */
  toolbox(): Promise<Toolbox>;
  /** Called when a run that the app was executing stops. */
  stopped(outcome: Outcome): Promise<unknown>;
};
