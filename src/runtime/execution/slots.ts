/** Bounds how much is in flight. A free slot costs no promise, which matters on every step; limiter packages make several. */
export class Slots {
  #free: number;
  #queue: (() => void)[] = [];
  #next = 0;

  constructor(size: number) {
    this.#free = size;
  }

  /** Gives a promise only if the caller has to wait. */
  take(): Promise<void> | undefined {
    return this.#free-- > 0 ? undefined : new Promise((resolve) => this.#queue.push(resolve));
  }

  give(): void {
    if (this.#free++ >= 0) return;
    this.#queue[this.#next++]?.();
    if (this.#free === 0) [this.#queue, this.#next] = [[], 0];
  }
}
