import type { Note } from "../core/events.js";
import { within } from "../runtime/writes/ledger.js";
import type { RunHistory } from "./history.js";
import { stopState } from "./states.js";
import type { State, TrialView } from "./types.js";

export function viewTrials(run: RunHistory): TrialView[] {
  const notes = [...run.state.notes.values()];
  const trials = notes.filter((note) => note.type === "trial");
  return trials.map(({ key, trial, lessons, scope = "" }, n) => {
    const own = notes.filter((note) => within(note.key, scope));
    const learned = own.flatMap((note) => (note.type === "lesson" ? [{ text: note.text, rule: note.rule }] : []));
    const shortfall = own.findLast((note) => note.type === "shortfall");
    const failed = shortfall || learned.length > 0 || trials[n + 1]?.trial === trial + 1;
    const state = failed ? "failed" : lastState(run, key);
    const faults = state === "failed" ? listFaults(own) : [];
    return {
      key,
      trial,
      lessons,
      learned,
      state,
      reason: shortfall?.reason,
      faults,
      earlier: shortfall?.earlier ?? [],
    };
  });
}

/** The first release recorded only verdicts, and no shortfall. */
function listFaults(notes: Note[]): TrialView["faults"] {
  const verdict = notes.filter((note) => note.type === "verdict").findLast(({ passed }) => !passed);
  const shortfall = notes.findLast((note) => note.type === "shortfall");
  const by = !shortfall || shortfall.reason === "unverified" ? verdict?.by : undefined;
  return (shortfall?.faults ?? verdict?.reasons ?? []).map((reason) => ({ by, reason }));
}

/** A trial that none follows stands or falls with its turn of the run. */
function lastState(run: RunHistory, key: string): State {
  const { stop } = run.turnAt(key);
  return stop ? stopState(stop) : run.running ? "running" : "stopped";
}
