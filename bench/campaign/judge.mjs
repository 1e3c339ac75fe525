// Holds what the journal says of a run against the record of what really happened.
import { BUDGET, budgetOf, expected, kindOf, purchasesIn } from "./jobs.mjs";
import { checksumOf } from "./record.mjs";

const effectOf = ({ tool, args }) => `${tool} ${args.item}`;
const effectsIn = (lines) => lines.flatMap(({ effect }) => effect ?? []);

/** The faults of a run at rest: ended, paused, or left by a dead process. `shown` is what `show` gives. */
export function faultsOf(shown, linesOf) {
  const lines = linesOf(shown.id);
  const faults = [];
  const fault = (kind, detail) => faults.push({ run: shown.id, kind, detail });
  const effects = effectsIn(lines);
  const writes = (status) => shown.calls.filter((call) => call.status === status && call.args.item).map(effectOf);
  const [ok, uncertain] = [writes("ok"), writes("uncertain")];

  for (const [n, effect] of effects.entries()) {
    if (effects.indexOf(effect) < n) fault("repeated write", effect);
    if (!ok.includes(effect) && !uncertain.includes(effect)) fault("unreported write", effect);
  }
  for (const effect of ok) if (!effects.includes(effect)) fault("invented write", effect);
  for (const { from, count, checksum } of lines.filter(({ what }) => what === "append")) {
    if (checksumOf(shown.events.slice(from, from + count)) !== checksum) fault("lost step", `event ${from + 1}`);
  }
  if (kindOf(shown.id) === "spend" && isOverspent(budgetOf(shown.id), linesOf)) fault("limit passed", shown.summary);

  if (shown.status === "paused") {
    const doubted = shown.calls.filter(({ status }) => status === "uncertain").map(effectOf);
    const truthful = (pending) => pending.kind === "uncertain" && doubted.includes(effectOf(pending));
    if (shown.pending.length === 0 || !shown.pending.every(truthful)) fault("needless pause", shown.summary);
  } else if (hasEnded(shown)) {
    const { ending, effects: wanted, ordered } = expected(shown.id, linesOf());
    if ((shown.reason ?? shown.status) !== ending) fault("wrong ending", shown.summary);
    if (String(ordered ? effects : effects.toSorted()) !== String(wanted)) fault("wrong effects", String(effects));
  }
  return faults;
}

/** A frozen process loses its locks with its run, and the write that it had begun may still land. That one is let off. */
function isOverspent(budget, linesOf) {
  const isInTime = (line) => {
    const lines = linesOf(line.run);
    return lines.slice(0, lines.indexOf(line)).findLast(({ what }) => what === "own").pid === line.pid;
  };
  return purchasesIn(linesOf(), budget).filter(isInTime).length > BUDGET;
}

export function hasEnded({ status, reason }) {
  return status !== "paused" && reason !== "interrupted" && reason !== "running";
}

/** What a person who looked would say of an uncertain write. */
export function truthOf(pending, lines) {
  return effectsIn(lines).includes(effectOf(pending)) ? "happened" : "not-happened";
}

export function count(tally, key) {
  tally[key] = (tally[key] ?? 0) + 1;
}
