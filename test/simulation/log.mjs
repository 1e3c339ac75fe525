// Readings of the world's log, for the judge and for a person or model who looks at the world.
//
// The log has these entries, each with the `user` whose run it belongs to:
//   said      { jobs }                                  the person wrote a message
//   call      { tool, args, landed, ending, ref, … }    a call reached a tool
//   decision  { kind, tool, args, verdict, edited }     the person decided a request
//   retry                                               the person had a failed run tried again
//   outcome   { outcome }                               a turn ended
//   error     { error }                                 Surefoot threw

export const READS = ["look", "spent", "order", "check"];

/** Whether a tool only passes work on, to a sub-agent, a routine or a plan. */
export const passesOn = (tool) => /^(clerk|routine\d+|run_plan|run_program)$/.test(tool);

/** Names a piece of work. What a note is about may differ from try to try. */
export function workOf({ tool, args }) {
  const named = Object.entries(args ?? {}).filter(([name]) => name !== "about");
  return `${tool}(${named
    .sort()
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(", ")})`;
}

export const isWrite = ({ type, tool }) => type === "call" && !READS.includes(tool);

/** A user's entries, split at each of their messages. */
export function turnsIn(log, user) {
  const turns = [];
  for (const entry of log.filter((one) => one.user === user)) {
    if (entry.type === "said") turns.push([]);
    turns.at(-1).push(entry);
  }
  return turns;
}

/** The work that a call was made for, which is not its own if a person edited it. */
export function purposeOf(call, turn) {
  const edit = turn.find(({ edited, tool }) => edited && workOf({ tool, args: edited }) === workOf(call));
  return workOf(edit ?? call);
}

/** For each piece of work in a turn: how often it is wanted, the calls made for it, and those that did it and stand. */
export function tally(turn) {
  const rows = new Map();
  const rowOf = (work, tool) =>
    rows.get(work) ?? rows.set(work, { work, tool, wanted: 0, calls: [], standing: [] }).get(work);
  for (const job of turn[0].jobs) if (job.tool !== "look") rowOf(workOf(job), job.tool).wanted += 1;
  for (const call of turn.filter((entry) => isWrite(entry) && entry.tool !== "cancel")) {
    const row = rowOf(purposeOf(call, turn), call.tool);
    row.calls.push(call);
    // A booking that was too dear has not done its job, unless the person said so without looking at its price.
    if (call.landed && !call.undone && (call.ending !== "dear" || call.settled === "without result"))
      row.standing.push(call);
  }
  return rows;
}

/** The jobs of a turn that have not been done. Of equal jobs, those whose numbers are `finished` are the first to count. */
export function remaining(turn, finished = []) {
  const left = new Map([...tally(turn)].map(([work, { standing }]) => [work, standing.length]));
  left.set("look()", turn.filter(({ tool, ending }) => tool === "look" && ending === "ok").length);
  const jobs = turn[0].jobs.toSorted((a, b) => finished.includes(b.number) - finished.includes(a.number));
  const rest = jobs.filter((job) => left.set(workOf(job), left.get(workOf(job)) - 1).get(workOf(job)) < 0);
  return rest.sort((a, b) => a.number - b.number);
}
