// Each step's true state. A step's own note is not enough: it still says "running" when its run has died, and
// "done" when its write has been undone.
import { SurefootError } from "../core/errors.js";
import type { EventOf } from "../core/events.js";
import { type Json, textOf } from "../core/json.js";
import { clip } from "../core/show.js";
import { MAX_STEPS } from "../languages/plan/read.js";
import { type Call, stands, within } from "../runtime/writes/ledger.js";
import { type Paging, paginate } from "./paging.js";
import type { Reading } from "./reader.js";
import { firstSteps } from "./steps.js";
import type { Paged, State, StepView } from "./views.js";

type Note = EventOf<"step">;

/** A step in a loop has a state for each round, and shows the one that matters most. */
const WEIGHTIEST: State[] = ["uncertain", "waiting", "running", "stopped", "failed", "undone", "done", "skipped"];

export function planText({ id, state }: Reading, key: string): string {
  const plan = state.notes.get(key);
  if (plan?.type !== "plan") throw new SurefootError("not-found", `The run "${id}" has no plan "${key}".`);
  return plan.text;
}

export function viewChecklist(reading: Reading, key: string, paging: Paging): Paged<StepView> {
  const { items, more } = paginate(firstSteps(planText(reading, key), paging.offset + paging.limit).steps, paging);
  const rounds = new Map(items.map(({ line }) => [line, new Map<string, Note>()]));
  for (const event of reading.events) {
    if (event.type === "step" && event.plan === key) rounds.get(event.line)?.set(event.scope, event);
  }
  const calls = callsByScope(
    reading,
    [...rounds.values()].flatMap((notes) => [...notes.keys()]),
  );
  const steps = items.map(({ line, depth, title, keys, steps }): StepView => {
    const notes = [...(rounds.get(line)?.values() ?? [])];
    const states = notes.map((note) => stateOf(reading, note, calls.get(note.scope) ?? []));
    const state = WEIGHTIEST.find((one) => states.includes(one)) ?? "todo";
    const note = notes[states.lastIndexOf(state)];
    const last = calls.get(note?.scope ?? "")?.at(-1);
    const plain = "call" in keys && !("for" in keys) && steps.length === 0;
    return {
      line,
      depth,
      title: clip(title, 400),
      keys: Object.entries(keys).map(([name, text]) => [name, clip(text, 400)]),
      state,
      why: note?.why,
      scope: note?.scope,
      result: plain && last?.status === "ok" ? clip(textOf(last.value), 200) : undefined,
    };
  });
  return { items: steps, more };
}

function callsByScope({ state }: Reading, scopes: string[]): Map<string, Call[]> {
  const calls = new Map(scopes.map((scope) => [scope, [] as Call[]]));
  for (const call of state.calls.all) {
    if (call.aside) continue;
    for (let end = call.key.indexOf("/"); end > 0; end = call.key.indexOf("/", end + 1)) {
      calls.get(call.key.slice(0, end))?.push(call);
    }
  }
  return calls;
}

function stateOf({ state, running }: Reading, { status, scope }: Note, calls: Call[]): State {
  if (status === "done")
    return calls.some(({ undone }) => undone) && !calls.some((call) => call.write && stands(call)) ? "undone" : "done";
  if (status !== "running") return status;
  if (!running && calls.some((call) => call.write && call.status === "uncertain")) return "uncertain";
  const waits = [...state.requests.keys()].some((key) => within(key, scope) && !state.decisions.has(key));
  if (waits && (running || state.stop?.status === "paused")) return "waiting";
  return running ? "running" : "stopped";
}

/** The ids of the run's finished steps, which a revision may use, with what each one's last call returned. */
export function collectResults(reading: Reading): Map<string, Json> {
  const finished = reading.events
    .filter((event) => event.type === "step")
    .filter(({ status }) => status === "done" || status === "skipped");
  const calls = callsByScope(
    reading,
    finished.map(({ scope }) => scope),
  );
  const results = new Map<string, Json>();
  for (const key of new Set(finished.map(({ plan }) => plan))) {
    const { steps } = firstSteps(planText(reading, key), MAX_STEPS);
    const ids = new Map(steps.map(({ line, keys }) => [line, keys.id]));
    for (const { plan, line, scope } of finished) {
      const id = plan === key && ids.get(line);
      if (id) results.set(id, calls.get(scope)?.at(-1)?.value ?? null);
    }
  }
  return results;
}
