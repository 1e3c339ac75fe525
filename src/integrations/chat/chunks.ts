// A run's events as chunks of the AI SDK's UI message stream. Only what versions 6 and 7 share is sent.
import type { CallHead, EventOf, RunEvent } from "../../core/events.js";
import type { Json } from "../../core/json.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import { RunHistory, type StepNote, scopesAround } from "../../views/history.js";
import { stepState } from "../../views/steps.js";

export type Chunk =
  | { type: "start" | "finish" }
  | { type: "error"; errorText: string }
  | { type: "text-start" | "text-end"; id: string }
  | { type: "text-delta"; id: string; delta: string }
  | { type: "tool-input-available"; toolCallId: string; toolName: string; input: Json }
  | { type: "tool-approval-request"; toolCallId: string; approvalId: string }
  | { type: "tool-output-available"; toolCallId: string; output: Json }
  | { type: "tool-output-error"; toolCallId: string; errorText: string }
  | { type: "tool-output-denied"; toolCallId: string }
  | { type: `data-${string}`; id?: string; data: unknown; transient?: true };

export const FAILED = "Something went wrong. Try again.";
const UNFINISHED = "This could not be completed.";

/** Encodes a run's events, in order and from its start. */
export class Encoder {
  readonly run: RunHistory;
  readonly #mayApprove: (request: Pending) => boolean;
  readonly #sent = new Set<string>();

  constructor(id: string, mayApprove: (request: Pending) => boolean) {
    this.run = new RunHistory(id);
    this.#mayApprove = mayApprove;
  }

  encode(event: RunEvent): Chunk[] {
    if ("at" in event) this.run.add(event);
    switch (event.type) {
      case "intent":
        return this.#call(event);
      case "result":
        return [...this.#result(event), ...this.#undoneSteps(event.key)];
      case "request":
        return this.#request(this.run.state.requests.get(event.key) ?? event);
      case "decision":
        return this.#decision(event);
      case "plan":
        return [{ type: "data-plan", id: event.key, data: { text: event.text } }];
      case "step":
        return [this.#step(event)];
      // A text part cannot be taken back, so words that the audit has yet to pass travel beside the message.
      case "draft": {
        const { type: _type, ...data } = event;
        return [{ type: "data-draft", data, transient: true }];
      }
      default:
        return [];
    }
  }

  #step(note: StepNote): Chunk {
    const { plan, scope, line, title, why } = note;
    const status = stepState(this.run, note) === "undone" ? "undone" : note.status;
    return { type: "data-step", id: `${plan}:${scope}`, data: { plan, line, title, status, why } };
  }

  #undoneSteps(key: string): Chunk[] {
    const scopes = scopesAround(this.run.state.calls.get(key)?.undoes ?? "");
    return scopes.flatMap((scope) => this.run.steps.get(scope) ?? []).map((note) => this.#step(note));
  }

  /** A probe may read what this user must not see, so internal calls are never sent. */
  #call({ key, tool, args, aside }: CallHead): Chunk[] {
    if (aside) return [];
    this.#sent.add(key);
    return [{ type: "tool-input-available", toolCallId: key, toolName: tool, input: args }];
  }

  #result({ key: toolCallId, head, status, denied, value = null, error = "" }: EventOf<"result">): Chunk[] {
    const call = head && !this.#sent.has(toolCallId) ? this.#call({ key: toolCallId, ...head }) : [];
    if (!this.#sent.has(toolCallId)) return [];
    if (denied) return [...call, { type: "tool-output-denied", toolCallId }];
    if (status === "ok") return [...call, { type: "tool-output-available", toolCallId, output: value }];
    return [...call, { type: "tool-output-error", toolCallId, errorText: error }];
  }

  #request(request: EventOf<"request">): Chunk[] {
    if (request.kind !== "approval" && request.kind !== "review") return [];
    const head = toCall(request);
    const asking: Chunk = { type: "tool-approval-request", toolCallId: head.key, approvalId: request.id };
    return [...this.#call(head), ...(this.#mayApprove(request) ? [asking] : [])];
  }

  #decision({ key, verdict, args }: EventOf<"decision">): Chunk[] {
    const request = this.run.state.requests.get(key);
    // This moves the client's part on from "approval-responded", which it would otherwise send again.
    if (request?.kind === "approval" && verdict === "approved")
      return this.#call({ ...toCall(request), ...(args && { args }) });
    if (request?.kind !== "review") return [];
    if (verdict === "denied") return [{ type: "tool-output-denied", toolCallId: key }];
    return [{ type: "tool-output-available", toolCallId: key, output: "Approved." }];
  }
}

/** The stream knows only approvals of calls, so a review is sent as a call to `review`. */
function toCall({ kind, key, call = key, tool, args, text = "" }: EventOf<"request">): CallHead {
  if (kind === "review") return { key, tool: "review", args: { text } };
  return { key: call, tool: tool ?? "", args: args as CallHead["args"] };
}

/** The words that may be shown, and the receipt. */
export function endingChunks({ id, status, reason, answer, value, summary, pending }: Outcome): Chunk[] {
  const question = pending.find(({ kind }) => kind === "question")?.why;
  const text = answer ?? question ?? (status === "incomplete" && reason !== "running" ? UNFINISHED : "");
  const words: Chunk[] = [
    { type: "text-start", id: "answer" },
    { type: "text-delta", id: "answer", delta: text },
    { type: "text-end", id: "answer" },
  ];
  // A provider's error can tell of the operator's endpoint and account.
  const receipt = { run: id, status, reason, value, summary: reason === "model" ? FAILED : summary, pending };
  return [...(text ? words : []), { type: "data-receipt", id: "receipt", data: receipt }];
}
