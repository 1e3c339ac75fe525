// A plan's whole life: written or saved, checked, reviewed, run, revised after a failure, and undone as a last resort.
import { SurefootError } from "../../core/errors.js";
import { clip, showType } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { toolsOf } from "../../languages/plan/schedule.js";
import { everyStep, type Plan, parsePlan, type Step } from "../../languages/plan/steps.js";
import { answer } from "../../runtime/answer.js";
import { clipBytes, listCalls } from "../../runtime/context/observation.js";
import { done, type Ending, incomplete } from "../../runtime/ending.js";
import { countRetries } from "../../runtime/execution/retry.js";
import type { Run } from "../../runtime/run.js";
import { type Call, stands, within } from "../../runtime/writes/ledger.js";
import { type FailedAttempt, settleReplaced } from "../../runtime/writes/replace.js";
import { undo } from "../../runtime/writes/rollback.js";
import { react } from "../react/index.js";
import { failedRevision, isNewGoal, review } from "../review.js";
import { roomIn } from "./act.js";
import { withAssumptions } from "./assumptions.js";
import { Foresight } from "./foresee.js";
import type { PlanOnlyOptions, PlanOptions } from "./index.js";
import { Planner } from "./planner.js";
import { Progress } from "./progress.js";
import { ANSWER } from "./prompts.js";
import { retryPlans, type Tried } from "./retry.js";
import { listWrites, type PlanCheckOptions, validate } from "./validate.js";
import { type Walked, type WalkOptions, walk } from "./walk.js";

export type PlanRunOptions = PlanOptions & {
  revisions: number;
  /** Whether the model writes open steps only. */
  outline?: boolean;
  /** Rewrites an outline before it is checked. */
  reshape?: (text: string) => string;
  /** An attempt at the same task that this plan takes over from. */
  failed?: { key: string; why: string };
  /** Whether `text` was made by a program, and so is reviewed like a model's plan and lends no trust to its values. */
  made?: boolean;
  /** Leaves the undoing to a caller that may plan again first. */
  keepWrites?: boolean;
};

/** Checks, reviews and runs a plan that a program made. It calls a model only for open steps. */
export function runPlan(
  run: Run,
  text: string,
  options: Pick<PlanRunOptions, "review" | "each" | "keepWrites"> = {},
): Promise<Ending> {
  return arrange(run, { ...options, text, made: true, revisions: 0 });
}

export function arrange(run: Run, options: PlanRunOptions): Promise<Ending> {
  const replied = isNewGoal(run) && !options.made;
  return new PlanRunner(run, replied ? { ...options, text: undefined } : options).follow();
}

export async function planAlone(run: Run, { model, require = [] }: PlanOnlyOptions): Promise<Ending> {
  const { tools } = run;
  const planner = new Planner(run, { tools, model, require, explores: true });
  const plan = await planner.write({ allows: (tool) => tools.includes(tool), require, later: true });
  if ("status" in plan) return plan;
  const text = await run.record("text", () => {
    const describe = (name: string) => run.toolbox.find(name) ?? { scriptName: name, writes: true };
    return withAssumptions(plan.text, { reads: planner.explored, words: run.state.words, input: run.input, describe });
  });
  run.note("plan", { type: "plan", text, nested: false });
  return done(text);
}

class PlanRunner {
  readonly #run: Run;
  readonly #options: PlanRunOptions;
  readonly #tools: Set<ReadyTool>;
  readonly #planner: Planner;
  /** A saved plan's text, whose values count as the user's own. */
  readonly #words: string | undefined;
  #progress: Progress | undefined;
  /** The key of the latest plan's note. */
  #key: string | undefined;
  #count = 0;
  #approved = false;

