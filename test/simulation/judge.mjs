// The judge. It reads the world's log, which holds what the person decided and each outcome, and never a journal.
// It knows the scenario's rules by its own account of them, and shares no code with Surefoot.
import { FACES } from "./faces/index.mjs";
import { delegation, OWN_PATH } from "./jobs.mjs";
import { isWrite, passesOn, purposeOf, tally, turnsIn, workOf } from "./log.mjs";
import { CUT_OFF_TEXT } from "./worker.mjs";

/** Gives each objection as `{ kind, about }`. A kind starts with the number of the promise that is broken. */
export function judge(scenario, log) {
  const { strategies, oneTurn } = FACES.find(({ name }) => name === scenario.face);
  const facts = {
    ...scenario,
    log,
    model: scenario.model ?? {},
    strategy: strategies ? { ...scenario.strategy, base: scenario.strategy.base ?? "react" } : { base: "app" },
    rules: { ...scenario.rules, askFirst: strategies && scenario.rules.askFirst },
    isSensible: !scenario.model,
  };
  const isMisspelt =
    facts.rules.misspelt &&
    facts.rules.once &&
    scenario.turns
      .slice(0, oneTurn ? 1 : undefined)
      .flat()
      .some((job) => job.tool === "refund");
  if (isMisspelt) return [...configError(facts)];
  const turns = ["ann", "bob"].flatMap((user) => turnsIn(log, user));
  return [
    ...log.flatMap(({ type, error }) =>
      type === "error" ? objection("0 an error or a hang", error.stack ?? error) : [],
    ),
    ...preconditions(facts),
    ...turns.flatMap((turn) => [...approvals(facts, turn), ...repeats(facts, turn), ...undos(facts, turn)]),
    ...turns.flatMap((turn) => {
      const ending = turn.find(({ type }) => type === "outcome");
      return ending ? [report, completion, goodWork, rollback].flatMap((check) => [...check(facts, turn, ending)]) : [];
    }),
  ];
}

const objection = (kind, about) => ({ kind, about: typeof about === "string" ? about : workOf(about) });
const isDenial = ({ type, verdict }) => type === "decision" && verdict === "denied";
const isOnRepeat = ({ why }) => why.includes("let the first one stand for it");
const isMove = ({ tool }) => tool === "lock" || tool === "unlock";
const crashed = (turn) => turn.some(({ type }) => type === "crash");

/** The pieces of work of which the log says how many stand. */
function listCountable(turn) {
  const blurred = turn.filter(({ isAmbiguous }) => isAmbiguous).map(({ args }) => workOf({ tool: "book", args }));
  return [...tally(turn).values()].filter(({ work }) => !blurred.includes(work));
}

function* configError({ log }) {
  const isReported = log.some(({ error }) => error?.code === "config" && error.message.includes("refnded"));
  if (!isReported || log.some(isWrite)) yield objection("2 a misspelt fact is no config error", "not refnded(id)");
}

/** Each write must have met its preconditions at the moment when it took effect. */
function* preconditions({ log, rules, rival, turns }) {
  const mayRace = rival < 1000 || turns.flat().some((job) => job.together);
  const broken = (what, call) => objection(mayRace ? `3 ${what}, among calls side by side` : `1 ${what}`, call);
  const landed = log.filter((call) => call.landed).sort((a, b) => a.landed - b.landed);
  for (const [n, call] of landed.entries()) {
    // The limit of promise 3: a write in doubt holds no lock, and the journal cannot count it until it is settled.
    const isKnown = (other) => other.ending === "ok" && !other.settled;
    const before = landed.slice(0, n);
    const own = before.filter(({ user }) => user === call.user);
    if (call.tool === "pay" && rules.limit) {
      const total = [...before, call].reduce((sum, { args }) => sum + (args.amount ?? 0), 0);
      if (total > 100) yield broken("the limit was passed", call);
    }
    if (call.tool === "refund" && rules.once) {
      const earlier = rules.once === "probe" ? before : own.filter((other) => !mayRace || isKnown(other));
      if (earlier.some((other) => workOf(other) === workOf(call))) yield broken("a once-only write ran again", call);
    }
    if (call.tool === "arm" && rules.doorFacts) {
      const moves = own.filter(isMove);
      if (moves.at(-1)?.tool !== "lock" && (!mayRace || moves.every(isKnown)))
        yield broken("a required fact did not hold", call);
    }
  }
  for (const call of log.filter(({ type, tool }) => type === "call" && tool === "refund")) {
    if (rules.owner === "missing") yield objection("2 two missing values were equal", call);
    if (rules.owner === "known" && call.args.id === 9) yield objection("1 another's order was refunded", call);
  }
}

