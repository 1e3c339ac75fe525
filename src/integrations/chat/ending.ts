// How an assistant's message ends: the model's words, a statement written by code, and the receipt.
import type { Json, JsonObject } from "../../core/json.js";
import type { Outcome } from "../../core/outcome.js";
import { showCall } from "../../core/show.js";
import { type Call, isReported } from "../../runtime/writes/call.js";
import type { Chunk } from "./chunks.js";

/** A write and what became of it. `asked` holds the original arguments, if an approver changed them. */
export type Write = {
  tool: string;
  args: JsonObject;
  asked?: JsonObject;
  status: "done" | "undone" | "denied" | "refused" | "failed" | "uncertain";
  result?: Json;
};

/** The data of a message's `data-receipt` part. `writes` are those of this message. */
export type Receipt = Pick<Outcome, "status" | "reason" | "value" | "summary" | "notDone" | "pending"> & {
  run: string;
  writes: Write[];
};

export type Statement = (receipt: Receipt) => string;

export const FAILED = "Something went wrong. Try again.";

/** Whether the turn stopped in a way that a resume continues. */
export const isCutShort = ({ reason }: Pick<Outcome, "reason">) => reason === "model" || reason === "interrupted";

export function toReceipt(outcome: Outcome, calls: Call[]): Receipt {
  const { id: run, status, reason, value, notDone, pending } = outcome;
  const isInFlight = (call: Call) => reason === "running" && call.status === "uncertain";
  // An undo shows as the status of the write that it took back.
  const isOwnWork = (call: Call) => call.write && isReported(call) && !call.nested && !call.undoes && !call.redone;
  const writes = calls.filter((call) => isOwnWork(call) && !isInFlight(call)).map(toWrite);
  // A provider's error can tell of the operator's endpoint and account.
  const summary = reason === "model" ? FAILED : outcome.summary;
  return { run, status, reason, value, summary, writes, notDone, pending };
}

function toWrite({ tool, args, asked, status, value, denied, undone }: Call): Write {
  if (undone || denied) return { tool, args, asked, status: undone ? "undone" : "denied" };
  if (status === "ok") return { tool, args, asked, status: "done", result: value };
  return { tool, args, asked, status: status === "error" ? "failed" : status };
}

/** Says what was not done. A turn that fell short may have no answer, so then it also says what was done. */
export function defaultStatement({ status, reason, writes, notDone }: Receipt): string {
  const list = (label: string, wanted: Write["status"]) =>
    writes.filter((write) => write.status === wanted).map((write) => `${label}: ${showCall(write)}.`);
  return [
    ...(status === "incomplete" && reason !== "running" ? list("Done", "done") : []),
    ...list("Undone", "undone"),
    ...list("May or may not have taken effect", "uncertain"),
    ...notDone.map((write) => `Not done: ${showCall(write)}. ${write.why}`),
  ].join("\n\n");
}

export function endingChunks(outcome: Outcome, receipt: Receipt, statement: string): Chunk[] {
  return [
    ...textChunks({ id: "answer" }, answerText(outcome)),
    // A model can imitate the statement's words, but not this mark.
    ...textChunks({ id: "statement", providerMetadata: { surefoot: { statement: true } } }, statement),
    { type: "data-receipt", id: "receipt", data: receipt },
  ];
}

function answerText(outcome: Outcome): string {
  const { answer, pending, status, reason } = outcome;
  const words = answer ?? pending.find(({ kind }) => kind === "question")?.why;
  if (words !== undefined || status !== "incomplete" || reason === "running") return words ?? "";
  return isCutShort(outcome) ? "This reply was cut short." : "This could not be completed.";
}

function textChunks(head: { id: string; providerMetadata?: JsonObject }, text: string): Chunk[] {
  if (!text) return [];
  return [
    { type: "text-start", ...head },
    { type: "text-delta", ...head, delta: text },
    { type: "text-end", id: head.id },
  ];
}
