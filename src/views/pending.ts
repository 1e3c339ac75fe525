// What waits for a user: the run's requests, and the writes that it was killed during.
import type { EventOf } from "../core/events.js";
import { toPending } from "../runtime/audit/outcome.js";
import { doubtKey, doubtRequest } from "../runtime/gate/uncertain.js";
import { type Call, within } from "../runtime/writes/ledger.js";
import type { RunHistory } from "./history.js";
import type { PendingView } from "./types.js";

export function viewPending(run: RunHistory): PendingView[] {
  const { stop, requests, notes } = run.state;
  const waiting = new Set(stop?.pending);
  const hasProgram = waiting.size > 0 && [...notes.values()].some(({ type }) => type === "program");
  const toView = (request: EventOf<"request">): PendingView => ({
    ...toPending(request),
    key: request.key,
    plan: (request.kind === "review" && !hasProgram) || undefined,
  });
  return [...[...requests.values()].filter(({ id }) => waiting.has(id)).map(toView), ...listUnraised(run)];
}

/** A run raises the request for such a write only once it is resumed. Until then the request's key serves as its id. */
export function listUnraised(run: RunHistory): PendingView[] {
  const { state } = run;
  if (state.stop ? state.stop.reason !== "interrupted" : run.owned) return [];
  // A call to a sub-agent is no write: only that agent's own calls can be.
  const isAgent = ({ key, nested }: Call) =>
    nested || run.callsIn(key).length > 0 || [...state.pages.keys()].some((page) => within(page, key));
  return [...state.calls.open]
    .filter((call) => !isAgent(call) && !state.decisions.has(doubtKey(call)))
    .map((call) => {
      const { kind, tool, args, why } = doubtRequest(state, call, call.error);
      return { id: doubtKey(call), key: doubtKey(call), kind, tool, args, why };
    });
}
