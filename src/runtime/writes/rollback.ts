import { getNestedWork } from "../gate/nested.js";
import { awaitResult } from "../gate/uncertain.js";
import { Run } from "../run.js";
import { type Call, stands, within } from "./call.js";

/**
 * Takes back, through the gate and last first, each standing write of the scope `from` that has an undo.
 * A failed undo stops no other. Gives the undoing calls.
 */
export async function undo(run: Run, name: string, from: string = run.key): Promise<Call[]> {
  const { calls, round } = run.state;
  const undoing = run.scope(name);
  const delegated = calls.writes.filter(({ nested, tool }) => nested || getNestedWork(run.toolbox.find(tool)));

  /** A sub-agent's write is taken back with that agent's own tools. */
  function scopeFor(write: Call): Run {
    const outers = delegated.filter((outer) => outer !== write && within(write.key, outer.key));
    const toolbox = outers.reduce((at, { tool }) => getNestedWork(at.find(tool))?.toolbox?.() ?? at, run.toolbox);
    return toolbox === run.toolbox ? undoing : Run.in(undoing, { toolbox });
  }

  const lacksResult = (write: Call) => write.noResult && scopeFor(write).toolbox.find(write.tool)?.definition.undo;
  const hasUndo = (write: Call) => stands(write) && (write.undo || lacksResult(write));
  // A sub-agent's call with an undo of its own takes back all that the agent did.
  const isCovered = (write: Call) =>
    delegated.some((outer) => outer !== write && within(write.key, outer.key) && hasUndo(outer));
  const mine = (write: Call) => write.round === round && within(write.key, from) && hasUndo(write) && !isCovered(write);
  const order = await undoing.record("order", () =>
    calls.writes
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
