import type { Lock } from "../../core/journal.js";

type Claim = { locks: readonly Lock[]; grant(): void; granted: boolean };

/** Locks within one process. Each is granted in the order asked, so no claim starves and none can deadlock. */
export class LockTable {
  /** For each name, the claims that hold it and then those that wait, with whether each shares it. */
  readonly #queues = new Map<string, Map<Claim, boolean>>();

  /** `granted` is a promise only if the caller has to wait. `release` also withdraws a claim that still waits. */
  claim(locks: readonly Lock[]): { granted: Promise<void> | undefined; release(): void } {
    const claim: Claim = { locks, grant() {}, granted: false };
    for (const { name, shared } of locks) {
      this.#queues.set(name, (this.#queues.get(name) ?? new Map<Claim, boolean>()).set(claim, shared));
    }
    this.#tryGrant(claim);
    const granted = claim.granted
      ? undefined
      : new Promise<void>((resolve) => Object.assign(claim, { grant: resolve }));
    return { granted, release: () => this.#release(claim) };
  }

  #tryGrant(claim: Claim): void {
    const isFree = ({ name, shared }: Lock) => {
      for (const [earlier, sharing] of this.#queues.get(name) ?? []) {
        if (earlier === claim) break;
        if (!shared || !sharing) return false;
      }
      return true;
    };
    if (claim.granted || !claim.locks.every(isFree)) return;
    claim.granted = true;
    claim.grant();
  }

  #release(claim: Claim): void {
    for (const { name } of claim.locks) {
      const queue = this.#queues.get(name);
      if (queue?.delete(claim) && queue.size === 0) this.#queues.delete(name);
    }
    for (const { name } of claim.locks) {
      for (const [next, shared] of this.#queues.get(name) ?? []) {
        this.#tryGrant(next);
        if (!shared) break;
      }
    }
  }
}
