// Turns what a user says to a stopped run into an entry for its journal, or refuses it.

import type { Attachment } from "../../core/attachments.js";
import { SurefootError } from "../../core/errors.js";
import type { Entry, EventOf, Verdict } from "../../core/events.js";
import { canonical, isObject, type Json, type JsonObject, toJson } from "../../core/json.js";
import type { Pause, Pending } from "../../core/outcome.js";
import { showCall } from "../../core/show.js";
import type { Toolbox } from "../../core/toolbox.js";
import { isFinished, listPending, toPending } from "../audit/outcome.js";
import { argumentsRefusal } from "../gate/arguments.js";
import { parseArguments } from "../gate/parse.js";
import { isExpired } from "./expiry.js";
import type { RunState } from "./state.js";

export type Decided = {
  verdict: Verdict;
  text?: string;
  files?: Attachment[];
  args?: JsonObject;
  result?: unknown;
  by?: string;
};

type Said = { text: string; files?: Attachment[]; message?: string };

const VERDICTS: Record<Pause, { takes: Verdict[]; advice: string }> = {
  approval: { takes: ["approved", "denied"], advice: "approve or deny it" },
  review: { takes: ["approved", "denied"], advice: "approve or deny it" },
  question: { takes: ["answered"], advice: "answer it with a reply" },
  uncertain: { takes: ["happened", "not-happened"], advice: "settle it as happened or not-happened" },
};

/** Gives no entry for a decision that has already been made, so that sending one twice is harmless. */
export function decisionEntry(
  id: string,
  state: RunState,
  requestId: string | undefined,
  decided: Decided,
): Entry | undefined {
  const request = requestId === undefined ? onlyRequest(id, state, decided.verdict) : findRequest(id, state, requestId);
  const args = decided.args === undefined ? undefined : asWritten(request, toJson(decided.args));
  const result = decided.result === undefined ? undefined : toJson(decided.result);
  const earlier = state.decisions.get(request.key);
  if ((earlier ? earlier.expired : isExpired(request)) && decided.verdict !== "denied") {
    throw new SurefootError("usage", `Request ${request.id} has expired, and so is denied.`);
  }
  if (earlier) {
    // A denial's reason changes nothing that happens, but an edit or a result does.
    const content = ({
      verdict,
      text,
      args,
      result,
    }: Omit<Decided, "args" | "result"> & { args?: Json; result?: Json }) =>
      canonical([verdict, verdict === "denied" ? null : (text ?? request.text ?? null), args ?? null, result ?? null]);
    if (content(earlier) === content({ ...decided, args, result })) return undefined;
    throw new SurefootError(
      "usage",
      `Request ${request.id} was already decided (${earlier.verdict}), and a decision is final.`,
    );
  }
  const { takes, advice } = VERDICTS[request.kind];
  if (!takes.includes(decided.verdict))
    throw new SurefootError("usage", `Request ${request.id} is of the kind "${request.kind}": ${advice}.`);
  if (isFinished(state) || (state.stop?.pending && !state.stop.pending.includes(request.id))) {
    throw new SurefootError("usage", `The run "${id}" no longer waits for request ${request.id}.`);
  }
  if (request.requireName && !String(decided.by ?? "").trim()) {
    throw stillWaits("A decision needs the name of whoever makes it. Give --by NAME, or by in code.");
  }
  if (args !== undefined && !(request.kind === "approval" && isObject(args))) {
    throw new SurefootError("usage", "Only a call's arguments can be edited, and they must be a JSON object.");
  }
  if (request.kind === "approval" && decided.verdict === "approved" && decided.text !== undefined) {
    throw stillWaits(`Request ${request.id} is a call, so only its arguments can be edited.`);
  }
  if (result !== undefined && decided.verdict !== "happened")
    throw stillWaits("Only a write that happened has a result.");
  if (request.needsResult && result === undefined) {
    throw stillWaits(
      `Request ${request.id} is for the result of a write that happened. Give it as result (--result JSON).`,
    );
  }
  return { type: "decision", key: request.key, ...decided, args, result };
}

/** An approver sees the parsed arguments. One that they leave as it is must not be transformed a second time. */
function asWritten({ args, written }: EventOf<"request">, edit: Json): Json {
  if (!written || !isObject(args) || !isObject(edit)) return edit;
  const isUntouched = (name: string) =>
    name in written && canonical(edit[name] ?? null) === canonical(args[name] ?? null);
  return Object.fromEntries(
    Object.entries(edit).map(([name, value]) => [name, isUntouched(name) ? (written[name] ?? null) : value]),
  );
}

/** A decision is final, so edited arguments that the gate is sure to refuse are refused before they are recorded. */
export async function checkEdit(
  entry: Entry | undefined,
  state: RunState,
  toolbox: Toolbox,
  authorize?: (request: Pending) => boolean,
): Promise<void> {
  const request = entry?.type === "decision" && state.requests.get(entry.key);
  if (!request || !entry.args) return;
  const [tool] = toolbox.withNested().flatMap((one) => one.find(request.tool ?? "") ?? []);
  const parsed = tool && (await parseArguments(tool.schema, entry.args));
  if (tool && parsed?.issues)
    throw stillWaits(`${argumentsRefusal(tool, parsed.issues).error} Give all of its arguments.`);
  const args = parsed && !parsed.issues ? parsed.args : entry.args;
  authorizeEdit({ ...toPending(request), args }, authorize);
}

export function authorizeEdit(edited: Pending, authorize?: (request: Pending) => boolean): void {
  if (authorize && !authorize(edited)) throw stillWaits("That edit is for someone else to approve.");
}

const stillWaits = (why: string) => new SurefootError("usage", `${why} The request still waits.`);

/** A reply answers the question that the run waits for, and otherwise starts a new round. */
export function replyEntry(id: string, state: RunState, said: Said, by?: string): Entry {
  if (state.stop?.reason === "cancelled")
    throw new SurefootError("usage", `The run "${id}" was cancelled. Start a new one.`);
  const pending = listPending(state);
  const question = pending.find(({ kind }) => kind === "question");
  if (question)
    return { type: "decision", key: findRequest(id, state, question.id).key, verdict: "answered", ...said, by };
  const [first] = pending;
  if (first) {
    throw new SurefootError(
      "usage",
      `The run "${id}" waits for request ${first.id}: ${VERDICTS[first.kind].advice} first.`,
    );
  }
  return { type: "reply", ...said };
}

function findRequest(id: string, state: RunState, requestId: string): EventOf<"request"> {
  const request = state.requestsById.get(requestId);
  if (request) return request;
  throw new SurefootError("not-found", `The run "${id}" has no request "${requestId}". ${listWaiting(state)}`);
}

function onlyRequest(id: string, state: RunState, verdict: Verdict): EventOf<"request"> {
  const pending = listPending(state);
  const fitting = pending.filter(({ kind }) => VERDICTS[kind].takes.includes(verdict));
  const [only, another] = fitting.length > 0 ? fitting : pending;
  if (only && !another) return findRequest(id, state, only.id);
  throw new SurefootError(
    "usage",
    `${only ? "Name the request to decide." : `The run "${id}" has nothing to decide.`} ${listWaiting(state)}`,
  );
}

function listWaiting(state: RunState): string {
  const lines = listPending(state).map(
    ({ id, kind, tool, args }) => `${id} (${tool ? showCall({ tool, args }) : kind})`,
  );
  return lines.length > 0 ? `Waiting: ${lines.slice(0, 20).join(", ")}.` : "No request is waiting.";
}
