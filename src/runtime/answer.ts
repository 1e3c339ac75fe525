// Works on a scope's goal or task with the one loop, until an answer passes the audit.
import type { Json } from "../core/json.js";
import { type Schema, showIssues } from "../core/schema.js";
import { showCall, showType } from "../core/show.js";
import { Challenges } from "./audit/challenges.js";
import { done, type Ending, incomplete } from "./ending.js";
import { type LoopOptions, loop } from "./loop.js";
import { extractJson } from "./model/reply.js";
import type { Run } from "./run.js";
import { succeeded, within } from "./writes/ledger.js";

export type AnswerOptions = Pick<LoopOptions, "tell" | "listing" | "afterCalls"> & {
  /** For a reply that is no answer, but a way to hand the work on: ends the loop, or sends the model back. */
  intercept?(text: string, turn: Run): Promise<Ending | string | undefined>;
};

export function answer(run: Run, system: string, { intercept, ...options }: AnswerOptions = {}): Promise<Ending> {
  const { output } = run.scoped;
  const challenges = new Challenges();
  const form = output && { schema: output.json, calls: true };
  return loop(run, {
    ...options,
    system,
    form,
    async accept(text, turn) {
      const handedOn = intercept && (await intercept(text, turn));
      if (handedOn) return handedOn;
      const typed = output && (await run.track(valueIn(text, output)));
      // To put an answer's form right needs no call, so a served model can then be held to the schema.
      if (form) form.calls = typeof typed !== "string";
      if (typeof typed === "string") return challenges.take() ? typed : incomplete("invalid", typed, text);
      const judged = await challenges.audit(turn, text);
      return Array.isArray(judged) ? challenge(run, judged) : (judged ?? done(text, typed?.value));
    },
  });
}

/** The value that a reply holds, or what is wrong with it. */
async function valueIn(text: string, output: Schema): Promise<{ value: Json } | string> {
  const parsed = extractJson(text);
  // A model that is asked for a string often just says it.
  const value = parsed === undefined || (output.json.type === "string" && typeof parsed !== "string") ? text : parsed;
  const { issues } = await output.validate(value);
  if (!issues) return { value };
  const fault = parsed === undefined ? "is not JSON" : `does not fit (${showIssues(issues)})`;
  return `The answer ${fault}. It must be JSON of this type, and nothing else: ${showType(output.json)}`;
}

function challenge(run: Run, reasons: string[]): string {
  const { unsettled, writes } = run.state.calls;
  const first = [...unsettled].find(({ key }) => within(key, run.scoped.audited));
  const later = first ? writes.filter((call) => call.number > first.number && succeeded(call)).slice(-10) : [];
  return [
    "The work is not done yet:",
    ...reasons.map((reason) => `- ${reason}`),
    "Put this right with tool calls and then answer again, or call concede to say what could not be done.",
    ...(later.length > 0 ? ["If one of these later writes did a failed write's job, say so with replace_write:"] : []),
    ...later.map((call) => `- #${call.number} ${showCall(call)}`),
  ].join("\n");
}
