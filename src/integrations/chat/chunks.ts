// A run's events as chunks of the AI SDK's UI message stream. Only what versions 6 and 7 share is sent.
import type { CallHead, EventOf, RunEvent } from "../../core/events.js";
import type { Json, JsonObject } from "../../core/json.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import { RunHistory, type StepNote, scopesAround } from "../../views/history.js";
import { stepState, whyUndone } from "../../views/steps.js";
import { endingChunks, type Statement, toReceipt } from "./ending.js";
import { saidIn } from "./said.js";

export type Chunk =
  | { type: "start" | "finish" }
  | { type: "error"; errorText: string }
  | { type: "text-start" | "text-end"; id: string; providerMetadata?: JsonObject }
  | { type: "text-delta"; id: string; delta: string; providerMetadata?: JsonObject }
  | { type: "tool-input-available"; toolCallId: string; toolName: string; input: Json }
  | { type: "tool-approval-request"; toolCallId: string; approvalId: string }
  | { type: "tool-output-available"; toolCallId: string; output: Json }
  | { type: "tool-output-error"; toolCallId: string; errorText: string }
  | { type: "tool-output-denied"; toolCallId: string }
  | { type: `data-${string}`; id?: string; data: unknown; transient?: true };

type EncoderOptions = { mayApprove(request: Pending): boolean; statement: Statement };

/** Encodes a run's events, in order and from its start. */
export class Encoder {
  readonly run: RunHistory;
  readonly #options: EncoderOptions;
  /** The keys of the calls in the current message. A client fails on the result of any other. */
  readonly #sent = new Set<string>();
  readonly #drafted = new Set<string>();

  constructor(id: string, options: EncoderOptions) {
    this.run = new RunHistory(id);
    this.#options = options;
  }

  beginMessage(): void {
    this.#sent.clear();
    this.#drafted.clear();
  }

  encode(event: RunEvent): Chunk[] {
    if ("at" in event) {
      this.run.add(event);
      if (saidIn(event) !== undefined) this.beginMessage();
    }
    switch (event.type) {
      case "intent":
        return this.#call(event);
      case "result":
        return [...this.#result(event.key), ...this.#undone(event.key)];
      case "request":
        return this.#request(this.run.state.requests.get(event.key) ?? event);
      case "decision":
        return this.#decision(event);
      case "plan":
        return [{ type: "data-plan", id: event.key, data: { text: event.text } }];
      case "step":
        return [this.#step(event)];
      case "draft":
        return [this.#draft(event)];
      default:
        return [];
    }
  }

  endMessage(outcome: Outcome): Chunk[] {
    const { mayApprove, statement } = this.#options;
    const calls = [...this.#sent].flatMap((key) => this.run.state.calls.get(key) ?? []);
    const receipt = toReceipt(outcome, calls);
    // The user's decision continues this same message, and a statement in it could not be taken back.
    const continues = outcome.pending.some((request) => isApproval(request) && mayApprove(request));
    return endingChunks(outcome, receipt, continues ? "" : statement(receipt));
  }

  /** A text part cannot be taken back, so words that the audit has yet to pass travel beside the message. */
  #draft({ key, kind, text, restart }: Extract<RunEvent, { type: "draft" }>): Chunk {
    // The client may still hold the pieces of a try that failed in an earlier stream.
    const isFirst = restart || !this.#drafted.has(key);
    this.#drafted.add(key);
    return { type: "data-draft", data: { key, kind, text, ...(isFirst && { restart: true }) }, transient: true };
  }

  #step(note: StepNote): Chunk {
    const { plan, scope, line, title } = note;
    const status = stepState(this.run, note) === "undone" ? "undone" : note.status;
    const why = status === "undone" ? whyUndone(this.run, [note]) : note.why;
    return { type: "data-step", id: `${plan}:${scope}`, data: { plan, line, title, status, why } };
  }

  /** The write that this call took back, and the steps around it. */
  #undone(key: string): Chunk[] {
    const { calls } = this.run.state;
    const write = calls.get(calls.get(key)?.undoes ?? "");
    if (!write?.undone) return [];
    const steps = scopesAround(write.key).flatMap((scope) => this.run.steps.get(scope) ?? []);
    return [...this.#result(write.key), ...steps.map((note) => this.#step(note))];
  }

  /** A probe may read what this user must not see, so internal calls are never sent. */
  #call({ key, tool, args, aside }: CallHead): Chunk[] {
    if (aside) return [];
    this.#sent.add(key);
    return [{ type: "tool-input-available", toolCallId: key, toolName: tool, input: args }];
  }

  #result(toolCallId: string): Chunk[] {
    const call = this.run.state.calls.get(toolCallId);
    if (!call || call.aside) return [];
    const input = this.#sent.has(toolCallId) ? [] : this.#call(call);
    if (call.denied) return [...input, { type: "tool-output-denied", toolCallId }];
    const errorText = call.undone ? "This ran, and was then undone." : (call.error ?? "");
    if (call.undone || call.status !== "ok") return [...input, { type: "tool-output-error", toolCallId, errorText }];
    return [...input, { type: "tool-output-available", toolCallId, output: call.value }];
  }

  #request(request: EventOf<"request">): Chunk[] {
    if (!isApproval(request)) return [];
    const head = toCall(request);
    const asking: Chunk = { type: "tool-approval-request", toolCallId: head.key, approvalId: request.id };
    return [...this.#call(head), ...(this.#options.mayApprove(request) ? [asking] : [])];
  }

  #decision({ key, verdict, args }: EventOf<"decision">): Chunk[] {
    const request = this.run.state.requests.get(key);
    // This moves the client's part on from "approval-responded", which it would otherwise send again.
    if (request?.kind === "approval" && verdict === "approved")
      return this.#call({ ...toCall(request), ...(args && { args }) });
    if (request?.kind !== "review") return [];
    const input = this.#sent.has(key) ? [] : this.#call(toCall(request));
    if (verdict === "denied") return [...input, { type: "tool-output-denied", toolCallId: key }];
    return [...input, { type: "tool-output-available", toolCallId: key, output: "Approved." }];
  }
}

const isApproval = ({ kind }: Pending) => kind === "approval" || kind === "review";

/** The stream knows only approvals of calls, so a review is sent as a call to `review`. */
function toCall({ kind, key, call = key, tool, args, text = "" }: EventOf<"request">): CallHead {
  if (kind === "review") return { key, tool: "review", args: { text } };
  return { key: call, tool: tool ?? "", args: args as CallHead["args"] };
}
