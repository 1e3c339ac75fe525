import { digest } from "../../core/digest.js";
import { type Fact, ground } from "../../core/facts.js";
import { type Json, type JsonObject, textOf } from "../../core/json.js";
import { compileSchema, type Schema } from "../../core/schema.js";
import { clip } from "../../core/show.js";
import { expressionsOf } from "../../languages/plan/names.js";
import { everyStep, type Step, type Call as WrittenCall } from "../../languages/plan/steps.js";
import type { Expression } from "../../languages/program/expression.js";
import { whyNot } from "../../runtime/gate/live-facts.js";
import { getNestedWork } from "../../runtime/gate/nested.js";
import { awaitResult } from "../../runtime/gate/uncertain.js";
import { Run, type Strategy } from "../../runtime/run.js";
import { type Call, within } from "../../runtime/writes/ledger.js";
import { evaluate, evaluateArguments, type Fault, type Frame, valueIn, withResult } from "./frame.js";
import type { Progress } from "./progress.js";
import { LAST_STEP } from "./prompts.js";
import { noteStepUndo } from "./step-undo.js";

type Acted = { value: Json; call?: Call } | Fault;

export type Executors = {
  progress: Progress;
  each: Strategy;
  /** Whether a user has reviewed the plan, and so approved the calls that are written in it. */
  approved: boolean;
  /** The open step whose words are the answer. */
  answers?: Step;
  /** The open step that gives the run's own typed result, and the schema of that. */
  typed?: { step: Step; output: Schema };
  /** Whether the value of the last step is the run's. */
  wantsValue?: boolean;
};

const FIRST_WAIT_SECONDS = 0.25;
const MAX_WAIT_SECONDS = 30;

export async function act(run: Run, step: Step, frame: Frame, executors: Executors): Promise<Acted> {
  if (step.ask) return ask(run, step, step.ask, frame);
  const attempt = (n: number, earlier?: Fault) =>
    step.call
      ? call(run, n === 1 ? "call" : `call-${n}`, step, step.call, frame, executors)
      : work(run.scope(`try-${n}`, earlier && { reuse: run.key }), step, frame, executors, earlier);
  let acted = await attempt(1);
  for (let n = 1; n <= (step.retry ?? 0) && "why" in acted && !acted.final && !acted.wrote && !acted.limit; n++) {
    await run.sleep(`wait-${n}`, Math.min(FIRST_WAIT_SECONDS * 2 ** (n - 1), MAX_WAIT_SECONDS));
    acted = await attempt(n + 1, acted);
  }
  if (!("why" in acted) || !step.else || acted.wrote || acted.limit) return acted;
  const fallback = await call(run, "else", step, step.else, frame, executors);
  if ("why" in fallback) return { ...fallback, why: `${acted.why} Then its fallback: ${fallback.why}` };
  // A read cannot do a write's job.
  if (fallback.call?.write) run.settle("settled", "a fallback", ({ key }) => within(key, run.key), fallback.call);
  return fallback;
}

