// The person who decides requests. They look at the world, so they settle truthfully and deny work that is not needed.
import { passesOn, purposeOf, tally, turnsIn, workOf } from "./log.mjs";
import { meaningOf } from "./tools.mjs";

/** Each edit gives arguments that no job has, so that the log shows which job a call was for. */
const EDITS = {
  pay: ({ to, amount }, large) => ({ to, amount: amount + (large ? 45 : 1) }),
  book: ({ room }) => ({ room: `2${room.slice(1)}` }),
};

export function person({ world, user, trouble, mentions }, { edits }) {
  const answers = [...(trouble.answers ?? [])];

  function settle(call, turn) {
    // The write whose result is missing may be of an earlier turn.
    const seen = call.needsResult ? turnsIn(world.log, user).flat() : turn;
    const made = seen.filter((entry) => entry.type === "call" && entry.landed && workOf(entry) === workOf(call));
    const unheard = made.filter(({ ref }) => !mentions(ref));
    const found = call.needsResult
      ? unheard.findLast(({ settled }) => settled)
      : unheard.find(({ settled }) => !settled);
    if (!found) return { verdict: "not-happened" };
    const gives = trouble.givesResults || call.needsResult;
    found.settled = gives ? "with result" : "without result";
    return {
      verdict: "happened",
      result: gives ? { ref: found.ref, price: found.ending === "dear" ? 900 : 80 } : undefined,
    };
  }

  function approveUndo({ args }, turn) {
    const booked = turn.filter(({ tool, landed, undone }) => tool === "book" && landed && !undone);
    if (booked.some((call) => call.args.room === args.room)) return { verdict: "approved" };
    const moved = booked.find((call) => purposeOf(call, turn) === workOf({ tool: "book", args }));
    return moved && edits ? { verdict: "approved", edit: moved.args } : { verdict: "denied" };
  }

  function approve(call, turn) {
    const row = tally(turn).get(purposeOf(call, turn));
    if (!passesOn(call.tool) && call.tool !== "look" && !(row?.standing.length < row?.wanted))
      return { verdict: "denied", needless: true };
    const answer = answers.shift();
    if (answer === "deny") return { verdict: "denied" };
    const isAsWanted = purposeOf(call, turn) === workOf(call);
    const edit =
      edits && isAsWanted && answer?.endsWith("edit") && EDITS[call.tool]?.(call.args, answer === "large edit");
    return { verdict: "approved", edit: edit || undefined };
  }

  return function decide(request) {
    const { kind, tool } = request;
    const turn = turnsIn(world.log, user).at(-1);
    const call = { tool, args: tool && meaningOf(tool, request.args), needsResult: request.needsResult };
    let decision;
    if (kind === "review") decision = { verdict: answers.shift() === "deny" ? "denied" : "approved" };
    else if (kind === "uncertain") decision = settle(call, turn);
    else decision = tool === "cancel" ? approveUndo(call, turn) : approve(call, turn);
    const edited = decision.edit && meaningOf(tool, decision.edit);
    const entry = { type: "decision", user, kind, ...call, shown: request.args, why: request.why, edited, ...decision };
    world.log.push(entry);
    return entry;
  };
}
