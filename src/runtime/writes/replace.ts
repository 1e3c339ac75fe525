import { routineCalls } from "../gate/nested.js";
import type { Run } from "../run.js";
import { type Call, callSignature, succeeded, within } from "./call.js";
import { corrects, earlierTries } from "./failures.js";

/** An attempt that failed. `foresaw` says whether it was going to make a write anyway, which then replaces nothing. */
export type FailedAttempt = { key: string; foresaw(write: Call): boolean };

/**
 * Settles the failed writes of earlier attempts that a revised plan or a repaired program has done in another way.
 * Leaving a write out is no way of doing it: each needs a new write of its own, which ran afterwards and stands.
 * `missed` has the keys of writes that succeeded and yet did not do their job.
 */
export function settleReplaced(
  run: Run,
  last: Run,
  attempts: readonly FailedAttempt[],
  by: string,
  missed?: ReadonlySet<string>,
): void {
  // Runs of the first release recorded all of this in one entry.
  if (run.state.made.has(last.keyOf("settled"))) return;
  const { unsettled, writes } = run.state.calls;
  const mine = writes.filter((write) => within(write.key, run.key));
  const inner = new Set(mine.flatMap((write) => run.state.calls.within(write)));
  const later = mine.filter(
    (write) => succeeded(write) && !write.replaces && !inner.has(write) && !missed?.has(write.key),
  );
  for (const attempt of attempts) {
    const spare = later.filter((write) => !within(write.key, attempt.key));
    for (const failed of [...unsettled].reverse()) {
      if (!within(failed.key, attempt.key) || !unsettled.has(failed)) continue;
      const after = spare.filter((write) => write.started > failed.ended);
      const isNew = (write: Call) => !attempt.foresaw(write) && !isRestOfRoutine(run, failed, write);
      const replacement = after.find((write) => corrects(write, failed)) ?? after.find(isNew);
      if (!replacement) continue;
      spare.splice(spare.indexOf(replacement), 1);
      // A sub-agent's call fails together with the writes within it.
      const related = (one: Call) => within(one.key, failed.key) || within(failed.key, one.key);
      const equal = [...unsettled].filter((one) => within(one.key, attempt.key) && isEqual(one, failed));
      const tries = new Set(earlierTries(replacement, equal));
      last.settle(`replaced-${failed.number}`, by, (one) => related(one) || tries.has(one), replacement);
    }
  }
}

/** Whether `write` is what a routine was going to do anyway, besides the write at which it failed. */
function isRestOfRoutine({ state: { calls }, toolbox }: Run, failed: Call, write: Call): boolean {
  const routine = failed.nested ? failed : calls.around(failed.key);
  if (!routine || !routineCalls(toolbox.find(routine.tool), write.tool)) return false;
  const inner = calls.within(routine).filter((one) => calls.unsettled.has(one));
  return inner.length > 0 && inner.every(({ tool }) => tool !== write.tool);
}

const isEqual = (a: Call, b: Call) => callSignature(a) === callSignature(b);
