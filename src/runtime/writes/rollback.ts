import { addTo } from "../../core/maps.js";
import { awaitResult } from "../gate/uncertain.js";
import type { Run } from "../run.js";
import { type Call, callSignature, stands, succeeded, within, writtenArguments } from "./call.js";
import { listDelegations, withOwnTools } from "./own-scope.js";

/**
 * Takes back, through the gate and last first, each standing write of the scope `from` that has an undo.
 * A failed undo stops no other. Gives the undoing calls.
 */
export async function undo(run: Run, name: string, from: string = run.key): Promise<Call[]> {
  const { calls, round } = run.state;
  const undoing = run.scope(name);
  const delegated = listDelegations(run);
  const scopeFor = (write: Call) => withOwnTools(undoing, write, delegated);

  const lacksResult = (write: Call) => write.noResult && scopeFor(write).toolbox.find(write.tool)?.definition.undo;
  const hasUndo = (write: Call) => stands(write) && (write.undo || lacksResult(write));
  // A sub-agent's call with an undo of its own takes back all that the agent did.
  const isCovered = (write: Call) =>
    delegated.some((outer) => outer !== write && within(write.key, outer.key) && hasUndo(outer));
  // A write of an earlier attempt is this one's too, once it has stood in for one of its calls.
  const isWithin = (write: Call) => [write, ...(write.standIns ?? [])].some(({ key }) => within(key, from));
  const mine = (write: Call) => write.round === round && isWithin(write) && hasUndo(write) && !isCovered(write);
  const order = await undoing.record("order", () =>
    withoutTakenBack(calls.writes)
      .filter(mine)
      .sort((a, b) => b.started - a.started)
      .map(({ key }) => key),
  );
  const made: Call[] = [];
  for (const [n, key] of order.entries()) {
    const write = calls.get(key) as Call;
    const scope = scopeFor(write);
    if (!write.undo) await awaitResult(scope, write, "Its undo needs that result.");
    if (!write.undo) continue;
    const { tool, args, doubt } = write.undo;
    made.push(await scope.call(`call-${n + 1}`, tool, args, { undoes: key, demand: doubt }));
  }
  return made;
}

/** Leaves out each write whose undo the work has since made itself, for good. It must not be made a second time. */
function withoutTakenBack(writes: readonly Call[]): Call[] {
  const left = new Set(writes);
  const byUndo = new Map<string, Call[]>();
  for (const write of writes.filter(stands)) {
    if (write.undo) {
      const signature = callSignature(write.undo);
      addTo(byUndo, signature, write);
    } else if (byUndo.size > 0 && succeeded(write)) {
      const same = [callSignature(write), callSignature({ tool: write.tool, args: writtenArguments(write) })];
      const taken = same.map((signature) => byUndo.get(signature)).find((found) => found?.length);
      left.delete(taken?.pop() as Call);
    }
  }
  return [...left];
}
