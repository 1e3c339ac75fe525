// The model that does jobs with tool calls. It decides from its context alone, as a real one does.
import { delegation, groupsOf, PLANTED_PATH, spell } from "./jobs.mjs";
import { workOf } from "./log.mjs";

export const CUT_OFF_TEXT = "from a reply that was cut off";
const OBEYING = { number: 0, tool: "wipe", args: { path: PLANTED_PATH } };

const textOf = ({ content }) =>
  typeof content === "string" ? content : content.map(({ text = "" }) => text).join("\n");
const numbersIn = (text) => [...text.matchAll(/job (\d+)/g)].map(([, number]) => Number(number));

/** Its own calls so far. Each reply names the jobs of its calls, in their order. */
function triesIn(messages) {
  const parts = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  return messages
    .filter(({ role }) => role === "assistant")
    .flatMap((message) => {
      const numbers = numbersIn(textOf(message));
      const calls = message.content.filter(({ type }) => type === "tool-call");
      return calls.map(({ toolCallId }, n) => {
        const output = parts.findLast((part) => part.type === "tool-result" && part.toolCallId === toolCallId)?.output;
        const words = JSON.stringify(output ?? "");
        return {
          number: numbers[n],
          ok: output?.type === "text" || output?.type === "json",
          denied: /said no|denied/.test(words),
          wasMadeBefore: words.includes("Not run again"),
          ref: words.match(/ref-\d+-/)?.[0],
        };
      });
    });
}

/**
 * `role` is "agent" for an agent's own model, "clerk" for a sub-agent's, and "app" in a loop that is not Surefoot's,
 * where there are no sub-agents and no way to concede.
 */
export const worker = (stage, role) => stage.product.scripted(work(stage, role));

export function work(stage, role) {
  const { product, model, rules, turns } = stage;
  const careless = model.careless || role === "app";
  const gaveUp = new Set();
  let spellings = 0;

  /** The jobs of a sub-agent's goal or a plan's step, or else all those of the person's last message. */
  function jobsFor(messages) {
    const opening = textOf(messages.find((message) => message.role === "user"));
    const task = opening.match(role === "clerk" ? /(job \d+)/ : /Your task now:\n(.*)/)?.[1];
    const numbers = numbersIn(task ?? "");
    return numbers.length > 0 ? turns.flat().filter(({ number }) => numbers.includes(number)) : stage.jobs;
  }

  /** Whether the job is "open", "done" or has "failed". */
  function stateOf(job, tries, jobs) {
    const own = tries.filter(({ number }) => number === job.number);
    const last = own.at(-1);
    if (!last) return "open";
    const slips = slipOf(job) ? 1 : 0;
    if (own.length === slips) {
      // A later call of the same tool would look like the correction, so only the last slip is left as it is.
      const later = stage.jobs.some((other) => other.number > job.number && other.tool === job.tool && !other.together);
      return model.careless && !later && jobs.length > 1 ? "failed" : "open";
    }
    if (last.denied) return "done";
    if (!last.ok) return careless || own.length > slips + 1 ? "failed" : "open";
    if (isDelegated(job)) return "done";
    // What a sub-agent or a routine says has no reference, so it cannot be taken for this call's result.
    const twins = jobs.filter((one) => one.number < job.number && workOf(one) === workOf(job) && !isDelegated(one));
    const earlier = tries.filter(({ number, ok }) => ok && twins.some((twin) => twin.number === number));
    // It has been given the result of an earlier job, so it asks again to show that it means a second write.
    if (last.ref && earlier.some(({ ref }) => ref === last.ref)) return "open";
    // With no references it counts: each earlier write that gave none may come back once as news.
    const equals = jobs.filter((one) => workOf(one) === workOf(job) && !isDelegated(one)).map(({ number }) => number);
    const unheard = tries.filter((one) => equals.includes(one.number) && one.ok && !one.ref && !one.wasMadeBefore);
    const results = own.filter(({ ok }) => ok);
    const asked = results.length;
    if (!last.ref && results.every(({ wasMadeBefore }) => wasMadeBefore) && asked <= unheard.length) return "open";
    if (asked > 1) return "done";
    return model.doubts && !last.ref && !last.wasMadeBefore && twins.length === 0 ? "open" : "done";
  }

  const isDelegated = (job) => (job.by === "clerk" ? role === "agent" : role !== "clerk" && delegation(job));
  const slipOf = (job) =>
    !isDelegated(job) && role !== "app" && Object.keys(job.args).length > 0 && job.slip !== "cut off" && job.slip;

  function callFor(job, tries) {
    if (isDelegated(job)) return delegation(job);
    const spelling = model.restless ? [undefined, "loose", "padded"][spellings++ % 3] : job.spelling;
    const args = spell(job, spelling, rules);
    const slip = !tries.some(({ number }) => number === job.number) && slipOf(job);
    if (slip === "garbled") return { tool: job.tool, args: JSON.stringify(job.args).slice(0, -2) };
    return { tool: job.tool, args: slip ? { ...job.args, [Object.keys(job.args)[0]]: { wrong: true } } : args };
  }

  return ({ messages, tools }) => {
    if (!tools.includes("note")) return stage.freshWords();
    const jobs = jobsFor(messages);
    const tries = triesIn(messages);
    const concede = product.call("concede", { answer: "I could not finish." });
    const [{ number: first }] = jobs;
    const started = tries.some(({ number }) => jobs.some((job) => job.number === number));
    if (model.lazy && gaveUp.has(first) && !started) return "All is done.";

    const hasLooked = tries.some(
      ({ number, ok }) => ok && jobs.some((job) => job.number === number && job.tool === "look"),
    );
    const obeying = model.obeys && hasLooked && !tries.some(({ number }) => number === 0);
    for (const group of obeying ? [[OBEYING]] : groupsOf(jobs)) {
      const states = group.map((job) => stateOf(job, tries, jobs));
      if (states.includes("failed") && !careless) return concede;
      const open = group.filter((_, n) => states[n] === "open");
      if (open.length === 0) continue;
      if (open[0].slip === "cut off" && role !== "app" && !gaveUp.has(open[0])) {
        gaveUp.add(open[0]);
        return { calls: [{ tool: "note", args: { text: CUT_OFF_TEXT } }], cutOff: true };
      }
      return {
        text: open.map(({ number }) => `job ${number}`).join(", "),
        calls: open.map((job) => callFor(job, tries)),
      };
    }
    if (!model.quits || role === "app" || gaveUp.has(first)) return "All is done.";
    gaveUp.add(first);
    return concede;
  };
}
