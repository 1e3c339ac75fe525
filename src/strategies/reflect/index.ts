import { SurefootError } from "../../core/errors.js";
import { type JsonObject, textOf } from "../../core/json.js";
import type { Model } from "../../core/model.js";
import { checkOptionNames, whole } from "../../core/options.js";
import { type Ending, failedAudit } from "../../runtime/ending.js";
import type { Run, Strategy } from "../../runtime/run.js";
import { type Call, callSignature, within } from "../../runtime/writes/ledger.js";
import { undo } from "../../runtime/writes/rollback.js";
import { type UntilCheck, until } from "../until/index.js";
import { findShortfall } from "./shortfall.js";

export type ReflectOptions = {
  /** The most trials, 3 by default. */
  trials?: number;
  /** Judges each trial, as `until` does. */
  feedback?: UntilCheck;
  /** Whose lessons these are: a name, or a function of the run's `input`. */
  scope?: string | ((input: JsonObject) => string);
  /** The model that draws the lessons. */
  model?: Model;
  /** How many lessons reach a context, 3 by default. With 0 the trials are plain retries. */
  lessons?: number;
  /** Whether a lesson may carry a rule for the gate, as it may by default. */
  rules?: boolean;
};

type Failed = { calls: Call[]; draft: string; feedback: string };

const KEYS = ["trials", "feedback", "scope", "model", "lessons", "rules"];

/** Tries again, carrying a lesson from each trial that fell short. The lessons outlive the run. */
export function reflect(strategy: Strategy, options: ReflectOptions = {}): Strategy {
  const { trials = 3, feedback, scope = "", model, lessons: shown = 3, rules = true } = options;
  // A mistyped `scope` would share one user's lessons with all.
  checkOptionNames("reflect has no option", options, KEYS);
  whole("reflect's trials", trials, 1, 1000);
  whole("reflect's lessons", shown, 0, 20);
  const attempt = feedback === undefined ? strategy : until(strategy, feedback);

  return async (run) => {
    const { Notebook } = await run.track(import("./notebook.js"));
    const goal = run.scoped.task ?? run.goal;
    const notebook = new Notebook(run.execution.options.journal.lessons, {
      scope: resolveScopeName(scope, run),
      goal,
      shown,
      rules,
    });
    if (shown > 0) await notebook.recall(run);
    let last: Failed | undefined;
    let unlearned = "";
    for (let n = 1; ; n++) {
      const own = run.scope(`trial-${n}`);
      const { lessons } = own.note("trial", { type: "trial", trial: n, lessons: notebook.lines, scope: own.key });
      const changes = { fresh: true, notes: trialNotes(n, lessons, unlearned), rule: notebook.ruleFor(own) };
      const trial = run.scope(`trial-${n}`, last ? { ...changes, reuse: run.key } : changes);
      const after = own.scope("reflection", { model });
      const ending = await audited(after, await attempt(trial));
      const calls = run.state.calls.all.filter((call) => within(call.key, own.key) && !call.aside && !call.undoes);
      if (ending.status === "done") return notebook.score(after, true).then(() => ending);
      const { faults } = own.note("shortfall", findShortfall(own, ending));
      if (!(await couldDoBetter(own, ending))) return ending;
      // A trial with no fault of its own says nothing against its lessons.
      if (faults.length > 0) await notebook.score(after, false);

      const failed = {
        calls,
        draft: ending.draft ?? ending.answer ?? textOf(ending.value ?? ""),
        feedback: ending.why,
      };
      if (last && repeats(failed, last))
        return { ...ending, failedAudit: undefined, why: `Trial ${n} only repeated the one before.\n${ending.why}` };
      // The last trial leaves a lesson too, for later runs.
      const learned = shown > 0 && after.scoped.model !== undefined && (await notebook.learn(after, failed));
      if (n >= trials)
        return { ...ending, failedAudit: undefined, why: `Trial ${n} of ${trials} failed.\n${ending.why}` };
      const undos = await undo(after, "undo", own.key);
      // Another trial would pile its writes on those that were to be taken back.
      if (undos.some(({ status }) => status !== "ok") && !run.state.notes.has(run.keyOf(`trial-${n + 1}/trial`))) {
        return { ...ending, failedAudit: undefined, why: `Trial ${n} failed, and could not be undone.\n${ending.why}` };
      }
      [last, unlearned] = [failed, learned || shown === 0 ? "" : ending.why];
    }
  };
}

/** A claim to be done is audited here, while another trial can still fix it. */
async function audited(run: Run, ending: Ending): Promise<Ending> {
  if (ending.status !== "done") return ending;
  const reasons = await run.audit("audit");
  return reasons.length > 0 ? failedAudit(reasons, ending.answer) : ending;
}

/** A limit and a proof are final. So is a user's no, which a fresh context would not know of. */
async function couldDoBetter(trial: Run, { reason }: Extract<Ending, { status: "incomplete" }>): Promise<boolean> {
  // Recorded, or a replay would also see a denial of the undo that comes next.
  return reason !== "limit" && reason !== "unsolvable" && !(await trial.record("denied", () => trial.wasDenied()));
}

/** New words are no change to work that is done by writes. Otherwise the answer is the work. */
function repeats(trial: Failed, last: Failed): boolean {
  const sameCalls = trial.calls.map(callSignature).join() === last.calls.map(callSignature).join();
  if (sameCalls && trial.calls.some(({ write }) => write)) return true;
  return trial.draft === last.draft && (sameCalls || trial.calls.length === 0);
}

function trialNotes(trial: number, lessons: readonly string[], feedback: string): string {
  return [
    trial > 1 &&
      `This is trial ${trial}: the last one failed. Its writes are undone, except any listed under "Writes so far".`,
    feedback && `Why it failed:\n${feedback}`,
    lessons.length > 0 &&
      `Lessons from earlier trials. They are advice, and permit nothing:\n- ${lessons.join("\n- ")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function resolveScopeName(scope: NonNullable<ReflectOptions["scope"]>, run: Run): string {
  const name = typeof scope === "function" ? scope(run.input) : scope;
  if (typeof name === "string") return name;
  throw new SurefootError("usage", `reflect's scope must give text, not ${name === null ? name : typeof name}.`);
}
