import type { Json, JsonObject } from "./json.js";

export type Status = "done" | "incomplete" | "paused";

/** Why a strategy fell short. */
export type Shortfall = "unverified" | "conceded" | "stuck" | "limit" | "failed" | "invalid" | "unsolvable";

/** Why a run waits for a person. */
export type Pause = "approval" | "review" | "question" | "uncertain";

/** A run that stopped with `model` or `interrupted` can be resumed. `running` means that it has a live owner. */
export type Reason = Shortfall | Pause | "model" | "cancelled" | "interrupted" | "running";

export type CallStatus = "ok" | "error" | "refused" | "uncertain";

/** Something that waits for a person. */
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
};

export type Usage = { modelCalls: number; inputTokens: number; outputTokens: number };

export type Outcome<Value = Json> = {
  id: string;
  status: Status;
  reason: Reason | null;
  /** The model's words, once they pass the audit or the model concedes. */
  answer: string | null;
  /** Words that did not pass. */
  draft: string | null;
  /** A program's result, or the typed output. */
  value: Value | null;
  /** The receipt, written from the journal. */
  summary: string;
  calls: { tool: string; args: JsonObject; status: CallStatus }[];
  pending: Pending[];
  usage: Usage;
};
