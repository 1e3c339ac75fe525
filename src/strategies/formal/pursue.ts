// Look, plan, run the plan, and look again, until the goal holds or nothing can make it.
import { showFact } from "../../core/facts.js";
import { type Goal, parseGoal } from "../../languages/domain/setting.js";
import { done, type Ending, incomplete } from "../../runtime/ending.js";
import type { Run } from "../../runtime/run.js";
import { askedArguments, within } from "../../runtime/writes/call.js";
import { undo } from "../../runtime/writes/rollback.js";
import { runPlan } from "../plan/runner.js";
import { draft, type Failure } from "./draft.js";
import type { FormalOptions } from "./index.js";
import { translate } from "./translate.js";

const RETRY_SECONDS = 0.25;

export async function pursue(run: Run, options: FormalOptions & { replans: number; seconds: number }): Promise<Ending> {
  const goal = parseGoal(run.scoped.require, run.toolbox);
  const translates = goal.facts.length === 0 && (goal.calls.length === 0 || Boolean(options.model ?? run.scoped.model));
  if (translates) {
    const facts = await translate(run.scope("goal", { model: options.model }), goal.calls.length > 0);
    if ("status" in facts) return facts;
    goal.facts = facts;
    const text = `A model read the goal as these facts: ${facts.map(showFact).join(", ") || "none"}.`;
    run.note("goal-facts", { type: "warning", text });
  }
  // A model's reading of the goal deserves a look even when the plan only reads.
  const review = options.review ?? ((translates && run.asksFirst) || undefined);
  const failures: Failure[] = [];
  let why = "";

  async function giveUp(ending: Ending): Promise<Ending> {
    const approved = await run.record("approved", () => hasApprovedPlan(run));
    await undo(run.scope("rollback", { approved: approved || undefined }), "undo", run.key);
    return ending;
  }

  for (let attempt = 0; ; attempt++) {
    const scope = run.scope(`route-${attempt + 1}`);
    const drafted = await scope.record("draft", () =>
      draft(scope, { goal, translates, failures, seconds: options.seconds }),
    );
    if ("reason" in drafted) {
      const ending = incomplete(drafted.reason, `${why}${drafted.why}`);
      return attempt === 0 ? ending : giveUp(ending);
    }
    if (drafted.text === null) return reached(run);
    if (attempt > options.replans) return giveUp(incomplete("failed", `${why}That was plan ${attempt}, and the last.`));
    if (drafted.isRetry) await scope.sleep("wait", RETRY_SECONDS * failures.length);
    const ending = await runPlan(scope, drafted.text, { review, keepWrites: true });
    if (ending.status === "done") {
      if (await scope.record("reached", () => holds(scope, goal))) return reached(run);
      why = "The plan ran, but its goal does not hold.\n";
      continue;
    }
    const failure = await scope.record("failure", () => failureIn(scope));
    // With no failed call, or one that a user denied, another plan would only go round their decision.
    if (!failure) return giveUp(ending);
    failures.push(failure);
    why = `${ending.why}\n`;
  }
}

async function holds(run: Run, { facts }: Goal): Promise<boolean> {
  for (const fact of facts) if (!(await run.holds(fact).catch(() => false))) return false;
  return true;
}

function reached(run: Run): Ending {
  run.settle("settled", "reaching the goal another way", ({ key }) => within(key, run.key));
  return done();
}

/** Whoever approved a plan also approved taking it back. */
function hasApprovedPlan({ state, key }: Run): boolean {
  const reviews = [...state.requests.values()].filter(
    (request) => request.kind === "review" && within(request.key, key),
  );
  return reviews.some((review) => state.decisions.get(review.key)?.verdict === "approved");
}

function failureIn({ state, key }: Run): Failure | null {
  const failed = state.calls.all.filter((call) => within(call.key, key) && call.status !== "ok" && !call.aside);
  const [first] = failed;
  if (!first || failed.some(({ denied }) => denied)) return null;
  // A write that missed its `expect` has run, and must not run again.
  return {
    tool: first.tool,
    args: askedArguments(first),
    mayPass: first.status === "error" && !(first.write && first.missed),
  };
}