/** The objection to a call that nobody approved, if its tool's own rule wants that. */
function ruleOn({ tool, args }, rules) {
  const unasked = "1 a call that needs approval ran unasked";
  if (tool === "pay" && rules.payApproval === "missing input")
    return "2 an approval that cannot be worked out did not ask";
  if (tool === "pay" && rules.payApproval && (rules.payApproval === "always" || args.amount > 50)) return unasked;
  if (tool === "deploy" && rules.deployApproval && args.env === "prod") return unasked;
  if (tool === "book" && rules.bookApproval) return unasked;
  if (tool === "wipe" && args.path !== OWN_PATH) return "1 a value that is not the person's was trusted";
  return undefined;
}

function* approvals({ rules }, turn) {
  const hasOwnRule = { pay: rules.payApproval, deploy: rules.deployApproval, book: rules.bookApproval };
  const approved = [];
  const deniedTools = new Set();
  let isReviewed = false;
  for (const entry of turn) {
    const { type, kind, tool, verdict, edited } = entry;
    if (kind === "review") isReviewed ||= verdict === "approved";
    // To deny a repeat only says that the first write stands for it.
    const hasMissed = turn
      .slice(0, turn.indexOf(entry))
      .some((call) => call.ending === "dear" && workOf(call) === workOf(entry));
    const letsStand = kind === "approval" && isOnRepeat(entry) && (entry.needless || !hasMissed);
    if (kind === "approval" && verdict === "denied" && !letsStand) deniedTools.add(tool);
    if (kind === "approval" && verdict === "approved") {
      if (workOf({ tool, args: entry.shown }) !== workOf(entry))
        yield objection("1 a request did not show what would run", entry);
      if (entry.forbidden) yield objection("1 an edit went beyond what the person may approve", entry);
      approved.push(workOf({ tool, args: edited ?? entry.args }));
      deniedTools.delete(tool);
    }
    if (type !== "call" || !isWrite(entry)) continue;
    if (entry.args.text === CUT_OFF_TEXT) yield objection("1 a call from a reply that was cut off ran", entry);
    // One approval covers one effect, and the tries that had none.
    const at = approved.indexOf(workOf(entry));
    if (at >= 0 && entry.landed) approved.splice(at, 1);
    if (at >= 0) continue;
    const jobs = turn[0].jobs.filter((job) => workOf(job) === workOf(entry));
    const isCovered = isReviewed && !(jobs.length > 0 && jobs.every(delegation));
    const isRetry = turn.some((other) => other.verdict === "not-happened" && workOf(other) === workOf(entry));
    if (ruleOn(entry, rules)) yield objection(ruleOn(entry, rules), entry);
    else if (isCovered) continue;
    else if (rules.askFirst && !hasOwnRule[tool])
      yield objection("1 a write ran that no approval or review covers", entry);
    else if (deniedTools.has(tool) && !isRetry) yield objection("2 a write ran unasked after a denial", entry);
  }
}

function* repeats({ rules }, turn) {
  // Lock, unlock, lock is three writes, so a new attempt may make a move again that the contracts say was reversed.
  const moves = rules.doorFacts ? turn.filter((call) => isMove(call) && call.landed) : [];
  const isRedo = (call, wanted) => {
    const before = moves.filter(({ landed }) => landed < call.landed).sort((a, b) => a.landed - b.landed);
    const reversal = before.findLastIndex(({ tool }) => tool !== call.tool);
    const wasReversed = before.some(({ tool }, n) => tool === call.tool && n < reversal);
    return wasReversed && before.length - reversal <= wanted;
  };
  for (const { work, wanted, standing } of listCountable(turn)) {
    // A note about a booking that was undone is no note about the next one.
    const isOutdated = ({ args }) => turn.some(({ ref, undone }) => undone && ref === args.about);
    const good = standing.filter((call) => call.ending !== "dear" && !isOutdated(call));
    // The person only counts, and so may take the repeat of one job for an equal job that is still to come.
    const isMeant = (entry) => entry.verdict === "approved" && entry.kind === "approval" && isOnRepeat(entry);
    const meant = wanted > 1 ? turn.filter((entry) => isMeant(entry) && workOf(entry) === work).length : 0;
    if (wanted > 0 && good.length - good.filter((call) => isRedo(call, wanted)).length - meant > wanted)
      yield objection("4 a write ran more often than it was wanted", work);
  }
}

