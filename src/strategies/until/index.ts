import { errorMessage, SurefootError } from "../../core/errors.js";
import type { Json, JsonObject } from "../../core/json.js";
import { checkOptionNames } from "../../core/options.js";
import type { Outcome } from "../../core/outcome.js";
import { clip } from "../../core/show.js";
import { incomplete } from "../../runtime/ending.js";
import { extractJson, textOfReply } from "../../runtime/model/reply.js";
import type { Run, Strategy } from "../../runtime/run.js";
import { type Call, within } from "../../runtime/writes/ledger.js";

/** The work that a check is shown. */
export type Work = {
  answer: string | null;
  value: Json;
  calls: Outcome["calls"];
  input: JsonObject;
  /** Aborts at the time limit, and when the run is interrupted. */
  signal: AbortSignal;
};

/** A shell command, where exit 0 passes. Or a function, where only `true` passes, and text or an error says why not. */
export type UntilCheck = string | ((work: Work) => boolean | string | PromiseLike<boolean | string>);

export type UntilOptions = {
  /** The time limit of one check, 600 by default. */
  seconds?: number;
  /** The command's folder. */
  cwd?: string;
};

const LONGEST_FEEDBACK = 3000;
const MAX_SECONDS = 2_000_000;

/** Lets a command or a function have the last word on finished work. A pass also settles the writes that failed. */
export function until(attempt: Strategy, check: UntilCheck, options: UntilOptions = {}): Strategy {
  checkOptionNames("until has no option", options, ["seconds", "cwd"]);
  const { seconds = 600, cwd } = options;
  if (typeof check !== "function" && !(typeof check === "string" && check.trim())) {
    throw new SurefootError("usage", "until needs a command or a function to check the work with.");
  }
  if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
    throw new SurefootError("usage", `until's seconds must be above 0 and at most ${MAX_SECONDS}, not ${seconds}.`);
  }
  return async (run) => {
    const { calls, asks } = run.state;
    const isAudited = (call: Call) => within(call.key, run.scoped.audited);
    let last: { seen: string; reasons: string[] } | undefined;

    /** A check can be slow, so it is not run again on work that has not changed. */
    async function look(answer: string | null, value: Json): Promise<string[]> {
      const made = calls.all.filter((call) => !call.aside && within(call.key, run.key));
      const seen = JSON.stringify([made.length, typeof check === "function" && [answer, value]]);
      if (last?.seen === seen) return last.reasons;
      const shown = made.map(({ tool, args, status }) => ({ tool, args, status }));
      const work = structuredClone({ answer, value, calls: shown, input: run.input });
      last = { seen, reasons: await judge(run, check, work, { seconds, cwd }) };
      if (last.reasons.length === 0) run.settle(`settled-${run.execution.serial()}`, "a passing check", isAudited);
      return last.reasons;
    }

    /** Failed writes would end the work at its own audit, before a `verify` inside had seen it. */
    async function settleFirst(): Promise<string[]> {
      if (![...calls.unsettled].some(isAudited)) return [];
      const draft = textOfReply([...asks.values()].at(-1)?.parts ?? []);
      await look(draft, (run.scoped.output && extractJson(draft)) ?? null);
      return [];
    }

    const ending = await attempt(run.scope("work", { check: settleFirst }));
    if (ending.status !== "done" && !ending.failedAudit) return ending;
    const draft = ending.status === "done" ? ending.answer : (ending.draft ?? null);
    const reasons = await run.record("check", () => look(draft, ending.value ?? null));
    run.note("verdict", { type: "verdict", by: "until", passed: reasons.length === 0, reasons });
    if (reasons.length === 0) return ending;
    return incomplete("unverified", [...(ending.status === "done" ? [] : [ending.why]), ...reasons].join("\n"), draft);
  };
}

/** The reasons against the work, of which a pass has none. */
async function judge(
  run: Run,
  check: UntilCheck,
  work: Omit<Work, "signal">,
  { seconds, cwd }: UntilOptions & { seconds: number },
): Promise<string[]> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), seconds * 1000);
  const signal = AbortSignal.any([late.signal, run.execution.signal]);
  const against = (how: string, output = "") => {
    const said = output && `\n${clip(output, LONGEST_FEEDBACK, "\n[…]\n").toWellFormed()}`;
    return [`The check ${late.signal.aborted ? `did not end within ${seconds} s` : how}${said ? `:${said}` : "."}`];
  };
  try {
    if (typeof check === "string") {
      const { runCommand } = await import("./command.js");
      const { failure, output } = await runCommand(check, cwd, signal);
      return failure ? against(failure, output) : [];
    }
    const aborted = new Promise<false>((resolve) => signal.addEventListener("abort", () => resolve(false)));
    const verdict = await Promise.race([check({ ...work, signal }), aborted]);
    if (verdict === true) return [];
    return against(
      "failed",
      verdict === false || typeof verdict === "string" ? verdict || "" : "It must return true to pass.",
    );
  } catch (error) {
    return against("failed", errorMessage(error));
  } finally {
    clearTimeout(timer);
  }
}