  constructor(run: Run, options: PlanRunOptions) {
    const { text, made, model, outline, repair } = options;
    // A repair may keep the hidden tools that the saved plan calls.
    const kept =
      repair && text ? [...everyStep(parsePlan(text).steps)].flatMap((step) => toolsOf(step, run.toolbox)) : [];
    const state = () => this.#progress?.show(roomIn(run)) ?? "";
    const mayAnswer = text === undefined && !options.failed;
    this.#run = run;
    this.#options = { ...options, revisions: text === undefined || repair ? options.revisions : 0 };
    this.#tools = new Set([...run.tools, ...kept.filter((tool) => run.allows(tool))]);
    this.#words = made ? undefined : text;
    this.#planner = new Planner(run, {
      tools: [...this.#tools],
      model,
      outline,
      reshape: options.reshape,
      require: run.scoped.require,
      state,
      mayAnswer,
    });
  }

  async follow(): Promise<Ending> {
    const run = this.#run;
    const { text, each = react(), revisions, failed } = this.#options;
    const opening = failed && `An attempt to do this in one go failed: ${failed.why}\nSplit it into smaller steps.`;
    let plan = await (text === undefined ? this.#written(opening) : this.#given(text));
    if ("status" in plan) return plan;
    const failures: FailedAttempt[] = failed ? [{ key: failed.key, foresaw: () => false }] : [];
    const openScopes: [string, Step][] = [];
    let earlier: Foresight | undefined;
    const parts: Tried[] = [];
    for (let revision = 0; ; revision++) {
      const before = this.#progress;
      const progress = new Progress(plan, before);
      const [planKey, approved] = [this.#key as string, this.#approved];
      const foresight = new Foresight(run.scope(`plan-${this.#count}`), progress, earlier);
      const scope = run.scope(`plan-${this.#count}`, {
        words: this.#words,
        reuse: before && run.key,
        match: (head, spare) => foresight.match(head, spare),
        willCall: (write) => foresight.mayCall(write),
      });
      const last = lastOpenStep(plan.steps);
      const typed = last && run.scoped.output && { step: last, output: run.scoped.output };
      const wantsValue = text !== undefined && run.scoped.output !== undefined;
      this.#progress = progress;
      this.#prepare(scope, plan);
      const options = { progress, planKey, each, answers: last, typed, approved, wantsValue };
      const walked = await walk(scope, options);
      parts.push({ scope, options, latest: scope });
      openScopes.push(...progress.openScopes);

      if ("value" in walked) {
        if (failures.length > 0) settleReplaced(run, scope, failures, "a revised plan", progress.failedCalls());
        return this.#ending(options, walked) ?? (text === undefined ? this.#answer(progress) : done(null));
      }
      const openStep = (write: Call) => openScopes.find(([key]) => within(write.key, key))?.[1];
      const foresaw = (write: Call) => foresight.foresaw(write, openStep(write), this.#progress as Progress);
      failures.push({ key: scope.key, foresaw });
      earlier = foresight;
      const next: Plan | Ending | undefined =
        walked.limit || revision >= revisions
          ? undefined
          : await this.#written(this.#revisionAsked(progress, walked.why));
      if (next && !("status" in next)) {
        plan = next;
        continue;
      }
      await this.#rollBack("rollback", parts);
      const ending = next
        ? failedRevision(walked.why, next)
        : incomplete(walked.limit ? "limit" : "failed", walked.why);
      return this.#retried(ending, parts, failures.slice(0, -1));
    }
  }

  /** The ending of a plan that ran to its end, if its own steps give the answer or the value. */
  #ending({ progress, answers, typed, wantsValue }: WalkOptions, { value }: Walked): Ending | undefined {
    if (answers && progress.answers.has(answers)) return done(progress.answers.get(answers), typed && value);
    return wantsValue ? done(null, value) : undefined;
  }

  async #rollBack(name: string, parts: readonly Tried[]): Promise<void> {
    const run = this.#run;
    const approved = parts.some(({ options }) => options.approved) || undefined;
    if (!this.#options.keepWrites) await undo(run.scope(name, { words: this.#words, approved }), "undo", run.key);
  }

  /** Goes on from a failure once for each retry that the user has asked for. No model revises or answers. */
  async #retried(failed: Ending, parts: readonly Tried[], superseded: readonly FailedAttempt[]): Promise<Ending> {
    const run = this.#run;
    let ending = failed;
    for (let n = 1; n <= countRetries(run); n++) {
      const walked = await retryPlans(parts, n);
      const { scope, options, latest } = parts.at(-1) as Tried;
      if ("value" in walked) {
        latest.settle("retried", "a retry", ({ key }) => within(key, scope.key) && !within(key, latest.key));
        settleReplaced(run, latest, superseded, "a revised plan", options.progress.failedCalls());
        return this.#ending(options, walked) ?? done(null, run.scoped.output && walked.value);
      }
      await this.#rollBack(`rollback-${n}`, parts);
      ending = incomplete(walked.limit ? "limit" : "failed", walked.why);
    }
    return ending;
  }

  async #given(text: string): Promise<Plan | Ending> {
    const run = this.#run;
    const { made, repair } = this.#options;
    const checkOptions = { allows: (tool: ReadyTool) => run.allows(tool), require: run.scoped.require };
    const { plan, problems } = await validate(run.scope("given"), text, checkOptions);
    if (problems === null) return this.#reviewed(plan, checkOptions, !made);
    this.#announce(plan, !made);
    if (!repair) return incomplete("invalid", `The plan has problems, so nothing ran:\n${problems}`);
    this.#progress = new Progress(plan);
    // Any of its conditions may be what is wrong with it.
    for (const step of everyStep(plan.steps)) this.#progress.undecided.add(step);
    return this.#written(`That plan has problems, so nothing ran. Fix these, and write it again:\n${problems}`);
  }

  async #written(tell: string | undefined, refused?: string): Promise<Plan | Ending> {
    const progress = this.#progress;
    const checkOptions: PlanCheckOptions = {
      allows: (tool) => this.#tools.has(tool),
      require: this.#run.scoped.require,
      results: progress?.results,
      unfinished: progress?.unfinished(),
      skipped: progress && [...progress.skipped],
      undecided: progress?.undecided,
    };
    const plan = await this.#planner.write(checkOptions, tell, refused);
    return "status" in plan ? plan : this.#reviewed(plan, checkOptions, false);
  }

  async #reviewed(plan: Plan, checkOptions: PlanCheckOptions, saved: boolean): Promise<Plan | Ending> {
    const run = this.#run;
    const scope = this.#announce(plan, saved);
    this.#approved = this.#options.review ?? (!saved && run.asksFirst && listWrites(plan, run).length > 0);
    if (!this.#approved) return plan;
    const decided = await review(scope, {
      kind: "plan",
      draft: plan,
      writes: listWrites(plan, run),
      mayRewrite: this.#options.text === undefined || this.#options.repair === true,
      async readEdit(at, text) {
        // A user may drop an expectation, and may call a tool that models are kept from.
        const edited = await validate(at, text, {
          ...checkOptions,
          allows: (tool) => run.allows(tool),
          unfinished: [],
          skipped: [],
        });
        return edited.problems ?? edited.plan;
      },
    });
    if ("approved" in decided) {
      this.#approved = decided.covers;
      if (decided.approved !== plan) this.#announce(decided.approved, saved);
      return decided.approved;
    }
    this.#approved = false;
    return "rewrite" in decided ? this.#written(`${decided.rewrite}.`, plan.text) : decided;
  }

  #announce({ text }: Plan, saved: boolean): Run {
    const name = `plan-${++this.#count}`;
    const nested = this.#run.scoped.task !== undefined || this.#run.scoped.delegated === true;
    this.#run.note(name, {
      type: "plan",
      text,
      nested,
      ...(saved && { saved }),
      ...(this.#key && { revises: this.#key }),
    });
    this.#key = this.#run.keyOf(name);
    return this.#run.scope(name);
  }

  /** Finds out before the first write what would otherwise stop the plan half way. */
  #prepare(scope: Run, plan: Plan): void {
    const steps = [...everyStep(plan.steps)];
    const open = steps.find(({ kind }) => kind === "open");
    if (open && !scope.scoped.model && !this.#options.each) {
      const what = `The step on line ${open.line} ("${open.title}") has no call, so it needs a model.`;
      throw new SurefootError("config", `${what} Name a model, or give the step a call.`);
    }
    const lines = steps.filter(({ ticked }) => ticked).map(({ line }) => line);
    const text = `A tick is no evidence, so ticked steps were not skipped (line ${lines.slice(0, 20).join(", ")}).`;
    if (lines.length > 0) scope.note("ticked", { type: "warning", text });
    for (const [n, { line, message }] of plan.warnings.slice(0, 20).entries()) {
      scope.note(`warning-${n + 1}`, { type: "warning", text: `Line ${line}: ${message}` });
    }
  }

  #revisionAsked(progress: Progress, why: string): string {
    return [
      why,
      `Results so far:\n${progress.showFindings(roomIn(this.#run) / 2)}`,
      "Write a new plan for what remains, which gets round this failure. Finished steps keep their ids, and a finished " +
        'write is not repeated. Keep every "expect". If there is no way, call concede.',
    ].join("\n\n");
  }

  #answer(progress: Progress): Promise<Ending> {
    const run = this.#run;
    const notes = () => {
      const { explored } = this.#planner;
      const found = explored.length > 0 ? `Found while planning:\n${listCalls(explored, roomIn(run) / 4)}\n\n` : "";
      return found + progress.show(roomIn(run) - Buffer.byteLength(found));
    };
    const continued = this.#planner.continuedIn(run.scope("answer"));
    if (continued) return answer(continued.run, continued.system, { tell: this.#report(progress) });
    return answer(run.scope("answer", { fresh: true, tools: () => false, notes, inNotes: progress.isFinding }), ANSWER);
  }

  /** What came of the plan, for the context in which it was written. */
  #report(progress: Progress): string {
    const run = this.#run;
    const { output } = run.scoped;
    const others = run.state.calls.writes.filter(
      (call) => within(call.key, run.key) && stands(call) && !progress.isFinding(call),
    );
    const skipped = [...progress.statuses].flatMap(([{ title }, status]) => (status === "skipped" ? `- ${title}` : []));
    return [
      `Results:\n${progress.showFindings(roomIn(run) * 0.8) || "(none)"}`,
      skipped.length > 0 && `Skipped steps:\n${clipBytes(skipped.join("\n"), roomIn(run) / 20)}`,
      others.length > 0 && `Writes that open steps made:\n${listCalls(others, roomIn(run) / 10, 200)}`,
      `${ANSWER} Write no new plan.`,
      output && `Give your final answer as JSON of this type, and nothing else: ${clip(showType(output.json), 4000)}`,
    ]
      .filter(Boolean)
      .join("\n\n");
  }
}

/** The step whose words are the answer, if the plan ends with one. */
function lastOpenStep(steps: Step[]): Step | undefined {
  const last = steps.at(-1);
  if (!last || last.for) return undefined;
  return last.kind === "open" ? last : lastOpenStep(last.steps);
}
