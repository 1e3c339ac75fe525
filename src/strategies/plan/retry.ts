// A failed plan, tried again: what it keeps of its last try, and what it does again.
import { digest } from "../../core/digest.js";
import type { Step } from "../../languages/plan/steps.js";
import type { Run } from "../../runtime/run.js";
import { type Call, stands, succeeded, within } from "../../runtime/writes/call.js";
import { describeLoops } from "./act.js";
import { feeding } from "./feeding.js";
import { evaluateArguments, type Frame } from "./frame.js";
import { type Finding, Progress } from "./progress.js";
import { type Failure, type Walked, type WalkOptions, walk } from "./walk.js";

/** One plan of a run, or one revision of it, with how far its latest try came. */
export type Tried = { scope: Run; options: WalkOptions; latest: Run; passedOver?: string[] };

/**
 * Walks the last plan again. Each plan that it revised is walked first, as far as it had come, since its writes may
 * have been undone. Each part is updated to this try.
 */
export async function retryPlans(parts: readonly Tried[], n: number): Promise<Walked | Failure> {
  let before: Progress | undefined;
  let walked: Walked | Failure = { value: null };
  for (const part of parts) {
    const { scope, options, latest } = part;
    const findings = options.progress.findings.filter((one) => within(one.scope, latest.key));
    const name = `retry-${n}`;
    const keep = await keptFindings(scope.scope(name), findings);
    const kept = new Map(keep.map((one) => [identify(one.scope.slice(latest.key.length), one.step, one.frame), one]));
    const run = scope.scope(name, { reuse: scope.key, kept: new Set(keep.flatMap((one) => listWrites(scope, one))) });
    const finished = findings.filter(({ why }) => why === undefined).map((one) => one.scope.slice(latest.key.length));
    // An optional step that failed had its turn, and later writes may have closed the way to it.
    const lastWrite = findings.findLastIndex((one) => keep.includes(one) && listWrites(run, one).length > 0);
    const excused = findings.filter(({ step, why }, at) => step.optional && why !== undefined && at < lastWrite);
    const passedOver = [...(part.passedOver ?? []), ...excused.map((one) => one.scope.slice(latest.key.length))];
    const isLast = part === parts.at(-1);
    const progress = new Progress(options.progress.plan, before);
    walked = await walk(run, {
      ...options,
      progress,
      retry: n,
      kept: (key, step, frame) => kept.get(identify(key.slice(run.key.length), step, frame)),
      skips(key) {
        const path = key.slice(run.key.length);
        // What a revised plan had not finished was left to its revision.
        return isLast ? passedOver.includes(path) : !finished.some((one) => within(one, path));
      },
    });
    if (isLast || "value" in walked)
      Object.assign(part, { options: { ...options, progress }, latest: run, passedOver });
    if (!("value" in walked)) break;
    before = progress;
  }
  return walked;
}

/** A step's work is the same if it is at the same place in the plan, with the same values. */
function identify(path: string, step: Step, frame: Frame): string {
  const args = step.call && evaluateArguments(step.call, frame);
  return `${path} ${digest(args && "value" in args ? args.value : describeLoops(step, frame))}`;
}

/** The writes that a finding's step made, or that stood in for them. */
function listWrites({ state: { calls } }: Run, { call, scope, origin = scope }: Finding): Call[] {
  const made = call
    ? [call, ...calls.within(calls.original(call))]
    : calls.writes.filter(({ key }) => within(key, origin));
  return made.filter(({ write }) => write).map((one) => calls.original(one));
}

/**
 * Standing writes are kept, and so are the reads that they may rest on. Later reads look at the world afresh. A step that
 * used the result of a write that was undone is taken again.
 */
async function keptFindings(run: Run, findings: readonly Finding[]): Promise<Finding[]> {
  // The ledger changes with the next rollback, so the choice is recorded.
  const scopes = await run.record("kept", () => {
    const writes = findings.map((one) => listWrites(run, one));
    const stepsWith = (which: (write: Call) => unknown) =>
      findings.filter((_, n) => writes[n]?.some(which)).map(({ step }) => step);
    const undone = new Set(stepsWith(({ undone }) => undone));
    const needed = feeding(stepsWith(stands));
    const firstUndone = findings.findIndex(({ step }) => undone.has(step));
    const lastStanding = writes.findLastIndex((made) => made.some(stands));
    const isKept = ({ step, why, call }: Finding, n: number) => {
      const made = writes[n] ?? [];
      if (why !== undefined || made.some(({ undone }) => undone)) return false;
      if (undone.size > 0 && [...feeding([step])].some((one) => one !== step && undone.has(one))) return false;
      if (step.kind === "ask" || made.some(succeeded) || needed.has(step)) return true;
      return (firstUndone < 0 || n < firstUndone) && (!call || n < lastStanding);
    };
    return findings.filter(isKept).map(({ scope }) => scope);
  });
  const kept = new Set(scopes);
  return findings.filter(({ scope, why }) => kept.has(scope) && why === undefined);
}
