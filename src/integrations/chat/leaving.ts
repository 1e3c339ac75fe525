// Stops a turn when its client stops or leaves.
import type { RunEvent } from "../../core/events.js";
import type { ResumeOptions } from "../../runtime/execution/runs.js";

/** Model calls and reads are aborted. Writes in flight end first, since cutting one short would leave it uncertain. */
export function stopWhen(gone: AbortSignal, onEvent: (event: RunEvent) => void): ResumeOptions {
  const writesInFlight = new Set<string>();
  const aborter = new AbortController();
  const abortIfSafe = () => gone.aborted && writesInFlight.size === 0 && aborter.abort();
  gone.addEventListener("abort", abortIfSafe);
  return {
    drain: gone,
    signal: aborter.signal,
    onEvent(event) {
      if (event.type === "intent" && event.write && !event.nested) writesInFlight.add(event.key);
      if (event.type === "result" && writesInFlight.delete(event.key)) abortIfSafe();
      onEvent(event);
    },
  };
}
