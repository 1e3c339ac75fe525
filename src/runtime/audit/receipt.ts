// What happened, in words that come from the journal and never from a model.
import { clip, showCall } from "../../core/show.js";
import type { RunState } from "../execution/state.js";
import type { Call } from "../writes/ledger.js";

const MAX_LINES = 20;

export function describe(call: Call): string {
  const shown = showCall(call);
  const error = clip(call.error ?? "", 400);
  switch (call.status) {
    case "ok":
      if (call.undoes) return `${shown} undid an earlier write`;
      return `${shown} succeeded${call.undone ? ", and was undone" : ""}`;
    case "error":
      return `${shown} failed${call.undoes ? " to undo an earlier write" : ""}: ${error}`;
    case "refused":
      return `${shown} was ${call.denied ? "denied" : "refused"}: ${error}`;
    case "uncertain":
      return call.write ? `${shown} may or may not have taken effect` : `${shown} has no result yet`;
  }
}

export function writeReceipt(state: RunState): string {
  const calls = state.calls.all.filter(({ aside, reused }) => !aside && !reused);
  const fine = calls.filter(({ status }) => status === "ok");
  const writes = fine.filter(({ write }) => write);
  const troubles = calls.filter(({ status }) => status !== "ok");
  // What still blocks the run comes first, so that it is never among the lines left out.
  const blocks = (call: Call) => Number(state.calls.unsettled.has(call) || call.status === "uncertain");
  troubles.sort((a, b) => blocks(b) - blocks(a));
  const warnings = [...state.notes.values()].flatMap((note) => (note.type === "warning" ? [note.text] : []));
  const lines = [
    `${counted(fine.length - writes.length, "read")} and ${counted(writes.length, "write")} succeeded.`,
    ...some(writes, describe),
    ...some(troubles, (call) => `${describe(call)}${call.settledBy ? ` (settled by ${call.settledBy})` : ""}`),
    ...some(warnings, (text) => clip(text, 400)),
  ];
  // The audit's reasons number the failed writes that are listed above.
  const told = new Set(troubles.slice(0, MAX_LINES).map((call) => `#${call.number} ${describe(call)}`));
  let why = state.stop?.why ?? "";
  for (const line of told) why = why.replace(`\n${line}`, "");
  return (why ? [...lines, clip(why, 4000)] : lines).join("\n");
}

function some<T>(all: readonly T[], show: (one: T) => string): string[] {
  const lines = all.slice(0, MAX_LINES).map(show);
  return all.length > MAX_LINES ? [...lines, `… and ${all.length - MAX_LINES} more`] : lines;
}

const counted = (count: number, what: string) => `${count} ${what}${count === 1 ? "" : "s"}`;
