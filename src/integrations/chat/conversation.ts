// A chat's past, kept between its requests.
import type { Agent } from "../../agent.js";
import { SurefootError } from "../../core/errors.js";
import type { JournalEvent } from "../../core/events.js";
import type { Pending } from "../../core/outcome.js";
import { RunCache } from "../../runtime/execution/run-cache.js";
import { journalOf } from "../../runtime/execution/runner.js";
import { Encoder } from "./chunks.js";
import type { Statement } from "./ending.js";
import { listUserMessages, type UserMessage } from "./said.js";

export class Conversation {
  /** Has encoded every event so far, and so is ready for the next. */
  readonly encoder: Encoder;
  /** That of the user whose request is being served. */
  mayDecide: (request: Pending) => boolean = () => false;
  readonly #spoken: UserMessage[] = [];
  #searched = 0;

  constructor(id: string, events: readonly JournalEvent[], statement: Statement) {
    this.encoder = new Encoder(id, { mayApprove: (request) => this.mayDecide(request), statement });
    for (const event of events) this.encoder.encode(event);
  }

  get events(): JournalEvent[] {
    return this.encoder.run.events;
  }

  get spoken(): readonly UserMessage[] {
    listUserMessages(this.events, this.#searched, this.#spoken);
    this.#searched = this.events.length;
    return this.#spoken;
  }
}

export function cacheConversations(agent: Agent, statement: Statement): RunCache<Conversation> {
  const journal = journalOf(agent);
  return new RunCache({
    read: async (id, skip) =>
      journal ? journal.read(id, skip) : ((await showRun(agent, id))?.events.slice(skip) ?? []),
    start: (id, events) => new Conversation(id, events, statement),
    add: ({ encoder }, event) => void encoder.encode(event),
  });
}

export function showRun(agent: Agent, id: string) {
  return agent.show(id).catch((error) => {
    if (error instanceof SurefootError && error.code === "not-found") return undefined;
    throw error;
  });
}
