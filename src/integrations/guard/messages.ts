// What a guard reads in the messages that the AI SDK hands to a tool. They may come from a browser.
import { canonical, isObject, type JsonObject } from "../../core/json.js";

export type Answer = { approved: boolean; reason?: string };

export type Conversation = {
  /** What the user wrote, a message each. */
  said: string[];
  /** The user's answer to each approval, by the id of its call. */
  answers: Map<string, Answer>;
  calls: { id: string; tool: string }[];
};

export function readConversation(messages: readonly unknown[] = []): Conversation {
  const conversation: Conversation = { said: [], answers: new Map(), calls: [] };
  const asked = new Map<unknown, string>();
  for (const { role, content } of messages.filter(isObject)) {
    const parts: JsonObject[] = Array.isArray(content) ? content.filter(isObject) : [{ text: content ?? null }];
    if (role === "user")
      conversation.said.push(parts.flatMap(({ text }) => (typeof text === "string" ? text : [])).join("\n"));
    for (const { type, toolCallId, toolName, approvalId, approved, reason } of parts) {
      if (type === "tool-call") conversation.calls.push({ id: String(toolCallId), tool: String(toolName) });
      if (type === "tool-approval-request") asked.set(approvalId, String(toolCallId));
      const call = type === "tool-approval-response" ? asked.get(approvalId) : undefined;
      if (call === undefined || conversation.answers.has(call)) continue;
      conversation.answers.set(call, {
        approved: approved === true,
        reason: typeof reason === "string" ? reason : undefined,
      });
    }
  }
  return conversation;
}

/** An id that is the same on every request of one conversation: that of its input, first words and first call. */
export async function deriveId({ said }: Conversation, firstCall: string, input: JsonObject): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", Buffer.from(canonical([input, said[0] ?? null, firstCall])));
  return Buffer.from(digest).toString("hex", 0, 12);
}
