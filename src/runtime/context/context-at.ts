import type { LanguageModelV3Message } from "@ai-sdk/provider";
import type { JournalEvent } from "../../core/events.js";
import { RunState } from "../execution/state.js";

/** Exactly what the model saw at the model call with this key. */
export function contextAt(
  id: string,
  events: readonly JournalEvent[],
  key: string,
): { messages: LanguageModelV3Message[]; tools: string[] } | undefined {
  const at = events.findIndex((event) => event.type === "ask" && event.key === key);
  const reply = events[at];
  if (reply?.type !== "ask") return undefined;
  const context = RunState.of(id, events.slice(0, at)).pages.get(reply.page);
  return context && { messages: context.messages(), tools: context.opening.tools };
}
