// `surefoot runs --decisions`: who approved, edited or denied what.
import type { JournalEvent, Verdict } from "../core/events.js";
import type { Journal, RunQuery } from "../core/journal.js";
import type { Json } from "../core/json.js";
import type { Pause } from "../core/outcome.js";
import { showCall } from "../core/show.js";
import { isFinished } from "../runtime/audit/outcome.js";
import { listExpiries } from "../runtime/execution/expiry.js";
import { RunState } from "../runtime/execution/state.js";
import { oneLine, print, printJson, showTime } from "./terminal.js";

type Row = {
  run: string;
  request: string;
  kind: Pause;
  tool: string | null;
  /** As they were asked for. */
  args: Json;
  verdict: Verdict;
  /** The arguments, plan or program that the approver put in their place. */
  edited: Json;
  reason: string | null;
  expired: boolean;
  by: string | null;
  at: number;
};

const MAX_RUNS = 10_000_000;

/** Oldest first. With a `limit`, only the latest. */
export async function printDecisions(journal: Journal, query: Partial<RunQuery>, json?: boolean): Promise<void> {
  const all: Row[] = [];
  for (const { id } of await journal.list({ ...query, limit: MAX_RUNS })) {
    for (const row of listDecisions(id, await journal.read(id))) all.push(row);
  }
  const decisions = all.sort((a, b) => a.at - b.at).slice(Math.max(0, all.length - (query.limit ?? all.length)));
  if (json) printJson({ decisions });
  else print(decisions.map(showRow).join("\n") || "No decisions.");
}

function listDecisions(run: string, events: JournalEvent[]): Row[] {
  const state = RunState.of(run, events);
  const decisions = [...state.decisions.values(), ...(isFinished(state) ? [] : listExpiries(state))];
  return decisions.flatMap((decision) => {
    const { verdict, text, expired = false } = decision;
    const request = state.requests.get(decision.key);
    if (!request || verdict === "answered") return [];
    const { id, kind, tool, args, expires = 0 } = request;
    const edited = decision.args ?? (verdict === "approved" && text !== request.text ? (text ?? null) : null);
    const reason = verdict === "denied" ? (text ?? null) : null;
    const at = "at" in decision && !expired ? Number(decision.at) : expires;
    return { run, request: id, kind, tool, args, verdict, edited, reason, expired, by: decision.by ?? null, at };
  });
}

function showRow({ run, request, tool, args, verdict, edited, reason, expired, by, at }: Row): string {
  const show = (given: Json) => (tool === null ? "a plan or program" : showCall({ tool, args: given }, 1000));
  const verb = verdict.endsWith("happened")
    ? `settled as ${verdict}`
    : edited === null
      ? verdict
      : "edited and approved";
  const change = edited !== null && tool !== null ? `, changed to ${show(edited)}` : "";
  const what = `${expired ? "(expired)" : (by ?? "(no name)")} ${verb} ${show(args)}${change}${reason ? `: ${reason}` : ""}`;
  return [showTime(at), `${run} ${request}`, what].map(oneLine).join("  ");
}
