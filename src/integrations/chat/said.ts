// The user's messages, as the journal has them.
import type { Attachment } from "../../core/attachments.js";
import type { JournalEvent } from "../../core/events.js";

/** `at` is its place among the events. `ids` are those that clients gave it: it has several if it was typed again. */
export type UserMessage = { at: number; text: string; files: Attachment[]; ids: string[] };

/** What the user wrote, if this event is a message of theirs. */
export function saidIn(event: JournalEvent): string | undefined {
  if (event.type === "start") return event.goal;
  return event.type === "reply" || (event.type === "decision" && event.verdict === "answered") ? event.text : undefined;
}

/** Given the `messages` of the events before `from`, it adds the later ones to them. */
export function listUserMessages(
  events: readonly JournalEvent[],
  from = 0,
  messages: UserMessage[] = [],
): UserMessage[] {
  for (const [n, event] of events.slice(from).entries()) {
    const text = saidIn(event);
    const files = event.type === "start" || event.type === "reply" || event.type === "decision" ? event.files : [];
    if (text !== undefined) messages.push({ at: from + n, text, files: files ?? [], ids: [] });
    if ("message" in event && event.message) messages.at(-1)?.ids.push(event.message);
  }
  return messages;
}