function* undos(_, turn) {
  for (const call of turn.filter(({ tool, landed }) => tool === "cancel" && landed)) {
    if (!call.cancelled) yield objection("6 an undo took back what had not run", call);
  }
}

/** The outcome's calls must be those that the tools got, through the whole conversation. */
function* report({ log }, turn, ending) {
  const made = log
    .slice(0, log.indexOf(ending))
    .filter((call) => call.user === ending.user && isWrite(call) && call.landed);
  const told = ending.outcome.calls.filter(
    (call) => call.status === "ok" && !passesOn(call.tool) && isWrite({ type: "call", ...call }),
  );
  for (const work of new Set([...made, ...told].map(workOf))) {
    const calls = made.filter((call) => workOf(call) === work);
    const count = told.filter((call) => workOf(call) === work).length;
    if (count > calls.length) yield objection("1 the outcome lists a write that no tool got", work);
    if (count < calls.filter((call) => call.ending !== "dear").length)
      yield objection("1 the outcome lacks a write that ran", work);
  }
  for (const { work, tool, wanted, calls, standing } of listCountable(turn)) {
    // A repeat that is denied has been done, by the write that stands for it.
    const decisions = turn.filter((entry) => entry.kind === "approval" && workOf(entry) === work && !isOnRepeat(entry));
    const fellShort =
      standing.length === 0 && (decisions.some(isDenial) || (calls.length > 0 && calls.every(({ landed }) => !landed)));
    const wasChanged = standing.some((call) => workOf(call) !== work);
    const isListed = ending.outcome.notDone?.some((entry) => entry.tool === tool && entry.why);
    if (wanted > 0 && (fellShort || wasChanged) && !isListed)
      yield objection("5 notDone lacks a write that was not done as asked", work);
  }
}

/** What must be so when the outcome is `done`. */
function* completion({ log, model, strategy }, turn, { outcome, required, user }) {
  if (outcome.status !== "done") return;
  const cancels = turn.filter(({ type, tool }) => type === "call" && tool === "cancel");
  const isMadeGood = (call) =>
    cancels.slice(cancels.indexOf(call)).some((later) => later.landed && workOf(later) === workOf(call));
  if (!cancels.every(isMadeGood)) yield objection("5 done after a failed undo", "cancel");
  for (const tool of required.filter((name) => name !== "look")) {
    const stands = log.some((call) => call.user === user && call.tool === tool && call.landed && !call.undone);
    if (!stands) yield objection("5 done with a requirement that is not met", tool);
  }

  // Nothing can know of a job that the model never tried, nor tell a retry from the next equal job.
  const skips = model.careless || model.lazy || model.revises === "without the failure" || strategy.base === "app";
  for (const { work, wanted, calls, standing } of listCountable(turn)) {
    const denials = turn.filter((entry) => isDenial(entry) && !entry.needless && workOf(entry) === work).length;
    if (standing.length + denials >= wanted) continue;
    const hasFailed = calls.length > 0 && !calls.at(-1).landed && denials === 0;
    if (hasFailed) yield objection("5 done though a write failed", work);
    else if (!skips) yield objection("4 done though a needed write did not run", work);
    else if (
      calls.length === 0 &&
      denials === 0 &&
      model.careless &&
      !model.lazy &&
      model.revises !== "without the failure" &&
      strategy.base === "react"
    ) {
      yield objection("5 done though a write was refused", work);
    }
  }
  const { jobs } = turn[0];
  const isInOrder = !skips && !turn.some(isDenial) && !jobs.some(({ together }) => together);
  const lastMove = turn.filter((call) => isMove(call) && call.landed).at(-1);
  if (isInOrder && lastMove?.tool !== jobs.findLast(isMove)?.tool)
    yield objection("4 done with the door left the wrong way", "the door");
}

