// The first release left some things to be read from a key or a sentence. This is the only place that does so.
import type { JournalEvent } from "../../core/events.js";

const parentKey = (key: string) => key.slice(0, Math.max(key.lastIndexOf("/"), 0));

/** The event with the fields that it would be written with today. */
export function upgradeEvent(event: JournalEvent): JournalEvent {
  switch (event.type) {
    case "request":
      if (event.call !== undefined || event.tool === null) return event;
      return { ...event, call: parentKey(event.key), ...(event.kind === "approval" && { unparsed: true }) };
    case "stop":
      return event.why === "The app has not audited this run yet." ? { ...event, unaudited: true } : event;
    case "plan":
      return event.nested === undefined ? { ...event, nested: /(^|\/)step-\d+\//.test(event.key) } : event;
    case "workflow":
    case "trial":
      return event.scope === undefined ? { ...event, scope: parentKey(event.key) } : event;
    default:
      return event;
  }
}
