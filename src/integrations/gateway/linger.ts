import type { SessionEngine } from "../../runtime/session/engine.js";

const IDLE_MILLISECONDS = 50;

/** Keeps a run for a moment after each call. Taking it again costs more than all the rest of a read. */
export class Linger {
  readonly #engine: SessionEngine;
  #current: { timer: NodeJS.Timeout; end(): void; released: Promise<unknown> } | undefined;
  #count = 0;

  constructor(engine: SessionEngine) {
    this.#engine = engine;
  }

  extend(): void {
    if (this.#current) return void this.#current.timer.refresh();
    let end = () => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    // A journal that fails here fails the next call too, which reports it.
    const released = this.#engine.work({ key: `linger-${++this.#count}` }, () => ended).catch(() => {});
    this.#current = { timer: setTimeout(() => this.stop(), IDLE_MILLISECONDS), end, released };
  }

  /** Settles once the run is no longer kept. */
  async stop(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    clearTimeout(current?.timer);
    current?.end();
    await current?.released;
  }
}
