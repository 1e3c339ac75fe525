import { EventEmitter } from "node:events";
import { errorMessage } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";

export type JobOptions = { signal: AbortSignal; onEvent(event: RunEvent): void };

/** The runs that this server carries on, each beyond the request that asked for it. */
export class Jobs {
  readonly #heard = new EventEmitter().setMaxListeners(0);
  readonly #faults = new Map<string, string>();
  readonly #working = new Map<Promise<unknown>, AbortController>();

  /** Resolves once the work has been taken on, and rejects if it was refused. */
  start(id: string, work: (options: JobOptions) => Promise<unknown>): Promise<void> {
    return new Promise((taken, refused) => {
      const control = new AbortController();
      let begun = false;
      const onEvent = (event: RunEvent) => {
        if (!begun) this.#faults.delete(id);
        begun = true;
        taken();
        this.#heard.emit(`run ${id}`, event);
      };
      const job: Promise<unknown> = work({ signal: control.signal, onEvent })
        .then(
          () => taken(),
          (error) => (begun ? this.#faults.set(id, errorMessage(error)) : refused(error)),
        )
        .finally(() => this.#working.delete(job));
      this.#working.set(job, control);
    });
  }

  /** Why the run broke off after it was taken on. */
  faultOf(id: string): string | null {
    return this.#faults.get(id) ?? null;
  }

  listen(id: string, listener: (event: RunEvent) => void): () => void {
    this.#heard.on(`run ${id}`, listener);
    return () => this.#heard.off(`run ${id}`, listener);
  }

  /** Leaves every run so that it can be resumed. */
  async interrupt(): Promise<void> {
    for (const control of this.#working.values()) control.abort();
    await Promise.all(this.#working.keys());
  }
}
