// A run of the journal as a conversation to judge.
import type { Journal } from "../../core/journal.js";
import { notFound } from "../../runtime/execution/runs.js";
import { RunState } from "../../runtime/execution/state.js";
import type { Conversation, LoggedCall } from "./conversation.js";

/** A call that the gate refused never ran, so it is left out. */
export async function readRun(journal: Journal, id: string): Promise<Conversation> {
  const events = await journal.read(id);
  if (events.length === 0) throw notFound(id);
  const state = RunState.of(id, events);
  const calls = new Map<string, LoggedCall>();
  for (const [at, event] of events.entries()) {
    const call = event.type === "intent" || event.type === "result" ? state.calls.get(event.key) : undefined;
    if (!call || call.aside === "builtin") continue;
    const logged = calls.get(call.key);
    if (event.type === "result" && logged)
      logged.result = { at, value: call.value, failed: call.status !== "ok" && !call.missed };
    if (event.type === "result" || logged) continue;
    calls.set(call.key, {
      tool: call.tool,
      args: call.args,
      message: at + 1,
      sent: at,
      isRead: !call.write,
      ...(call.aside && { aside: true }),
      undoes: calls.get(call.undoes ?? ""),
    });
  }
  return { id, input: state.settings.input, calls: [...calls.values()] };
}
