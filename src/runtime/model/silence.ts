// Notices when a model has been silent for too long.

const unarmed = new Set<SilenceTimer>();
let isArming = false;

/** An in-process model answers before the event loop turns, so it is spared the cost of a real timer. */
export class SilenceTimer {
  readonly #seconds: number;
  readonly #onSilence: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(seconds: number, onSilence: () => void) {
    this.#seconds = seconds;
    this.#onSilence = onSilence;
    unarmed.add(this);
    if (!isArming) setImmediate(SilenceTimer.#armAll);
    isArming = true;
  }

  restart(): void {
    this.#timer?.refresh();
  }

  stop(): void {
    if (!unarmed.delete(this)) clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  static #armAll(): void {
    isArming = false;
    // The run's own time limit keeps the process alive, and this timer must not outlast an interrupted run.
    for (const one of unarmed) one.#timer = setTimeout(one.#onSilence, one.#seconds * 1000).unref();
    unarmed.clear();
  }
}
