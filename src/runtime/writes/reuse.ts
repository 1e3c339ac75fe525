// Whether a write that has finished is the same piece of work as a later call, and so stands in for it.
import type { CallHead } from "../../core/events.js";
import { canonical } from "../../core/json.js";
import { showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { RunScope } from "../run-scope.js";
import type { Reuse } from "../scope.js";
import { type Call, callSignature, spellings, stands, within } from "./call.js";

/** With `doubt`, it cannot be told whether the call repeats `write` or is new work, so an approver has to say. */
export type EarlierWrite = { write: Call; doubt?: string };

export function findEarlierWrite(
  run: RunScope,
  tool: ReadyTool,
  head: CallHead,
  byModel = false,
): EarlierWrite | undefined {
  const { calls, round } = run.state;
  const { reuse, session, audited } = run.scoped;
  if (!head.write || head.undoes || (reuse.length === 0 && !calls.hasSettlements)) return undefined;
  const alike = calls.alike(head).filter(stands);
  // A model may take the lack of a result for a failure. Nothing tells a session's model of a settlement but this.
  // Another step of a plan has a job of its own, and a sub-agent that has finished has used the news itself.
  const isOwn = (key: string) => within(key, audited) && calls.around(key)?.status !== "ok";
  const isNews = ({ key, settled, standIns, missed }: Call) =>
    settled !== undefined && !standIns && !missed && isOwn(key) && (session || settled === round);
  const news = byModel ? alike.find(isNews) : undefined;
  if (news) return { write: news };
  if (tool.definition.idempotent) return undefined;

  for (const attempt of reuse) {
    const isTaken = (write: Call) => write.standIns?.some(({ key }) => within(key, attempt.here)) ?? false;
    const isEarlier = ({ key }: Call) => within(key, attempt.from) && !within(key, attempt.here);
    const earlier = alike.filter(
      (write) => write.round === round && [write, ...(write.standIns ?? [])].some(isEarlier),
    );
    const spare = earlier.filter((one) => !isTaken(one) && !calls.within(one).some(isTaken));
    // Of equal writes, one that did its job comes first, and then one that the same sub-agent or routine made.
    const maker = calls.around(head.key)?.tool;
    const rank = ({ key, missed }: Call) => (missed ? 2 : 0) + (calls.around(key)?.tool === maker ? 0 : 1);
    const [write] = spare.sort((a, b) => rank(a) - rank(b));
    if (!write || attempt.isOwed?.(head, write, earlier.filter(isTaken).length)) continue;
    // A model has seen the miss, and has chosen to try again.
    if (write.missed && byModel) continue;
    if (write.missed) return { write, doubt: "An equal write ran before, and its result was not as expected." };

    const since = writesSince(run, write, attempt, byModel);
    if (since.some((later) => reverses(later, write))) continue;
    // A model is told what came since, and repeats the call if it means it.
    const suspect = byModel ? undefined : since.find((later) => mayReverse(later, write));
    return { write, doubt: suspect && describeSuspect(suspect) };
  }
  return undefined;
}

export const describeSuspect = (later: Call) => `An equal write ran before, but ${showCall(later)} came after it.`;

/** The other writes that came after `write`, without those that the new attempt is going to go through again. */
function writesSince(run: RunScope, write: Call, { here }: Reuse, byModel: boolean): Call[] {
  const { willCall } = run.scoped;
  const own = spellings(write);
  const { calls } = run.state;
  const isCalled = (call?: Call): boolean => !!call && ((willCall?.(call) ?? true) || isCalled(calls.around(call.key)));
  const comesAgain = (later: Call) => !within(later.key, here) && !byModel && isCalled(later);
  return calls.writes.filter(
    (later) =>
      later.started > write.ended &&
      stands(later) &&
      !later.nested &&
      !later.replaces &&
      !comesAgain(later) &&
      !spellings(later).some((spelling) => own.includes(spelling)),
  );
}

/** Whether the contracts say that `later` took `write` back. */
export function reverses(later: Call, write: Call): boolean {
  if (write.undo && canonical(write.undo.args) === canonical(later.args) && write.undo.tool === later.tool) return true;
  return (write.changed ?? []).some(({ fact, held }) =>
    later.changed?.some((change) => change.fact === fact && change.held !== held),
  );
}

/** With no facts to go by, a write on the same thing may be the first one's opposite, as unlock is that of lock. */
export function mayReverse(later: Call, write: Call): boolean {
  if (write.changed) return false;
  if (later.tool === write.tool || callSignature({ ...later, tool: write.tool }) === callSignature(write)) return true;
  const values = new Set(Object.values(write.args).map(canonical));
  return Object.values(later.args).some((value) => values.has(canonical(value)));
}
