import { canonical } from "../../core/json.js";
import type { NotDone } from "../../core/outcome.js";
import { clip, showCall } from "../../core/show.js";
import { type Call, callSignature, isReported, succeeded } from "./call.js";
import type { Ledger } from "./ledger.js";

/** The writes of this round, and those that still block the audit, that did not happen as they were asked for. */
export function listNotDone(ledger: Ledger, round: number): NotDone[] {
  const from = ledger.writes.findLastIndex((write) => write.round < round) + 1;
  const writes = [...new Set([...ledger.unsettled, ...ledger.writes.slice(from)])].filter(isReported);
  const lastSuccess = new Map<string, number>();
  if (writes.some(({ denied }) => denied)) {
    for (const write of writes) if (succeeded(write)) lastSuccess.set(callSignature(write), write.number);
  }
  const wasApprovedLater = (write: Call) =>
    write.denied && write.reply !== undefined && (lastSuccess.get(callSignature(write)) ?? 0) > write.number;
  return writes
    .sort((a, b) => a.number - b.number)
    .flatMap((write) => {
      const { tool, args, asked, status, error = "", approver = "approver" } = write;
      if (write.redone || status === "uncertain" || wasApprovedLater(write)) return [];
      if (status !== "ok") return { tool, args, why: clip(error, 1000) };
      const isChanged = asked && canonical(asked) !== canonical(args);
      return isChanged ? { tool, args: asked, why: `The ${approver} changed it to ${showCall(write, 1000)}.` } : [];
    });
}
