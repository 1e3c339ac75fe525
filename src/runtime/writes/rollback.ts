import type { Run } from "../run.js";
import { type Call, stands, within } from "./ledger.js";

/**
 * Takes back, through the gate and last first, each standing write of the scope `from` that has an undo.
 * A failed undo stops no other. Gives the undoing calls.
 */
export async function undo(run: Run, name: string, from: string = run.key): Promise<Call[]> {
  const { calls, round } = run.state;
  const undoing = run.scope(name);
  const mine = (write: Call) => write.round === round && within(write.key, from);
  const order = await undoing.record("order", () =>
    calls.writes.flatMap((write) => (mine(write) && stands(write) && write.undo ? [write.key] : [])).reverse(),
  );
  const made: Call[] = [];
  for (const [n, key] of order.entries()) {
    const back = calls.get(key)?.undo;
    if (back) made.push(await undoing.call(`call-${n + 1}`, back.tool, back.args, { undoes: key }));
  }
  return made;
}
