import { EventEmitter } from "node:events";
import { errorMessage } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";

export type JobOptions = { signal: AbortSignal; onEvent(event: RunEvent): void };

type Draft = Extract<RunEvent, { type: "draft" }>;

/** `drafts` holds the words so far of each reply that is being written, for a listener that comes late. */
type Job = { id: string; control: AbortController; drafts: Map<string, Draft> };

/** The runs that this server executes, each beyond the request that asked for it. */
export class Jobs {
  readonly #heard = new EventEmitter().setMaxListeners(0);
  readonly #faults = new Map<string, string>();
  readonly #working = new Map<Promise<unknown>, Job>();

  /** Resolves once the work has been taken on, and rejects if it was refused. */
  start(id: string, work: (options: JobOptions) => Promise<unknown>): Promise<void> {
    return new Promise((taken, refused) => {
      const control = new AbortController();
      const drafts: Job["drafts"] = new Map();
      let begun = false;
      const onEvent = (event: RunEvent) => {
        if (!begun) this.#faults.delete(id);
        begun = true;
        taken();
        collectDraft(drafts, event);
        this.#heard.emit(`run ${id}`, event);
      };
      const job: Promise<unknown> = work({ signal: control.signal, onEvent })
        .then(
          () => taken(),
          (error) => (begun ? this.#faults.set(id, errorMessage(error)) : refused(error)),
        )
        .finally(() => this.#working.delete(job));
      this.#working.set(job, { id, control, drafts });
    });
  }

  /** `fault` says why the run broke off after it was taken on. */
  status(id: string): { fault: string | null; queued: boolean } {
    return { fault: this.#faults.get(id) ?? null, queued: this.#jobsOf(id).length > 0 };
  }

  listen(id: string, listener: (event: RunEvent) => void): () => void {
    for (const { drafts } of this.#jobsOf(id)) for (const draft of drafts.values()) listener(draft);
    this.#heard.on(`run ${id}`, listener);
    return () => this.#heard.off(`run ${id}`, listener);
  }

  /** Leaves every run so that it can be resumed. */
  async interrupt(): Promise<void> {
    for (const { control } of this.#working.values()) control.abort();
    await Promise.all(this.#working.keys());
  }

  #jobsOf(id: string): Job[] {
    return [...this.#working.values()].filter((job) => job.id === id);
  }
}

/** A collected draft is marked `restart`, so that it replaces whatever the listener had heard before. */
function collectDraft(drafts: Job["drafts"], event: RunEvent): void {
  if (event.type === "ask") drafts.delete(event.key);
  if (event.type !== "draft") return;
  const before = event.restart ? "" : (drafts.get(event.key)?.text ?? "");
  drafts.set(event.key, { ...event, text: before + event.text, restart: true });
}
