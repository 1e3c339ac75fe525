import { setTimeout as sleep } from "node:timers/promises";

const MAX_PAUSE_MS = 50;

/** Tries until `attempt` gives true, less often as the wait grows. Throws the signal's reason once it aborts. */
export async function pollUntil(attempt: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  for (let pause = 1; ; pause = Math.min(pause * 1.2, MAX_PAUSE_MS)) {
    signal.throwIfAborted();
    if (await attempt()) return;
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
}
