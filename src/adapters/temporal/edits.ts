// Only a worker has the tools that an edit must fit, and Temporal's history must not hold the edit. So the sender
// leaves it in the journal, as a run of its own with no head, and signals only that run's id.
import { SurefootError } from "../../core/errors.js";
import type { EventOf, JournalEvent } from "../../core/events.js";
import type { Journal } from "../../core/journal.js";
import { newId } from "../../runtime/execution/runner.js";
import { pollUntil } from "../polling.js";

/** How long a worker keeps a refusal for its sender, who may be gone. */
const REFUSAL_MS = 5000;

const PREFIX = "edit:";

/** Appends to a run that has no head, so it is neither listed nor pruned. */
export async function appendUnlisted(journal: Journal, id: string, events: JournalEvent[]): Promise<void> {
  const owner = await journal.own(id);
  try {
    await owner.append(events, { flush: true });
  } finally {
    await owner.release();
  }
}

export async function leaveEdit(journal: Journal, decision: EventOf<"decision">): Promise<string> {
  const edit = PREFIX + newId();
  await appendUnlisted(journal, edit, [decision]);
  return edit;
}

/** An edit that has been dealt with has neither a decision nor a refusal. */
export async function readEdit(journal: Journal, edit: string) {
  if (!edit.startsWith(PREFIX)) throw new SurefootError("usage", "It names no edit.");
  const [first, second] = await journal.read(edit);
  return {
    decision: first?.type === "decision" ? first : undefined,
    refusal: second?.type === "reply" ? second.text : undefined,
  };
}

export async function refuseEdit(journal: Journal, edit: string, why: string): Promise<void> {
  await appendUnlisted(journal, edit, [{ type: "reply", text: why, at: Date.now() }]);
  const wasRead = async () => (await journal.read(edit)).length === 0;
  await pollUntil(wasRead, AbortSignal.timeout(REFUSAL_MS)).catch(() => {});
}

/** If the other side has it in hand, that side removes it. */
export async function removeEdit(journal: Journal, edit: string): Promise<void> {
  await journal.remove(edit).catch((error) => (error.code === "busy" ? undefined : Promise.reject(error)));
}
