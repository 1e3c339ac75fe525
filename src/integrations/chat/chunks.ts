// A run's events as chunks of the AI SDK's UI message stream. Only what versions 6 and 7 share is sent.
import type { CallHead, EventOf, RunEvent } from "../../core/events.js";
import type { Json } from "../../core/json.js";
import type { Outcome, Pending } from "../../core/outcome.js";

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

/** Tells of a run, one event after another. */
export class Encoder {
  readonly #mayApprove: (request: Pending) => boolean;
  readonly #shown = new Set<string>();
  readonly #requests = new Map<string, EventOf<"request">>();

  constructor(mayApprove: (request: Pending) => boolean) {
    this.#mayApprove = mayApprove;
  }

  tell(event: RunEvent): Chunk[] {
    switch (event.type) {
      case "intent":
        return this.#call(event);
      case "result":
        return this.#result(event);
      case "request":
        this.#requests.set(event.key, event);
        return this.#request(event);
      case "decision":
        return this.#decision(event);
      case "plan":
        return [{ type: "data-plan", id: event.key, data: { text: event.text } }];
      case "step": {
        const { plan, scope, line, title, status, why } = event;
        return [{ type: "data-step", id: `${plan}:${scope}`, data: { plan, line, title, status, why } }];
      }
      // A text part cannot be taken back, so words that the audit has yet to pass travel beside the message.
      case "draft":
        return [{ type: "data-draft", data: { key: event.key, kind: event.kind, text: event.text }, transient: true }];
      default:
        return [];
    }
  }

  /** A probe's read may be of what this person must not see, so calls that are aside are never told. */
  #call({ key, tool, args, aside }: CallHead): Chunk[] {
    if (aside) return [];
    this.#shown.add(key);
    return [{ type: "tool-input-available", toolCallId: key, toolName: tool, input: args }];
  }

  #result({ key: toolCallId, head, status, denied, value = null, error = "" }: EventOf<"result">): Chunk[] {
    const call = head && !this.#shown.has(toolCallId) ? this.#call({ key: toolCallId, ...head }) : [];
    if (!this.#shown.has(toolCallId)) return [];
    if (denied) return [...call, { type: "tool-output-denied", toolCallId }];
    if (status === "ok") return [...call, { type: "tool-output-available", toolCallId, output: value }];
    return [...call, { type: "tool-output-error", toolCallId, errorText: error }];
  }

  #request(request: EventOf<"request">): Chunk[] {
    if (request.kind !== "approval" && request.kind !== "review") return [];
    const head = headOf(request);
    const asking: Chunk = { type: "tool-approval-request", toolCallId: head.key, approvalId: request.id };
    return [...this.#call(head), ...(this.#mayApprove(request) ? [asking] : [])];
  }

  #decision({ key, verdict, args }: EventOf<"decision">): Chunk[] {
    const request = this.#requests.get(key);
    // This moves the client's part on from "approval-responded", which it would otherwise send again.
    if (request?.kind === "approval" && verdict === "approved")
      return this.#call({ ...headOf(request), ...(args && { args }) });
    if (request?.kind !== "review") return [];
    if (verdict === "denied") return [{ type: "tool-output-denied", toolCallId: key }];
    return [{ type: "tool-output-available", toolCallId: key, output: "Approved." }];
  }
}

/** The stream knows only approvals of calls, so a review is told as a call to `review`. */
function headOf({ kind, key, tool, args, text = "" }: EventOf<"request">): CallHead {
  if (kind === "review") return { key, tool: "review", args: { text } };
  return { key: key.replace(/\/approval$/, ""), tool: tool ?? "", args: args as CallHead["args"] };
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
