// What can be done to a run: start it, speak to it, decide what it waits for, resume it and cancel it.
import { SurefootError } from "../../core/errors.js";
import { JOURNAL_VERSION, type JournalEvent, type RunSettings } from "../../core/events.js";
import { isObject, type Json, type JsonObject, toJson } from "../../core/json.js";
import type { Outcome } from "../../core/outcome.js";
import { compileSchema, type SchemaInput } from "../../core/schema.js";
import { type Decided, decisionEntry, replyEntry } from "./decisions.js";
import { notFound, type ResumeOptions, Runs, type RunsOptions } from "./runs.js";
import type { RunState } from "./state.js";

export type RunOptions<Value = Json> = ResumeOptions & {
  /** If a run has this id already, it is resumed, or its outcome is given. */
  id?: string;
  /** Tools that must be called with success, and facts that must hold at the end. */
  require?: string[];
  /** The schema of the outcome's `value`. */
  output?: SchemaInput<Value>;
  /** Trusted values that tools, probes and expressions can read. Models see them too. */
  input?: Record<string, unknown>;
  /** Whether each write with no `approval` of its own waits for a person, as in the CLI. */
  askBeforeWrites?: boolean;
  /** Kept with the run, for whoever has to rebuild its strategy in another process. */
  recipe?: JsonObject;
};

/** `by` names who decided, for the journal. */
export type DecisionOptions = ResumeOptions & { by?: string };

export type Runner = {
  run<Value = Json>(goal: string, options?: RunOptions<Value>): Promise<Outcome<Value>>;
  resume(id: string, options?: ResumeOptions): Promise<Outcome>;
  /** Answers the question that the run waits for, or carries a finished run on with its facts kept. */
  reply(id: string, text: string, options?: DecisionOptions): Promise<Outcome>;
  /** `request` may be left out when only one waits. `args` edits a call, and `text` a plan or program under review. */
  approve(
    id: string,
    request?: string,
    options?: DecisionOptions & { args?: JsonObject; text?: string },
  ): Promise<Outcome>;
  deny(id: string, request?: string, options?: DecisionOptions & { reason?: string }): Promise<Outcome>;
  settle(
    id: string,
    request: string,
    verdict: "happened" | "not-happened",
    options?: DecisionOptions,
  ): Promise<Outcome>;
  cancel(id: string): Promise<Outcome>;
  show(id: string): Promise<Outcome & { events: JournalEvent[] }>;
};

const MAX_WORDS = 1_000_000;

export function runner(options: RunsOptions): Runner {
  const runs = new Runs(options);
  const existing = (id: string, state: RunState) => {
    if (state.length === 0) throw notFound(id);
    return state;
  };
  const decide = (id: string, request: string | undefined, decided: Decided, given: DecisionOptions = {}) =>
    runs.advance(id, (state) => decisionEntry(id, existing(id, state), request, { ...decided, by: given.by }), given);

  return {
    async run<Value>(goal: string, given: RunOptions<Value> = {}) {
      checkWords("goal", goal);
      const output = given.output && (await compileSchema(given.output));
      const start = {
        type: "start",
        version: JOURNAL_VERSION,
        goal,
        settings: toSettings(given, output?.json),
      } as const;
      const begin = (state: RunState) => (state.length === 0 ? start : undefined);
      return (await runs.advance(given.id ?? newId(), begin, { ...given, output })) as Outcome<Value>;
    },
    resume: (id, given = {}) => runs.advance(id, () => undefined, given),
    async reply(id, text, given = {}) {
      checkWords("reply", text);
      return runs.advance(id, (state) => replyEntry(id, existing(id, state), text, given.by), given);
    },
    approve: (id, request, given) =>
      decide(id, request, { verdict: "approved", args: given?.args, text: given?.text }, given),
    deny: (id, request, given) => decide(id, request, { verdict: "denied", text: given?.reason }, given),
    settle: (id, request, verdict, given) => decide(id, request, { verdict }, given),
    cancel: (id) => runs.cancel(id),
    show: (id) => runs.show(id),
  };
}

function toSettings(given: RunOptions<unknown>, output: JsonObject | undefined): RunSettings {
  const { require = [], askBeforeWrites = false, recipe } = given;
  const input = toJson(given.input ?? {});
  if (!isObject(input)) throw new SurefootError("usage", "A run's input must be an object of named values.");
  return { input, require: [...require], askBeforeWrites, output, recipe };
}

function checkWords(what: string, text: string): void {
  if (typeof text !== "string" || text.trim() === "")
    throw new SurefootError("usage", `The ${what} must be some text.`);
  if (text.length > MAX_WORDS) throw new SurefootError("usage", `The ${what} is over ${MAX_WORDS} characters long.`);
}

/** Short enough to type, and long enough not to clash among billions. */
export function newId(): string {
  const letters = "0123456789abcdefghjkmnpqrstvwxyz";
  return Array.from(crypto.getRandomValues(new Uint8Array(14)), (byte) => letters[byte % 32]).join("");
}
