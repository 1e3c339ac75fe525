// A model call that has no reply in the journal: one that is under way, or one that failed.
import { RunState } from "../runtime/execution/state.js";
import { within } from "../runtime/writes/ledger.js";
import { type RunHistory, scopesAround } from "./history.js";

const TURN_EVENTS = new Set(["page", "tell", "ask", "intent", "result", "verdict", "request"]);

/** The name of the context that a model was due to reply to after the first `count` events, if there was one. */
export function awaitedContext({ events, state }: RunHistory, count = events.length): string | undefined {
  const last = events.findLast((event, at) => at < count && TURN_EVENTS.has(event.type));
  if (last?.type === "page" || last?.type === "tell") return last.page;
  if (last?.type !== "result") return undefined;
  const ask = scopesAround(last.key).findLast((scope) => state.asks.has(scope));
  return ask && state.asks.get(ask)?.page;
}

/** What the model was sent after the first `count` events. */
export function contextBefore(run: RunHistory, count = run.events.length) {
  const context = RunState.of(run.id, run.events.slice(0, count)).pages.get(awaitedContext(run, count) ?? "");
  return context && { messages: context.messages(), tools: context.opening.tools };
}

export function waitsForModel(run: RunHistory): boolean {
  const context = run.running && awaitedContext(run);
  // The call to a sub-agent is in flight for as long as that agent's model works.
  return !!context && run.state.calls.all.every(({ key, status }) => status !== "uncertain" || within(context, key));
}