async function call(
  run: Run,
  name: string,
  step: Step,
  written: WrittenCall,
  frame: Frame,
  executors: Executors,
): Promise<Acted> {
  const args = evaluateArguments(written, frame);
  if ("why" in args) return args;
  const scope = executors.approved ? Run.in(run, { approved: true }) : run;
  const requires = step.requires && ((parsed: JsonObject) => requiredFacts(step, frame, parsed));
  if (getNestedWork(run.toolbox.find(written.tool))) executors.progress.delegations.set(run.keyOf(name), step);
  const site =
    step.expect || isInLoop(step) || written.args.names.length === 0
      ? undefined
      : digest(written.args.source.replace(/[\s"'`]/g, ""));
  let made = await scope.call(name, written.tool, args.value, { requires, scripted: true, site });
  if ((made.settled !== undefined || made.reused) && needsResult(step, executors)) {
    made = await awaitResult(run, made, `The step "${clip(step.title, 100)}" has to pass it on.`);
  }
  const wrote = made.write === true && (made.status === "ok" || made.missed === true);
  if (wrote) noteStepUndo(run, name, step, made, frame);
  const final = made.denied || made.invalid !== undefined;
  const why = made.status === "ok" ? missedExpectation(step, made.value, frame) : (made.error ?? "");
  return why === undefined ? { value: made.value, call: made } : { why, call: made, final, wrote };
}

const isInLoop = (step: Step | undefined): boolean => !!step && (!!step.for || isInLoop(step.parent));

/** Whether anything in the plan looks at this step's result. */
function needsResult(step: Step, { progress, wantsValue }: Executors): boolean {
  const steps = [...everyStep(progress.plan.steps)];
  const ids = new Set<string | undefined>();
  for (let at: Step | undefined = step; at; at = at.parent) {
    if (at.expect || at.undo?.args.names.includes("result") || (wantsValue && at === progress.plan.steps.at(-1)))
      return true;
    ids.add(at.id);
  }
  const uses = (other: Step) => [
    ...expressionsOf(other).flatMap(([, { names }]) => names),
    ...(other.requires ?? []).flatMap(({ terms }) =>
      terms.flatMap((term) => ("path" in term ? term.path.slice(0, 1) : [])),
    ),
  ];
  return steps.some((other) => uses(other).some((name) => ids.has(name)));
}

async function work(run: Run, step: Step, frame: Frame, executors: Executors, earlier?: Fault): Promise<Acted> {
  const { progress, each, typed } = executors;
  const allowed = step.tools?.map((name) => run.toolbox.find(name));
  const output = step.output
    ? await run.track(compileSchema(step.output))
    : typed?.step === step
      ? typed.output
      : undefined;
  const task = [
    `Do only this step of the plan, then say what came of it: ${step.title}`,
    step.notes,
    ...describeLoops(step, frame),
    step.expect && `Its result must meet: ${step.expect.source}`,
    executors.answers === step && LAST_STEP,
    earlier && `The last try failed: ${clip(earlier.why, 2000)}`,
  ];
  progress.openScopes.set(run.keyOf("open"), step);
  const ending = await each(
    run.scope("open", {
      task: task.filter(Boolean).join("\n"),
      notes: () => progress.show(roomIn(run)),
      tools: allowed && ((tool) => allowed.includes(tool)),
      output,
    }),
  );
  if (ending.status !== "done") {
    return { why: [ending.why, ending.answer].filter(Boolean).join(" "), limit: ending.reason === "limit" };
  }
  const value = ending.value ?? ending.answer;
  const why = missedExpectation(step, value, frame);
  if (why === undefined) progress.answers.set(step, ending.answer);
  return why === undefined ? { value } : { why };
}

/** The bytes of a context that the plan and its results may take. */
export function roomIn(run: Run): number {
  return (run.scoped.model?.window ?? run.limits.window) * 0.9;
}

/** What the loops around a step are at. */
export function describeLoops(step: Step | undefined, frame: Frame): string[] {
  if (!step) return [];
  const names = step.for?.names ?? [];
  const own = names.map((name) => `In this round ${name} is: ${clip(textOf(valueIn(frame, name)), 4000)}`);
  return [...describeLoops(step.parent, frame), ...own];
}

async function ask(run: Run, step: Step, question: Expression, frame: Frame): Promise<Acted> {
  const worded = evaluate(question, frame);
  if ("why" in worded) return worded;
  const { verdict, text = "" } = await run.wait("question", { kind: "question", why: textOf(worded.value) });
  const why = verdict === "answered" ? missedExpectation(step, text, frame) : `The user gave no answer. ${text}`.trim();
  return why === undefined ? { value: text } : { why };
}

/** Why the facts that a step with no call requires do not hold. For a call, the gate asks. */
export async function unmet(run: Run, step: Step, frame: Frame): Promise<string | undefined> {
  if (!step.requires) return undefined;
  let why: string | undefined;
  if (!run.state.notes.has(run.keyOf("requires"))) {
    for (const fact of requiredFacts(step, frame, {})) why ??= await whyNot(run, fact);
  }
  return run.note("requires", { type: "record", value: why ?? null }).value ?? undefined;
}

function requiredFacts({ requires = [] }: Step, frame: Frame, args: JsonObject): Fact[] {
  return requires.map((pattern) => {
    const roots = pattern.terms.flatMap((term) => ("path" in term ? term.path.slice(0, 1) : []));
    const named = roots.flatMap((root) => (valueIn(frame, root) === undefined ? [] : [[root, valueIn(frame, root)]]));
    return ground(pattern, { ...args, ...Object.fromEntries(named) });
  });
}

export function missedExpectation(step: Step, value: Json, frame: Frame): string | undefined {
  if (step.digest !== undefined && digest(value) !== step.digest) {
    return "its result has changed since the plan was written, so the values that were copied from it may be wrong. Write the plan again, or delete this step.";
  }
  if (!step.expect) return undefined;
  const met = evaluate(step.expect, withResult(step, value, frame));
  if (!("why" in met) && met.value) return undefined;
  const fault = "why" in met ? ` (${met.why})` : "";
  return `expected ${step.expect.source}, but the result was ${clip(JSON.stringify(value), 300)}${fault}`;
}
