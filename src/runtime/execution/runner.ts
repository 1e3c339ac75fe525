// What can be done to a run: start it, speak to it, decide what it waits for, resume it and cancel it.

import { type FileInput, toAttachments } from "../../core/attachments.js";
import { SurefootError } from "../../core/errors.js";
import { type Entry, JOURNAL_VERSION, type JournalEvent, type RunSettings } from "../../core/events.js";
import type { Journal } from "../../core/journal.js";
import { isObject, type Json, type JsonObject, toJson } from "../../core/json.js";
import { checkOptionNames } from "../../core/options.js";
import type { Outcome, Pending, RunId } from "../../core/outcome.js";
import { compileSchema, type SchemaInput } from "../../core/schema.js";
import { isFinished, listPending } from "../audit/outcome.js";
import { type Decided, decisionEntry, replyEntry } from "./decisions.js";
import { isExpired } from "./expiry.js";
import { retryEntry } from "./retry.js";
import { notFound, type ResumeOptions, Runs, type RunsOptions, type WithOutput } from "./runs.js";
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
  /** Whether each write with no `approval` of its own waits for approval, as in the CLI. */
  askBeforeWrites?: boolean;
  /** Kept with the run, for whoever has to rebuild its strategy in another process. */
  recipe?: JsonObject;
  /** Images and other files for the model to see. */
  files?: readonly FileInput[];
  /** The id of the chat message that holds these words. */
  message?: string;
};

/** `by` names who decided, for the journal. */
export type DecisionOptions = ResumeOptions & WithOutput & { by?: string };

export type ApproveOptions = DecisionOptions & {
  /** Edits a call. */
  args?: JsonObject;
  /** Edits a plan or program under review. */
  text?: string;
  /** Whether this approver may approve the request as it would be after the edit. */
  authorize?: (request: Pending) => boolean;
};

export type Runner = {
  run<Value = Json>(goal: string, options?: RunOptions<Value>): Promise<Outcome<Value>>;
  resume<Value = Json>(
    id: RunId<Value>,
    options?: ResumeOptions & WithOutput & Pick<RunOptions, "message">,
  ): Promise<Outcome<Value>>;
  /** Answers the question that the run waits for, or continues a finished run with its facts kept. */
  reply<Value = Json>(
    id: RunId<Value>,
    text: string,
    options?: DecisionOptions & Pick<RunOptions, "files" | "message">,
  ): Promise<Outcome<Value>>;
  /** `request` may be left out when only one waits. */
  approve<Value = Json>(id: RunId<Value>, request?: string, options?: ApproveOptions): Promise<Outcome<Value>>;
  deny<Value = Json>(
    id: RunId<Value>,
    request?: string,
    options?: DecisionOptions & { reason?: string },
  ): Promise<Outcome<Value>>;
  /** `result` is what a write that happened would have given. */
  settle<Value = Json>(
    id: RunId<Value>,
    request: string,
    verdict: "happened" | "not-happened",
    options?: DecisionOptions & { result?: unknown },
  ): Promise<Outcome<Value>>;
  /** Carries on a plan or program that failed, with no model. Writes that stand are kept. */
  retry<Value = Json>(id: RunId<Value>, options?: ResumeOptions & WithOutput): Promise<Outcome<Value>>;
  cancel<Value = Json>(id: RunId<Value>): Promise<Outcome<Value>>;
  show<Value = Json>(id: RunId<Value>): Promise<Outcome<Value> & { events: JournalEvent[] }>;
};

const JOURNAL = Symbol.for("surefoot.journal");

/** The journal of a runner that `runner()` made, or of a copy of one. */
export function journalOf(made: Runner): Journal | undefined {
  return Reflect.get(made, JOURNAL);
}

const MAX_WORDS = 1_000_000;

const RESUME_KEYS = ["signal", "drain", "onEvent", "output"];
const RUN_KEYS = ["id", "require", "input", "askBeforeWrites", "recipe", "files", "message"];

export function runner(options: RunsOptions): Runner {
  const runs = new Runs(options);
  const existing = (id: string, state: RunState) => {
    if (state.length === 0) throw notFound(id);
    return state;
  };
  const check = (verb: string, given: object, keys: string[]) =>
    checkOptionNames(`${verb} has no option`, given, [...keys, ...RESUME_KEYS]);
  const decide = (id: string, request: string | undefined, decided: Decided, given: DecisionOptions) =>
    runs.advance(id, (state) => decisionEntry(id, existing(id, state), request, { ...decided, by: given.by }), given);

  // The journal holds JSON. Only the caller knows the type of a run's value, from the schema that it gave.
  const verbs: UntypedRunner = {
    async run(goal, given = {}) {
      check("run", given, RUN_KEYS);
      checkWords("goal", goal);
      const schema = given.output && (await compileSchema(given.output));
      const settings = toSettings(given, schema?.json);
      const [files, message] = [toAttachments(given.files), given.message];
      const start = { type: "start", version: JOURNAL_VERSION, goal, settings, files, message } as const;
      return runs.advance(given.id ?? newId(), (state) => (state.length === 0 ? start : undefined), {
        ...given,
        schema,
      });
    },
    async resume(id, given = {}) {
      check("resume", given, ["message"]);
      const { message } = given;
      const resent = (state: RunState): Entry | undefined =>
        message === undefined || isFinished(existing(id, state))
          ? undefined
          : { type: "record", key: `resent-${state.length}`, value: null, message };
      return runs.advance(id, resent, given);
    },
    async reply(id, text, given = {}) {
      check("reply", given, ["by", "files", "message"]);
      checkWords("reply", text);
      const said = { text, files: toAttachments(given.files), message: given.message };
      const reply = (state: RunState) => replyEntry(id, existing(id, state), said, given.by);
      // A run that waited in vain first hears of the denial, and then of the reply.
      let overdue = false;
      const replyUnlessOverdue = (state: RunState) => {
        overdue = listPending(state).some(isExpired);
        return overdue ? undefined : reply(state);
      };
      const outcome = await runs.advance(id, replyUnlessOverdue, given);
      return overdue ? runs.advance(id, reply, given) : outcome;
    },
    async approve(id, request, given = {}) {
      check("approve", given, ["by", "args", "text", "authorize"]);
      return decide(id, request, { verdict: "approved", args: given.args, text: given.text }, given);
    },
    async deny(id, request, given = {}) {
      check("deny", given, ["by", "reason"]);
      return decide(id, request, { verdict: "denied", text: given.reason }, given);
    },
    async settle(id, request, verdict, given = {}) {
      check("settle", given, ["by", "result"]);
      return decide(id, request, { verdict, result: given.result }, given);
    },
    async retry(id, given = {}) {
      check("retry", given, []);
      return runs.advance(id, (state) => retryEntry(id, existing(id, state)), given);
    },
    cancel: (id) => runs.cancel(id),
    show: (id) => runs.show(id),
  };
  return Object.assign(verbs as Runner, { [JOURNAL]: options.journal });
}

export type UntypedRunner = {
  [Verb in keyof Runner]: (...args: Parameters<Runner[Verb]>) => Promise<Outcome<unknown>>;
};

export function toInput(given: Record<string, unknown> = {}): JsonObject {
  const input = toJson(given ?? {});
  if (!isObject(input)) throw new SurefootError("usage", "A run's input must be an object of named values.");
  return input;
}

function toSettings(given: RunOptions<unknown>, output: JsonObject | undefined): RunSettings {
  const { require = [], askBeforeWrites = false, recipe } = given;
  return { input: toInput(given.input), require: [...require], askBeforeWrites, output, recipe };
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
