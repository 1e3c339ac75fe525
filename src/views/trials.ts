import { within } from "../runtime/writes/ledger.js";
import type { RunHistory } from "./history.js";
import { stopState } from "./states.js";
import type { State, TrialView } from "./types.js";

export function viewTrials({ events, state, running }: RunHistory): TrialView[] {
  const notes = [...state.notes.values()];
  const trials = notes.filter((note) => note.type === "trial");
  return trials.map(({ key, trial, lessons, scope = "" }, n) => {
    const own = notes.filter((note) => within(note.key, scope));
    const learned = own.flatMap((note) => (note.type === "lesson" ? [{ text: note.text, rule: note.rule }] : []));
    const faults = own.flatMap((note) =>
      note.type === "verdict" ? note.reasons.map((reason) => ({ by: note.by, reason })) : [],
    );
    const failed = learned.length > 0 || trials[n + 1]?.trial === trial + 1;
    return { key, trial, lessons, learned, faults, state: failed ? "failed" : lastState(key) };
  });

  /** A trial that none follows stands or falls with its round of the run. */
  function lastState(key: string): State {
    const after = events.slice(events.findIndex((event) => event.type === "trial" && event.key === key));
    const reply = after.findIndex(({ type }) => type === "reply");
    const stop = reply < 0 ? state.stop : after[reply - 1];
    return stop?.type === "stop" ? stopState(stop) : running ? "running" : "stopped";
  }
}
