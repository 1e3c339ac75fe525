// A chat's past, kept between its requests.
import type { Agent } from "../../agent.js";
import { SurefootError } from "../../core/errors.js";
import type { JournalEvent } from "../../core/events.js";
import type { Pending } from "../../core/outcome.js";
import { RunCache } from "../../runtime/execution/run-cache.js";
import { journalOf } from "../../runtime/execution/runner.js";
import { Encoder } from "./chunks.js";
import { saidIn } from "./history.js";

export class Conversation {
  /** Has encoded every event so far, and so is ready for the next. */
  readonly encoder: Encoder;
  /** That of the person whose request is being served. */
  mayDecide: (request: Pending) => boolean = () => false;
  readonly #spoken: { at: number; words: string; message?: string }[] = [];
  #searched = 0;

  constructor(id: string, events: readonly JournalEvent[]) {
    this.encoder = new Encoder(id, (request) => this.mayDecide(request));
    for (const event of events) this.encoder.encode(event);
  }

  get events(): JournalEvent[] {
    return this.encoder.run.events;
  }

  /** The user's messages, with the place of each among the events. */
  get spoken(): readonly { at: number; words: string; message?: string }[] {
    for (const event of this.events.slice(this.#searched)) {
      const [at, words] = [this.#searched++, saidIn(event)];
      if (words !== undefined)
        this.#spoken.push({ at, words, message: "message" in event ? event.message : undefined });
    }
    return this.#spoken;
  }
}

export function cacheConversations(agent: Agent): RunCache<Conversation> {
  const journal = journalOf(agent);
  return new RunCache({
    read: async (id, skip) =>
      journal ? journal.read(id, skip) : ((await showRun(agent, id))?.events.slice(skip) ?? []),
    start: (id, events) => new Conversation(id, events),
    add: ({ encoder }, event) => void encoder.encode(event),
  });
}

export function showRun(agent: Agent, id: string) {
  return agent.show(id).catch((error) => {
    if (error instanceof SurefootError && error.code === "not-found") return undefined;
    throw error;
  });
}
