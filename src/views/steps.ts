// Each step's true state. A step's own note is not enough: it still says "running" when its run has died, and
// "done" when its write has been undone.
import { SurefootError } from "../core/errors.js";
import { type Json, textOf } from "../core/json.js";
import { clip, showCall } from "../core/show.js";
import { MAX_STEPS } from "../languages/plan/read.js";
import { type Call, stands, succeeded, within } from "../runtime/writes/ledger.js";
import type { RunHistory, StepNote } from "./history.js";
import { type Paged, type Paging, paginate } from "./paging.js";
import { firstSteps, type PlacedStep } from "./plan-graph.js";
import { callState, isWaiting, wasEdited } from "./states.js";
import type { State, StepView } from "./types.js";

/** A step in a loop has a state for each round, and shows the first of these. */
const PRIORITY: State[] = ["uncertain", "waiting", "running", "stopped", "failed", "undone", "done", "skipped"];

const MAX_EDITS = 20;

export function planText({ id, state }: RunHistory, key: string): string {
  const plan = state.notes.get(key);
  if (plan?.type !== "plan") throw new SurefootError("not-found", `The run "${id}" has no plan "${key}".`);
  return plan.text;
}

export function viewChecklist(run: RunHistory, plan: string, paging: Paging): Paged<StepView> {
  const { items, more } = paginate(firstSteps(planText(run, plan), paging.offset + paging.limit).steps, paging);
  return { items: viewSteps(run, plan, items), more };
}

export function viewSteps(run: RunHistory, plan: string, steps: PlacedStep[]): StepView[] {
  const rounds = new Map(steps.map(({ line }) => [line, [] as StepNote[]]));
  for (const note of run.steps.values()) if (note.plan === plan) rounds.get(note.line)?.push(note);
  return steps.map(({ line, depth, title, keys, steps: nested }) => {
    const all = rounds.get(line) ?? [];
    const notes = all.filter(({ retry }) => retry === all.at(-1)?.retry);
    // A retry makes no call again that it can keep from an earlier try.
    const earlier = all.slice(0, all.length - notes.length).flatMap(({ scope }) => run.callsIn(scope));
    const kept = earlier.filter(succeeded);
    const states = notes.map((note) => stepState(run, note, earlier));
    const state = PRIORITY.find((one) => states.includes(one)) ?? "todo";
    const note = notes[states.lastIndexOf(state)];
    const isOneCall = "call" in keys && !("for" in keys) && nested.length === 0;
    const last = note && isOneCall ? (run.callsIn(note.scope).at(-1) ?? kept.at(-1)) : undefined;
    const calls = nested.length === 0 ? [...kept, ...notes.flatMap(({ scope }) => run.callsIn(scope))] : [];
    const edited = calls.filter(wasEdited).slice(0, MAX_EDITS);
    return {
      line,
      depth,
      title: clip(title, 400),
      keys: Object.entries(keys).map(([name, text]) => [name, clip(text, 400)]),
      state,
      why: state === "undone" ? whyUndone(run, notes) : note?.why,
      scope: note?.scope,
      edited: edited.map((call) => showCall(call, 400)),
      result: last?.status === "ok" ? clip(textOf(last.value), 200) : undefined,
    };
  });
}

/** `earlier` has the calls that the step made before the user retried its plan. */
export function stepState(run: RunHistory, { status, scope }: StepNote, earlier: Call[] = []): State {
  const { state, running } = run;
  const own = run.callsIn(scope);
  const writes = [...earlier, ...own].filter(({ write }) => write);
  // A write of an earlier try that was undone may since have been made again.
  const wasUndone = (writes.some(stands) ? own : writes).some(({ undone }) => undone);
  if (status === "done" && wasUndone) return "undone";
  if (status !== "running") return status;
  if (writes.some((call) => callState(call, running) === "uncertain")) return "uncertain";
  if ([...state.requests.keys()].some((key) => within(key, scope) && isWaiting(run, key))) return "waiting";
  return running ? "running" : "stopped";
}

/** What to say of an undone step whose rollback did not take back all of its writes. */
export function whyUndone(run: RunHistory, rounds: StepNote[]): string | undefined {
  const isPartial = rounds.some(({ scope }) => run.callsIn(scope).some((call) => call.write && stands(call)));
  return isPartial ? "Some of its writes still stand." : undefined;
}

/** The ids of the run's finished steps, which a revision may use, with what each one's last call returned. */
export function collectResults(run: RunHistory): Map<string, Json> {
  const finished = [...run.steps.values()].filter(({ status }) => status === "done" || status === "skipped");
  const results = new Map<string, Json>();
  for (const key of new Set(finished.map(({ plan }) => plan))) {
    const ids = new Map(firstSteps(planText(run, key), MAX_STEPS).steps.map(({ line, keys }) => [line, keys.id]));
    for (const { plan, line, scope } of finished) {
      const id = plan === key && ids.get(line);
      if (id) results.set(id, run.callsIn(scope).at(-1)?.value ?? null);
    }
  }
  return results;
}
