// What the audit needs to know of a conversation, whatever form it was logged in.
import type { Json, JsonObject } from "../../core/json.js";

export type LoggedCall = {
  /** The name as it was logged. */
  tool: string;
  args: JsonObject;
  /** Its arguments were no JSON object. */
  garbled?: true;
  /** The number of the message that holds it, from 1. */
  message: number;
  /** When it was sent, on the conversation's own clock. Calls that were sent together have the same time. */
  sent: number;
  /** Absent if the log holds no result. */
  result?: { at: number; value: Json; failed: boolean };
  /** A journal knows which of its calls were reads. */
  isRead?: boolean;
  /** A probe's read in a journal: it is evidence, and is not judged. */
  aside?: true;
  /** In a journal, the call that this one took back. */
  undoes?: LoggedCall;
};

export type Conversation = {
  id: string;
  /** Its file and line. */
  place?: string;
  /** Trusted values that were logged with it. */
  input: JsonObject;
  calls: LoggedCall[];
};

/** A part of a file that holds no conversation that can be read. */
export type Unreadable = { place: string; why: string };
