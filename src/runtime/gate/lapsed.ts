// An attempt that goes through lock and unlock again gets a stand-in for each, and the door stays open all along.
// If it does new work between the two, the first write is needed after all.
import type { CallHead } from "../../core/events.js";
import { canonical } from "../../core/json.js";
import { showCall } from "../../core/show.js";
import type { RunScope } from "../run-scope.js";
import { type Call, within, writtenArguments } from "../writes/call.js";
import type { EarlierWrite } from "../writes/reuse.js";
import { isUndo } from "../writes/reversal.js";

export type Redo = Pick<CallHead, "key" | "args" | "redoes"> & { write: Call; repeats?: EarlierWrite };

/** The writes to make again before the new write `next`. */
export function listRedos(run: RunScope, next: CallHead): Redo[] {
  const { calls } = run.state;
  return [...calls.lapsed].flatMap(([standIn, lapse]): Redo[] => {
    const [write, reverser] = [calls.get(standIn.reused ?? ""), calls.get(lapse.by)];
    if (!write || !reverser || !within(next.key, lapse.within) || isOnOtherThing(next, write)) return [];
    const doubt = `This ran before, but ${showCall(reverser)} has reversed it, and ${showCall(next)} is new. If this runs again, so does the write that reversed it.`;
    // A fact can also be used up, as a reservation is by shipping. Only an undo surely left nothing behind.
    const repeats = isUndo(reverser, write) ? undefined : { write, doubt };
    return [{ key: `${standIn.key}/again`, args: writtenArguments(write), redoes: standIn.key, write, repeats }];
  });
}

function isOnOtherThing(next: CallHead, write: Call): boolean {
  const shared = Object.keys(write.args).filter((name) => Object.hasOwn(next.args, name));
  return (
    shared.length > 0 &&
    shared.every((name) => canonical(write.args[name] ?? null) !== canonical(next.args[name] ?? null))
  );
}
