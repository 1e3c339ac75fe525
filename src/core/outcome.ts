import type { Json, JsonObject } from "./json.js";

export type Status = "done" | "incomplete" | "paused";

/** Why a strategy fell short. */
export type Shortfall = "unverified" | "conceded" | "stuck" | "limit" | "failed" | "invalid" | "unsolvable";

/** Why a run waits for a user. */
export type Pause = "approval" | "review" | "question" | "uncertain";

/** A run that stopped with `model` or `interrupted` can be resumed. `running` means that it has a live owner. */
export type Reason = Shortfall | Pause | "model" | "cancelled" | "interrupted" | "running";

export type CallStatus = "ok" | "error" | "refused" | "uncertain";

/** Something that waits for a user. */
export type Pending = {
  id: string;
  kind: Pause;
  /** `null` for a review or a question. */
  tool: string | null;
  args: Json;
  why: string;
  /** For each trusted argument that waits, where its value came from. */
  sources?: Record<string, string[]>;
  /** The plan or program under review. */
  text?: string;
  /** Who is to decide, if the contract says. The user of a chat or a guard then cannot. */
  approver?: string;
  /** When it is denied if nobody has decided it, in milliseconds since 1970. */
  expires?: number;
  /** Its decision must say who made it. */
  requireName?: true;
  /** The write is known to have happened, and only a `settle` with its result answers this. */
  needsResult?: true;
};

/** A write that was denied, refused, failed, or changed by an approver. `args` are those that were asked for. */
export type NotDone = { tool: string; args: JsonObject; why: string };

declare const VALUE: unique symbol;

/** Any string. One that comes from an outcome also tells `approve` and the other verbs the type of the run's value. */
export type RunId<Value = Json> = string & { readonly [VALUE]?: Value };

export type Usage = {
  modelCalls: number;
  inputTokens: number;
  /** The input tokens that were read from the provider's cache, if any were. */
  cachedTokens?: number;
  outputTokens: number;
  /** The output tokens that were reasoning, if any were. */
  reasoningTokens?: number;
  /** In US dollars. It is there only if there were calls, and the cost of each is known. */
  cost?: number;
};

/** `value` is a program's result, or the typed output. */
export type Outcome<Value = Json> = OutcomeFields<Value> &
  ({ status: "done"; value: Value } | { status: "incomplete" | "paused"; value: Value | null });

type OutcomeFields<Value> = {
  id: RunId<Value>;
  reason: Reason | null;
  /** The model's words, once they pass the audit or the model concedes. */
  answer: string | null;
  /** Words that did not pass. */
  draft: string | null;
  /** The receipt, written from the journal. */
  summary: string;
  /** `error` says why a call was refused, failed or is uncertain. */
  calls: { tool: string; args: JsonObject; status: CallStatus; error?: string }[];
  /** Of this turn of the conversation. Show it beside the answer, also when the status is `done`. */
  notDone: NotDone[];
  pending: Pending[];
  usage: Usage;
};
