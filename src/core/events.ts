// What a journal holds. These are stored formats: a change that old journals cannot be read under needs a new
// JOURNAL_VERSION and a migration.
import type { Attachment } from "./attachments.js";
import type { Json, JsonObject } from "./json.js";
import type { ReplyPart } from "./model.js";
import type { Pending, Reason, Shortfall, Status } from "./outcome.js";
import type { Media } from "./tool.js";

export const JOURNAL_VERSION = 1;

/** What a run keeps for its whole life, whichever process carries it on. */
export type RunSettings = {
  input: JsonObject;
  /** Tools that must have been called, and facts that must hold at the end. */
  require: string[];
  /** Whether a write with no `approval` of its own waits for a user. */
  askBeforeWrites: boolean;
  /** The JSON Schema of the run's `value`. */
  output?: JsonObject;
  /** How the CLI rebuilds the run's strategy. The runtime does not read it. */
  recipe?: JsonObject;
};

/** The run begins, the user speaks again, or the run stops. After some stops it carries on. */
type Lifecycle =
  | { type: "start"; version: number; goal: string; settings: RunSettings; files?: Attachment[]; message?: string }
  /** `message` is the id that a chat's client gave it, by which it is known when it is sent again. */
  | { type: "reply"; text: string; files?: Attachment[]; message?: string }
  | {
      type: "stop";
      status: Status;
      reason: Reason | null;
      why?: string;
      answer?: string;
      draft?: string;
      value?: Json;
      /** The ids of the requests that it waits for. */
      pending?: string[];
      /** A session gave up its run between two calls, and nothing was reported. */
      unaudited?: true;
    };

/** What a model saw and said. A context is exactly these events, and the results of the calls that they hold. */
type ModelTraffic =
  /** Opens the context, or starts it afresh. `window` is in tokens. */
  | {
      type: "page";
      page: string;
      system: string;
      text: string;
      tools: string[];
      window: number;
      /** The bytes that one result may take. */
      resultBytes?: number;
      /** The keys of the calls that the text repeats from the context before. */
      carried?: string[];
    }
  /** `files` are the user's, by their places among all that the run was given. */
  | { type: "tell"; key: string; page: string; text: string; files?: number[] }
  /** The nth call in `parts` has the key `KEY/call-n`. */
  | {
      type: "ask";
      key: string;
      page: string;
      model: string;
      parts: ReplyPart[];
      /** Input and output tokens. */
      tokens: [number, number];
      /** How many of the input tokens were read from the provider's cache, and how many were written to it. */
      cached?: [number, number];
      /** How many of the output tokens were reasoning. */
      reasoning?: number;
      /** In US dollars. Without it the cost is not known. */
      cost?: number;
      ms: number;
      /** The reply is not whole. Its calls are left out of `parts`. */
      cutOff?: true;
      /** The provider refused to reply, and this is its reason. */
      refusal?: string;
      /** The calls, counted from 1, whose arguments could not be read, with the text that is at fault. */
      garbled?: Record<string, string>;
    };

/** What the gate knows of a call before it runs. */
export type CallHead = {
  key: string;
  tool: string;
  /** As the tool gets them: after defaults, coercion and transforms. The first release kept them as written. */
  args: JsonObject;
  /** As they were written or edited, where that differs. */
  written?: JsonObject;
  write?: true;
  /** Its work is a sub-agent's or a routine's, whose own calls have keys within this one. */
  nested?: true;
  /** For a write: the key of the model's reply that holds it, or whether a plan or program does. */
  reply?: string;
  scripted?: true;
  /** For a plan's step outside a loop: the call as the plan spells it, whatever its values come to. */
  site?: string;
  /** The key of the stand-in whose write this call makes after all. */
  redoes?: string;
  /** Calls that are not the agent's own work: a probe's read, or a built-in tool. */
  aside?: "probe" | "builtin";
  /** The key of the write that this call takes back. */
  undoes?: string;
  /** What the strategy asked for, where a user changed the arguments. */
  asked?: JsonObject;
};

