// Only a worker has the tools that an edit must fit, and Temporal's history must not hold the edit. So the sender
// leaves it in the journal, as a run of its own with no head, and signals only that run's id. The worker answers there.
import { SurefootError } from "../../core/errors.js";
import type { JournalEvent } from "../../core/events.js";
import type { Journal } from "../../core/journal.js";
import type { JsonObject } from "../../core/json.js";
import type { Pending } from "../../core/outcome.js";
import { journalOf, newId, type Runner } from "../../runtime/execution/runner.js";
import { pollUntil } from "../polling.js";

/** The request as it would be after the edit, or why the edit is refused. Neither, if it has been approved already. */
export type Answer = { edited?: Pending; refusal?: string };

const PREFIX = "edit:";
/** How long a worker keeps its answer for the sender, who may be gone. */
const ANSWER_MS = 10_000;

/** Appends to a run that has no head, so it is neither listed nor pruned. */
export async function appendUnlisted(journal: Journal, id: string, events: JournalEvent[]): Promise<void> {
  const owner = await journal.own(id);
  try {
    await owner.append(events, { flush: true });
  } finally {
    await owner.release();
  }
}

const record = (journal: Journal, edit: string, key: string, value: object) =>
  appendUnlisted(journal, edit, [{ type: "record", key, value: value as JsonObject, at: Date.now() }]);

export async function leaveEdit(journal: Journal, args: JsonObject): Promise<string> {
  const edit = PREFIX + newId();
  await record(journal, edit, "args", args);
  return edit;
}

/** An edit that has been removed has neither. */
export async function readEdit(journal: Journal, edit: string): Promise<{ args?: JsonObject; answer?: Answer }> {
  const events = edit.startsWith(PREFIX) ? await journal.read(edit) : [];
  return Object.fromEntries(events.flatMap((event) => (event.type === "record" ? [[event.key, event.value]] : [])));
}

/** If the other side has it in hand, that side removes it. */
export async function removeEdit(journal: Journal, edit: string): Promise<void> {
  await journal.remove(edit).catch((error) => (error.code === "busy" ? undefined : Promise.reject(error)));
}

/** A worker's part. It records no decision. */
export async function answerEdit(agent: Runner, id: string, request: string, edit: string): Promise<void> {
  const journal = journalOf(agent);
  if (!journal) throw new SurefootError("config", "To check an edit, a worker needs an agent that agent() made.");
  const { args } = await readEdit(journal, edit);
  if (!args) return;
  const answer: Answer = {};
  // It is asked once the edit has passed every other check.
  const authorize = (edited: Pending) => {
    answer.edited = edited;
    return false;
  };
  // To repeat an approval that came meanwhile resumes the run, which is not this function's job.
  const resumed = new AbortController();
  const options = { args, authorize, drain: resumed.signal, onEvent: () => resumed.abort() };
  await agent.approve(id, request, options).catch((error) => {
    if (!isRefusal(error)) throw error;
    if (!answer.edited) answer.refusal = error.message;
  });
  await record(journal, edit, "answer", answer);
  const wasRead = async () => (await journal.read(edit)).length === 0;
  await pollUntil(wasRead, AbortSignal.timeout(ANSWER_MS)).catch(() => removeEdit(journal, edit));
}

export function isRefusal(error: unknown): error is SurefootError {
  return error instanceof SurefootError && (error.code === "usage" || error.code === "not-found");
}
