// Asking the user through their client. Accepting approves, and declining denies.
import { randomBytes, randomUUID } from "node:crypto";
import {
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import type { EventOf } from "../../core/events.js";
import { clip, showCall } from "../../core/show.js";
import type { Decided } from "../../runtime/execution/decisions.js";
import type { Caller } from "./caller.js";

type Request = EventOf<"request">;

/** What a client of MCP 2026-07-28 brings back with its answer. `inner` is what its call held for the server behind. */
export type Question = {
  run: string;
  call: string;
  /** The digest of the call as this client wrote it. */
  written: string;
  /** Tells apart the questions of equal calls. */
  nonce: string;
  request: string;
  inner: { requestState?: string; inputResponses?: Record<string, unknown> };
};

export const ANSWER_SECONDS = 600;
const MAX_SHOWN = 20_000;
const MAX_VALUE_SHOWN = 2000;
const PREFIX = "surefoot:";
const states = createRequestStateCodec<Question>({ key: randomBytes(32), ttlSeconds: ANSWER_SECONDS });

/** A request with an `approver` is not for the user of the client to decide, and a client gives no name. */
export function canAsk({ capabilities: { elicitation } }: Caller, request: Request): boolean {
  const { kind, approver, requireName } = request;
  const takesForms = elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
  return (
    takesForms &&
    kind === "approval" &&
    approver === undefined &&
    !requireName &&
    showForApproval(request) !== undefined
  );
}

/** Only long texts are shortened, each by itself, so that no argument can hide behind another. */
function showForApproval({ tool, args = {} }: Request): string | undefined {
  const shorten = (_: string, value: unknown) =>
    typeof value === "string"
      ? clip(value, MAX_VALUE_SHOWN, ` [${value.length - MAX_VALUE_SHOWN} characters are not shown] `)
      : value;
  return [args, JSON.parse(JSON.stringify(args, shorten))]
    .map((shown) => showCall({ tool: String(tool), args: shown }, Number.POSITIVE_INFINITY))
    .find((text) => text.length <= MAX_SHOWN);
}

function toForm(request: Request) {
  // The marks that reorder text could make one address look like another.
  const message = `Allow ${showForApproval(request)}?\n${request.why}`.replace(
    /\p{Bidi_Control}/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return { mode: "form" as const, message, requestedSchema: { type: "object" as const, properties: {} } };
}

/** `undefined` if the user dismissed the question. */
function toDecision(answer: unknown): Decided | undefined {
  const { action } = Object(answer);
  return action === "accept" ? { verdict: "approved" } : action === "decline" ? { verdict: "denied" } : undefined;
}

/** Asks in the middle of the call, as clients before 2026 expect. It gives `undefined` if no decision came. */
export async function askNow(caller: Caller, request: Request, signal: AbortSignal): Promise<Decided | undefined> {
  const options = { signal, timeout: ANSWER_SECONDS * 1000 };
  return caller.request
    .send({ method: "elicitation/create", params: toForm(request) }, options)
    .then(toDecision, () => undefined);
}

/** Ends the call with the question. The client makes the call again with the answer. */
export async function askLater(
  caller: Caller,
  request: Request,
  call: string,
  written: string,
): Promise<InputRequiredResult> {
  const inner = { requestState: caller.request.requestState<string>(), inputResponses: caller.request.inputResponses };
  const state = await states.mint({ run: caller.run, call, written, nonce: randomUUID(), request: request.id, inner });
  return inputRequired({
    inputRequests: { approval: inputRequired.elicit(toForm(request)) },
    requestState: PREFIX + state,
  });
}

/** The answer that a call brings, with the call as it was before the question. Any other state is the server's own. */
export async function readAnswer(caller: Caller) {
  const state = caller.request.requestState<string>();
  if (!state?.startsWith(PREFIX)) return undefined;
  const question = await states.verify(state.slice(PREFIX.length), undefined as never).catch(() => undefined);
  if (question?.run !== caller.run) throw staleState();
  const { requestState, inputResponses } = question.inner;
  const request = {
    ...caller.request,
    inputResponses,
    requestState: (() => requestState) as Caller["request"]["requestState"],
  };
  return { question, decided: toDecision(caller.request.inputResponses?.approval), caller: { ...caller, request } };
}

export function staleState(): ProtocolError {
  const message =
    "This requestState is not valid for this call, has expired or was used. Make the call again without it.";
  return new ProtocolError(ProtocolErrorCode.InvalidParams, message, { reason: "invalid_request_state" });
}