/** A call as the gate let it through, and how it ended. A call that never ran has no intent, so it carries its head. */
type Calling =
  | ({ type: "intent" } & CallHead)
  | {
      type: "result";
      key: string;
      status: "ok" | "error" | "refused";
      head?: Omit<CallHead, "key">;
      value?: Json;
      /** Why it failed or was refused. */
      error?: string;
      media?: Media[];
      adds?: string[];
      deletes?: string[];
      /** A user said no. */
      denied?: true;
      /** The tool returned, but its result missed the contract's `expect`. */
      missed?: true;
      /** The arguments that broke the schema. */
      invalid?: string[];
      /** The key of the finished write whose result stands in for this call. */
      reused?: string;
      /** The write `by` has reversed that one. It is expected to stand in later in the attempt `within`. */
      lapsed?: { by: string; within: string };
      /** What a model reads in place of the value. */
      shown?: string;
      /** A user said that the write happened, perhaps with no result, or that it did not. */
      settled?: true;
      noResult?: true;
      notHappened?: true;
    }
  /** The call that would take back the write `call`. */
  | { type: "undoable"; key: string; call: string; tool: string; args: JsonObject; doubt?: string }
  /** Failed writes that no longer block the audit, and what settled them. */
  | { type: "settled"; key: string; calls: string[]; by: string; replacement?: string };

export type Verdict = "approved" | "denied" | "answered" | "happened" | "not-happened";

type RequestDetails = Pick<CallHead, "written" | "write"> & {
  /** The key of the call that it is about. */
  call?: string;
  /** Its `args` are as written, since the first release raised it. */
  unparsed?: true;
  /** The key of an equal write, which stands in for the call if this is denied. */
  repeats?: string;
  /** Why an uncertain write gave no result. */
  error?: string;
  /** The write is known to have happened, and this asks for its result. */
  needsResult?: true;
};

type Waiting =
  | ({ type: "request"; key: string } & Pending & RequestDetails)
  /** `text` is an answer, a reason for a denial, or an edited plan. `args` are edited arguments. */
  | {
      type: "decision";
      key: string;
      verdict: Verdict;
      text?: string;
      args?: JsonObject;
      result?: Json;
      by?: string;
      /** Nobody decided in time, so it is denied. */
      expired?: true;
      message?: string;
      files?: Attachment[];
    };

export type StepStatus = "running" | "done" | "skipped" | "failed";

/** What a strategy decided or wants to be seen. */
export type Note =
  /** Any value that a replay must see again. With `message`, a chat's user sent their last words again under that id. */
  | { type: "record"; value: Json; message?: string }
  /** The Markdown of a plan that is about to be reviewed or run. `revises` is the key of the one before. A `nested` one is for a step of another. */
  | { type: "plan"; text: string; saved?: true; revises?: string; nested?: boolean }
  /** `plan` is the key of its plan, `line` its line there, and `scope` the prefix of its calls' keys. `retry` counts the user's retries. */
  | {
      type: "step";
      plan: string;
      line: number;
      scope: string;
      title: string;
      status: StepStatus;
      why?: string;
      retry?: number;
    }
  | { type: "program"; text: string; saved?: true }
  | { type: "workflow"; text: string; scope?: string }
  /** A look at a draft, by the audit, `verify`, or a check of the user's. */
  | { type: "verdict"; by: "audit" | "verify" | "until"; passed: boolean; reasons: string[] }
  | { type: "trial"; trial: number; lessons: string[]; scope?: string }
  /** Why a trial failed. `earlier` has the failed writes of earlier trials that still blocked its audit. */
  | { type: "shortfall"; reason: Shortfall; faults: string[]; earlier: string[] }
  | { type: "lesson"; text: string; rule?: string }
  /** One grounded step. `method` says where the language scores came from. */
  | { type: "scores"; method: string; rows: { text: string; language: number; affordance: number; score: number }[] }
  /** An `unsealed` program was written by a model that had read results. */
  | { type: "choice"; strategy: string; why: string; unsealed?: true }
  /** A line for the receipt that blocks nothing. */
  | { type: "warning"; text: string };

/** An entry before the run stamps it. */
export type Entry = Lifecycle | ModelTraffic | Calling | Waiting | (Note & { key: string });

/** An entry of the journal. `at` is in milliseconds since 1970. */
export type JournalEvent = Entry & { at: number };

export type EventOf<Type extends JournalEvent["type"]> = Extract<JournalEvent, { type: Type }>;

/** What a listener hears: each entry of the journal, and passing news that is not kept. */
export type RunEvent =
  | JournalEvent
  /** With `restart`, the request is being tried again, and the earlier drafts with this key are void. */
  | { type: "draft"; key: string; kind: "text" | "reasoning"; text: string; restart?: true }
  | { type: "progress"; key: string; text: string };
