// A conversation as the journal has it, in the form that `useChat` takes as its messages.
import type { Attachment } from "../../core/attachments.js";
import type { JournalEvent } from "../../core/events.js";
import type { Outcome } from "../../core/outcome.js";
import { toOutcome } from "../../runtime/audit/outcome.js";
import type { Chunk, Encoder } from "./chunks.js";
import { listUserMessages } from "./said.js";

type Part = { type: string; [field: string]: unknown };
type Message = { id: string; role: "user" | "assistant"; parts: Part[] };

export function toMessages(run: Outcome & { events: JournalEvent[] }, encoder: Encoder): Message[] {
  const earlierParts = new Map<string, Part>();
  const usedIds = new Set<string>();
  return listUserMessages(run.events).flatMap(({ at, text, files, ids }, n, all): Message[] => {
    const next = all[n + 1];
    const work = run.events.slice(at, next?.at).flatMap((event) => encoder.encode(event));
    const ending = encoder.endMessage(next ? toOutcome(run.id, encoder.run.state) : run);
    // A client that edits a message sends it under its old id.
    const id = ids.findLast((one) => !usedIds.has(one)) ?? `message-${2 * n}`;
    usedIds.add(id);
    return [
      { id, role: "user", parts: [...files.map(toFilePart), { type: "text", text }] },
      { id: `message-${2 * n + 1}`, role: "assistant", parts: [...toParts(work, earlierParts), ...toParts(ending)] },
    ];
  });
}

function toFilePart({ data, ...file }: Attachment): Part {
  return { type: "file", ...file, url: `data:${file.mediaType};base64,${data}` };
}

/** What a client makes of these chunks. It also updates the `known` parts, since a later message can undo them. */
function toParts(chunks: Chunk[], known = new Map<string, Part>()): Part[] {
  const parts = new Set<Part>();
  const update = (key: string, change: object) => {
    const part = Object.assign(known.get(key) ?? { type: "" }, change);
    known.set(key, part);
    parts.add(part);
  };
  for (const chunk of chunks) {
    if ("toolCallId" in chunk) update(chunk.toolCallId, toPartChange(chunk));
    else if ("data" in chunk) update(`${chunk.type} ${chunk.id}`, chunk);
    else if (chunk.type === "text-delta")
      update(chunk.id, { type: "text", text: chunk.delta, providerMetadata: chunk.providerMetadata });
  }
  return [...parts];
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
        errorText: undefined,
      };
    case "tool-approval-request":
      return { state: "approval-requested", approval: { id: chunk.approvalId } };
    case "tool-output-available":
      return { state: "output-available", output: chunk.output };
    case "tool-output-error":
      return { state: "output-error", errorText: chunk.errorText, output: undefined };
    case "tool-output-denied":
      return { state: "output-denied", approval: { id: chunk.toolCallId, approved: false } };
  }
}
