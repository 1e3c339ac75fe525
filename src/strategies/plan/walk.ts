// Walks a checked plan: starts each step when its turn has come, repeats and skips steps, and stops on a failure.
import limit from "p-limit";
import type { StepStatus } from "../../core/events.js";
import type { Json } from "../../core/json.js";
import { clip } from "../../core/show.js";
import { type Place, schedule, sorted, standsAlone } from "../../languages/plan/schedule.js";
import { everyStep, type Step } from "../../languages/plan/steps.js";
import type { Run } from "../../runtime/run.js";
import { within } from "../../runtime/writes/ledger.js";
import { act, type Executors, missedExpectation, unmet } from "./act.js";
import { bindElement, evaluate, type Fault, type Frame } from "./frame.js";
import type { Finding } from "./progress.js";

const MAX_ROUNDS = 100_000;

/** The first failure, which stopped the plan. */
export type Failure = { line: number; why: string; limit: boolean };

/** What a failure stops: the whole plan, or an optional step or round. */
type FailureScope = { run: Run; outer?: FailureScope };

/** `undefined` stands for a step that failed or was stopped. The reach's note says which. */
type Reached = { value: Json; skipped?: true } | undefined;

export type Walked = { value: Json };

export type WalkOptions = Executors & {
  planKey: string;
  /** Which of the user's retries this is, from 1. */
  retry?: number;
  /** For a retry: what an earlier try came to in the scope with this key, and whether that scope is to be left out. */
  kept?(key: string, step: Step, frame: Frame): Finding | undefined;
  skips?(key: string): boolean;
};

/** Gives the last step's value, or else what stopped the plan. */
export async function walk(run: Run, options: WalkOptions): Promise<Walked | Failure> {
  const { plan, results } = options.progress;
  // An id that this plan gives again no longer names the earlier plan's result.
  for (const id of idsOutsideLoops(plan.steps)) results.delete(id);
  const frame: Frame = { values: results, outer: { values: new Map([["input", run.scriptInput]]) } };
  const reached = await new Walker(options).list(run, plan.steps, frame, { run });
  return failureIn({ run }) ?? { value: reached?.value ?? null };
}

// Which steps start before a failure stops them depends on timing, so both are recorded. A replay that finds the
// stop starts exactly the steps that had started, and otherwise nothing has stopped yet.
function failureIn({ run }: FailureScope): Failure | undefined {
  const note = run.state.notes.get(run.keyOf("stop"));
  return note?.type === "record" ? (note.value as Failure) : undefined;
}

function mayStart(run: Run, reach: FailureScope | undefined): boolean {
  if (!reach || run.state.notes.has(run.keyOf("start"))) return true;
  return !failureIn(reach) && mayStart(run, reach.outer);
}

class Walker {
  readonly #options: WalkOptions;
  readonly #orders = new Map<Step[], Place[]>();

  constructor(options: WalkOptions) {
    this.#options = options;
  }

