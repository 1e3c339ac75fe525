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
  const ask = events[at];
  if (ask?.type !== "ask") return undefined;
  const page = RunState.of(id, events.slice(0, at)).pages.get(ask.page);
  return page && { messages: page.messages(), tools: page.opening.tools };
}
