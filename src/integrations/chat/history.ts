// A conversation as the journal has it, in the form that `useChat` takes as its messages.
import type { JournalEvent } from "../../core/events.js";
import type { Outcome } from "../../core/outcome.js";
import { toOutcome } from "../../runtime/audit/outcome.js";
import { type Chunk, type Encoder, endingChunks } from "./chunks.js";

type Part = { type: string; [field: string]: unknown };
type Message = { id: string; role: "user" | "assistant"; parts: Part[] };

/** What the user wrote, if this event is a message of theirs. */
export function saidIn(event: JournalEvent): string | undefined {
  if (event.type === "start") return event.goal;
  return event.type === "reply" || (event.type === "decision" && event.verdict === "answered") ? event.text : undefined;
}

export function toMessages(run: Outcome & { events: JournalEvent[] }, encoder: Encoder): Message[] {
  const messages: Message[] = [];
  const { state } = encoder.run;
  let chunks: Chunk[] = [];
  const endTurn = (outcome: Outcome) =>
    messages.push({
      id: `message-${messages.length}`,
      role: "assistant",
      parts: partsOf([...chunks, ...endingChunks(outcome)]),
    });
  for (const event of run.events) {
    const text = saidIn(event);
    if (text !== undefined) {
      if (state.length > 0) endTurn(toOutcome(run.id, state));
      messages.push({ id: `message-${messages.length}`, role: "user", parts: [{ type: "text", text }] });
      chunks = [];
    }
    chunks.push(...encoder.encode(event));
  }
  endTurn(run);
  return messages;
}

/** What a client makes of these chunks. */
function partsOf(chunks: Chunk[]): Part[] {
  const parts = new Map<string, Part>();
  for (const chunk of chunks) {
    if ("toolCallId" in chunk)
      parts.set(chunk.toolCallId, { type: "", ...parts.get(chunk.toolCallId), ...toPartChange(chunk) });
    else if ("data" in chunk) parts.set(`${chunk.type} ${chunk.id}`, chunk);
    else if (chunk.type === "text-delta") parts.set("text", { type: "text", text: chunk.delta });
  }
  return [...parts.values()].filter(({ type }) => type !== "");
}

function toPartChange(chunk: Extract<Chunk, { toolCallId: string }>): object {
  switch (chunk.type) {
    case "tool-input-available":
      return {
        type: `tool-${chunk.toolName}`,
        toolCallId: chunk.toolCallId,
        state: "input-available",
        input: chunk.input,
        approval: undefined,
      };
    case "tool-approval-request":
      return { state: "approval-requested", approval: { id: chunk.approvalId } };
    case "tool-output-available":
      return { state: "output-available", output: chunk.output };
    case "tool-output-error":
      return { state: "output-error", errorText: chunk.errorText };
    case "tool-output-denied":
      return { state: "output-denied", approval: { id: chunk.toolCallId, approved: false } };
  }
}