  async list(run: Run, steps: Step[], frame: Frame, reach: FailureScope): Promise<Reached> {
    const order = this.#orders.get(steps) ?? sorted(schedule(steps, run.toolbox)).order;
    this.#orders.set(steps, order);
    const numbers = new Map(steps.map((step, n) => [step, n + 1]));
    const slots = limit(run.limits.parallel);
    const ends = new Map<Place, Promise<Reached>>();
    // What a plan assumes is checked before all else, whatever the other steps say that they come after.
    const opening = steps.findIndex((step) => step.digest === undefined || step.uses.size > 0);
    const checks = order.filter(({ step }) => step && (numbers.get(step) ?? 0) <= opening);
    const take = async (place: Place): Promise<Reached> => {
      const { step } = place;
      const waitsFor = checks.length === 0 || checks.includes(place) ? place.waitsFor : [...checks, ...place.waitsFor];
      if (!(await Promise.all(waitsFor.map((other) => ends.get(other)))).every(Boolean)) return undefined;
      if (!step) return { value: null };
      return slots(() => this.#step(run.scope(`step-${numbers.get(step)}`), step, frame, reach));
    };
    for (const place of new Set([...checks, ...order])) ends.set(place, take(place));
    const all = await Promise.all(order.map((place) => ends.get(place)));
    const last = all[order.findIndex(({ step }) => step === steps.at(-1))];
    return all.every(Boolean) ? { value: last?.value ?? null } : undefined;
  }

  async #step(run: Run, step: Step, frame: Frame, reach: FailureScope): Promise<Reached> {
    if (!mayStart(run, reach)) return undefined;
    if (this.#options.skips?.(run.key)) {
      if (step.id) frame.values.set(step.id, null);
      return skip(step, frame);
    }
    const { progress, planKey, retry } = this.#options;
    const tell = (name: string, status: StepStatus, why?: string) => {
      const title = clip(step.title, 200);
      const note = {
        type: "step",
        plan: planKey,
        line: step.line,
        scope: run.key,
        title,
        status,
        ...(retry && { retry }),
      } as const;
      progress.statuses.set(step, status);
      run.note(name, why ? { ...note, why: clip(why, 1000) } : note);
    };
    tell("start", "running");
    const own: FailureScope = step.optional ? { run, outer: reach } : reach;
    const reached = await (step.for ? this.#rounds(run, step, frame, own) : this.#once(run, step, frame, own));
    const failure = reached ? undefined : failureIn(own);
    const itsOwn = failure && [...everyStep([step])].some(({ line }) => line === failure.line);
    if (reached) tell("end", reached.skipped ? "skipped" : "done");
    else tell("end", itsOwn ? "failed" : "skipped", itsOwn ? failure.why : "Another step failed.");

    const result = reached ?? this.#excused(step, own, frame);
    if (result && step.id) frame.values.set(step.id, result.value);
    if (result && frame.values === progress.results) progress.over.add(step);
    return result;
  }

  async #rounds(run: Run, step: Step, frame: Frame, reach: FailureScope): Promise<Reached> {
    const { list } = step.for as NonNullable<Step["for"]>;
    const listed = evaluate(list, frame);
    if ("why" in listed) return this.#fail(step, reach, listed);
    const elements = listed.value;
    if (elements === null) return { value: null, skipped: true };
    if (!Array.isArray(elements) || elements.length > MAX_ROUNDS) {
      const wanted = `"for" needs an array of at most ${MAX_ROUNDS} elements`;
      return this.#fail(step, reach, {
        why: `${wanted}, but ${list.source} is ${clip(JSON.stringify(elements), 200)}`,
      });
    }
    const values: Reached[] = [];
    let next = 0;
    const work = async () => {
      for (let n = next++; n < elements.length; n = next++) {
        const round = run.scope(`round-${n + 1}`);
        if (!mayStart(round, reach)) continue;
        round.note("start", { type: "record", value: true });
        const bound = bindElement(step, elements[n] ?? null);
        const inner: Frame = { values: "why" in bound ? new Map() : bound, outer: frame };
        // An optional loop goes on after a round fails, so each round is a reach of its own.
        const own = step.optional ? { run: round, outer: reach } : reach;
        const reached = "why" in bound ? this.#fail(step, own, bound) : await this.#once(round, step, inner, own);
        values[n] = reached ?? this.#excused(step, own, inner);
      }
    };
    const workers = standsAlone(step, run.toolbox) ? 1 : Math.min(run.limits.parallel, elements.length);
    await Promise.all(Array.from({ length: workers }, work));
    const whole = values.filter(Boolean).length === elements.length;
    return whole ? { value: values.map((reached) => reached?.value ?? null) } : undefined;
  }

  /** A step with no `for`, or one round of it. */
  async #once(run: Run, step: Step, frame: Frame, reach: FailureScope): Promise<Reached> {
    if (this.#options.skips?.(run.key)) return skip(step, frame);
    const { progress, kept } = this.#options;
    const earlier = step.kind === "group" ? undefined : kept?.(run.key, step, frame);
    if (earlier) {
      progress.findings.push({ ...earlier, scope: run.key, origin: earlier.origin ?? earlier.scope, frame });
      return { value: earlier.value };
    }
    const taken = step.when ? evaluate(step.when, frame) : { value: true };
    const { undecided, skipped } = progress;
    if ("why" in taken) {
      undecided.add(step);
      return this.#fail(step, reach, taken);
    }
    if (!taken.value) {
      if (!skipped.has(step)) for (const one of everyStep([step])) skipped.add(one);
      return skip(step, frame);
    }
    const why = step.kind === "call" ? undefined : await unmet(run, step, frame);
    if (why !== undefined) return this.#fail(step, reach, { why });

    if (step.kind === "group") {
      const reached = await this.list(run, step.steps, frame, reach);
      const miss = reached && missedExpectation(step, reached.value, frame);
      return miss ? this.#fail(step, reach, { why: miss }) : reached;
    }
    const acted = await act(run, step, frame, this.#options);
    if ("why" in acted) return this.#fail(step, reach, acted);
    progress.findings.push({ step, scope: run.key, frame, ...acted });
    return { value: acted.value };
  }

  #fail(step: Step, reach: FailureScope, { why, call, limit = false }: Fault): undefined {
    this.#options.progress.findings.push({
      step,
      scope: reach.run.key,
      frame: { values: new Map() },
      value: null,
      call,
      why,
    });
    const failure = {
      line: step.line,
      why: `The step "${clip(step.title, 100)}" (line ${step.line}) failed: ${why}`,
      limit,
    };
    // A limit is never done, so it stops the plan even from inside an optional step.
    for (let at: FailureScope | undefined = reach; at; at = limit ? at.outer : undefined) {
      at.run.note("stop", { type: "record", value: failure });
    }
    // The receipt lists a failed call by itself.
    if (reach.outer && (!call || call.status === "ok"))
      reach.run.note("warning", { type: "warning", text: failure.why });
    return undefined;
  }

  /** Lets the plan go on after a failure within an optional step or round. */
  #excused(step: Step, reach: FailureScope, frame: Frame): Reached {
    if (!step.optional || !failureIn(reach)) return undefined;
    reach.run.settle("excused", "being optional", ({ key }) => within(key, reach.run.key));
    return skip(step, frame);
  }
}

/** Each nested step that did not finish gives `null`. */
function skip(step: Step, frame: Frame): Reached {
  for (const id of idsOutsideLoops(step.steps)) if (!frame.values.has(id)) frame.values.set(id, null);
  return { value: null, skipped: true };
}

function idsOutsideLoops(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => [...(step.id ? [step.id] : []), ...(step.for ? [] : idsOutsideLoops(step.steps))]);
}
