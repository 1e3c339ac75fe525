import { Execution, never, type Stop } from "../execution/execution.js";
import { within } from "../writes/call.js";

/** The execution that a session's overlapping calls share. A call that has to wait goes back to its caller. */
export class SessionExecution extends Execution {
  readonly #waiters = new Map<string, () => void>();

  /** What `work` gives, or `undefined` as soon as the call with this key has to wait for a decision. */
  async unlessWaiting<T>(key: string, work: () => Promise<T>): Promise<T | undefined> {
    const waits = new Promise<undefined>((resolve) => this.#waiters.set(key, () => resolve(undefined)));
    try {
      return await Promise.race([work(), waits]);
    } finally {
      this.#waiters.delete(key);
    }
  }

  override pause(request: string): Promise<never> {
    const { call } = this.state.requests.get(request) ?? {};
    const own = this.#waiters.get(call ?? "");
    // A request from within a sub-agent or a plan goes back only when its other work has ended.
    const outer = own ? undefined : [...this.#waiters].find(([key]) => within(request, key))?.[1];
    if (outer) void this.idle().then(outer);
    own?.();
    return never();
  }

  /** The run as paused, if anything waits for a decision. */
  get paused(): Stop | undefined {
    const waiting = [...this.state.undecided.values()];
    const first = waiting.find(({ kind }) => kind === "uncertain") ?? waiting[0];
    return first && { status: "paused", reason: first.kind, pending: waiting.map(({ id }) => id) };
  }
}