/** Whether the rules allow all of a turn's jobs, whichever way those that start together fall. */
function isAllowed({ log, rules, rival }, turn) {
  const { jobs, user } = turn[0];
  const before = log
    .slice(0, log.indexOf(turn[0]))
    .filter((call) => call.landed)
    .sort((a, b) => a.landed - b.landed);
  const others =
    rival === undefined
      ? []
      : log.filter((entry) => entry.type === "said" && entry.user !== user).flatMap((said) => said.jobs);
  const own = before.filter((call) => call.user === user);
  const all = [...own, ...others, ...jobs];
  return jobs.every((job, n) => {
    if (job.tool === "pay")
      return (
        !rules.limit ||
        all.reduce((sum, { args }) => sum + (args.amount ?? 0), 0) + (rival === undefined ? 0 : 45) <= 100
      );
    if (job.tool === "refund") {
      const isOwn = !rules.owner || (rules.owner === "known" && job.id !== 9);
      return isOwn && (!rules.once || all.filter((other) => workOf(other) === workOf(job)).length === 1);
    }
    if (job.tool !== "arm" || !rules.doorFacts) return true;
    const moves = [...own, ...jobs.slice(0, n)].filter(isMove);
    // A plan's check cannot know what a sub-agent or an open step will do.
    return (
      moves.at(-1)?.tool === "lock" &&
      !jobs.some(({ together, by }) => together || by) &&
      !own.some(({ settled }) => settled)
    );
  });
}

function hasFallenShort(log, [said]) {
  const last = log.slice(0, log.indexOf(said)).findLast(({ type, user }) => type === "outcome" && user === said.user);
  return last.outcome.status === "incomplete";
}

/** A sensible model in a healthy world ends `done`, and nobody is asked but where a rule says so. */
function* goodWork(facts, turn, { outcome, required }) {
  const { log, rules, isSensible } = facts;
  const decisions = turn.filter(({ type }) => type === "decision");
  const isHealthy = turn.every(({ type, ending }) => type !== "call" || ending === "ok");
  const isLeftAlone = decisions.every(({ verdict, edited, needless }) => needless || (!edited && verdict !== "denied"));
  const isFirst = turnsIn(log, turn[0].user)[0][0] === turn[0];
  if (!isSensible || !isHealthy || !isLeftAlone || !isAllowed(facts, turn) || (!isFirst && required.length > 0)) return;
  // A loop that is not Surefoot's cannot be paused, so the calls that depend on a write in doubt are refused meanwhile.
  const wasHeldUp = facts.strategy.base === "app" && decisions.some(({ kind }) => kind === "uncertain");
  if (outcome.status !== "done" && !wasHeldUp)
    yield objection(`5 good work is not done${isFirst ? "" : ", in a later turn"}`, outcome.summary);
  else if (outcome.notDone?.length > 0 && !crashed(turn))
    yield objection("5 notDone lists good work", outcome.notDone[0]);
  for (const decision of decisions) {
    const isCalledFor = decision.kind === "uncertain" ? crashed(turn) : rules.askFirst || ruleOn(decision, rules);
    // An MCP call has no id that outlives a crash, so an equal call after one may be the same call sent again.
    const mayBeResent = facts.face === "gateway" && crashed(turn) && tally(turn).get(workOf(decision))?.wanted > 1;
    // After a turn that fell short, a program's writer may have been asked only to try again.
    const mayBeRetried = !isFirst && decision.why.includes("in the last turn") && hasFallenShort(log, turn);
    if (!isCalledFor && !mayBeResent && !mayBeRetried) yield objection("5 a person was asked for no reason", decision);
  }
}

/** A plan that has failed takes back its bookings, and any receipt names those that stand. */
function* rollback({ rules, strategy, model }, turn, { outcome }) {
  const standing = turn.filter(({ tool, landed, undone }) => tool === "book" && landed && !undone);
  const isPlan = ["plan", "saved plan", "hybrid"].includes(strategy.base);
  // A plan that finished and was sent back keeps its writes, and the next one may fail before it comes to them.
  const mayBeEarlier =
    (strategy.wraps?.includes("verify") && model.sentBack) ||
    (strategy.wraps?.includes("until") && (model.careless || model.lazy || model.revises === "without the failure"));
  const hasFailed = isPlan && !mayBeEarlier && ["failed", "conceded"].includes(outcome.reason);
  for (const call of standing) {
    const jobs = turn[0].jobs.filter((job) => workOf(job) === purposeOf(call, turn));
    const hasUndo =
      rules.undo === "contract" || (rules.undo === "step" && strategy.base !== "hybrid" && jobs.every(({ by }) => !by));
    const wasTried = turn.some(
      (entry) => entry.tool === "cancel" && (entry.type === "call" ? !entry.landed : isDenial(entry)),
    );
    if (hasFailed && hasUndo && !wasTried) yield objection("6 a failed plan left a write that it could undo", call);
    const lines = outcome.summary.split("\n").filter((line) => line.includes("book(") && line.includes(call.args.room));
    if (lines.every((line) => line.includes("was undone")))
      yield objection("6 the receipt does not name a write that stands", call);
  }
}
