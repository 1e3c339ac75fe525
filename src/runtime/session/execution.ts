import { Execution, never, type Stop } from "../execution/execution.js";
import { within } from "../writes/call.js";

/** The execution that a session's overlapping calls share. A call that has to wait goes back to its caller. */
export class SessionExecution extends Execution {
  /** Several can wait for one key: a call that is made again, and other work that finds it in doubt. */
  readonly #waiters = new Set<{ key: string; wake(): void }>();

  /** What `work` gives, or `undefined` as soon as the call with this key has to wait for a decision. */
  async unlessWaiting<T>(key: string, work: () => Promise<T>): Promise<T | undefined> {
    const waiter = { key, wake() {} };
    const waits = new Promise<undefined>((resolve) => {
      waiter.wake = () => resolve(undefined);
    });
    this.#waiters.add(waiter);
    try {
      return await Promise.race([work(), waits]);
    } finally {
      this.#waiters.delete(waiter);
    }
  }

  override pause(request: string): Promise<never> {
    const { call } = this.state.requests.get(request) ?? {};
    for (const { key, wake } of this.#waiters) {
      if (key === call) wake();
      // A request from within a sub-agent or a plan goes back only when its other work has ended.
      else if (within(request, key)) void this.idle().then(wake);
    }
    return never();
  }

  /** The run as paused, if anything waits for a decision. */
  get paused(): Stop | undefined {
    const waiting = [...this.state.undecided.values()];
    const first = waiting.find(({ kind }) => kind === "uncertain") ?? waiting[0];
    return first && { status: "paused", reason: first.kind, pending: waiting.map(({ id }) => id) };
  }
}
