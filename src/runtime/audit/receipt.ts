// What happened, in words that come from the journal and never from a model.
import { clip, showCall } from "../../core/show.js";
import type { RunState } from "../execution/state.js";
import { type Call, isReported, stands } from "../writes/call.js";

const MAX_LINES = 20;

export function describe(call: Call): string {
  const shown = showCall(call);
  const error = clip(call.error ?? "", 400);
  const undone = call.undone ? ", and was undone" : "";
  switch (call.status) {
    case "ok":
      if (call.undoes) return `${shown} undid an earlier write`;
      return `${shown} ${call.settled === undefined ? "succeeded" : "was settled as happened"}${undone}`;
    case "error":
      if (call.missed && call.write && call.undone) return `${shown} ran${undone}. It had failed: ${error}`;
      return `${shown} failed${call.undoes ? " to undo an earlier write" : ""}: ${error}`;
    case "refused":
      return `${shown} was ${call.denied ? "denied" : "refused"}: ${error}`;
    case "uncertain":
      return call.write
        ? `${shown} may or may not have taken effect${error && `: ${error}`}`
        : `${shown} has no result yet`;
  }
}

export function writeReceipt(state: RunState): string {
  const { reads, writes, troubles, rolledBack } = sortCalls(state);
  // What still blocks the run comes first, so that it is never among the lines left out.
  const blocks = (call: Call) => Number(state.calls.unsettled.has(call) || call.status === "uncertain");
  troubles.sort((a, b) => blocks(b) - blocks(a) || (troubles.length > MAX_LINES ? b.round - a.round : 0));
  // After a rollback the user has to deal with each write that is left, so none is left out.
  const fellShort = rolledBack || (state.stop?.status === "incomplete" && state.stop.reason === "failed");
  const isLeft = fellShort
    ? (call: Call) => call.write && !call.nested && call.round === state.round && stands(call)
    : undefined;
  const line = (call: Call) =>
    `${describe(call)}${call.settledBy ? ` (settled by ${call.settledBy})` : ""}${isLeft?.(call) ? " (still stands)" : ""}`;
  const lines = [
    `${counted(reads, "read")} and ${counted(writes.length, "write")} succeeded.`,
    ...some(putNewsFirst(writes, state.round), line, isLeft),
    ...some(troubles, line, isLeft),
    ...some([...state.warnings.values()], (text) => clip(text, 400)),
  ];
  // The audit's reasons number the failed writes that are listed above.
  const told = new Set(troubles.slice(0, MAX_LINES).map((call) => `#${call.number} ${describe(call)}`));
  let why = state.stop?.why ?? "";
  for (const line of told) why = why.replace(`\n${line}`, "");
  // With all of its reasons listed above, nothing follows the heading's colon.
  if (why !== state.stop?.why) why = why.replace(/:$/, ".");
  return (why ? [...lines, clip(why, 4000)] : lines).join("\n");
}

/** In one pass, since each turn of a long conversation gets a receipt for all of it. */
function sortCalls({ calls, round }: RunState) {
  const sorted = { reads: calls.forgottenReads, writes: [] as Call[], troubles: [] as Call[], rolledBack: false };
  for (const call of calls.all) {
    if (!isReported(call)) continue;
    if (call.status !== "ok") sorted.troubles.push(call);
    else if (call.write) sorted.writes.push(call);
    else sorted.reads += 1;
    if (call.undoes && call.round === round) sorted.rolledBack = true;
  }
  return sorted;
}

/** If not all writes can be listed, those of this turn that stand matter most. */
function putNewsFirst(writes: Call[], round: number): Call[] {
  if (writes.length <= MAX_LINES) return writes;
  const isNews = (call: Call) => call.round === round && stands(call);
  return [...writes.filter(isNews), ...writes.filter((call) => !isNews(call))];
}

function some<T>(all: readonly T[], show: (one: T) => string, isNeeded?: (one: T) => unknown): string[] {
  const lines = [...all.slice(0, MAX_LINES), ...(isNeeded ? all.slice(MAX_LINES).filter(isNeeded) : [])].map(show);
  return all.length > lines.length ? [...lines, `… and ${all.length - lines.length} more`] : lines;
}

const counted = (count: number, what: string) => `${count} ${what}${count === 1 ? "" : "s"}`;
