// What a guard reads in the messages that the AI SDK hands to a tool. They may come from a browser.
import { canonical, isObject, type Json, type JsonObject } from "../../core/json.js";

export type Answer = { approved: boolean; reason?: string };

export type Conversation = {
  /** What the user wrote, a message each. */
  said: string[];
  /** The user's answer to each approval, by the id of its call. */
  answers: Map<string, Answer>;
  /** The id of each tool's first call, in order. */
  firstCalls: Map<unknown, string>;
};

/** Every call of a guard reads the whole history, so this allocates as little as it can. */
export function readConversation(messages: readonly unknown[] = []): Conversation {
  const conversation: Conversation = { said: [], answers: new Map(), firstCalls: new Map() };
  const asked = new Map<unknown, string>();
  for (const message of messages) {
    if (!isObject(message)) continue;
    const { role, content } = message;
    if (role === "user") conversation.said.push(readText(content));
    if (Array.isArray(content)) for (const part of content) if (isObject(part)) readPart(part, conversation, asked);
  }
  return conversation;
}

function readText(content: Json | undefined): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (isObject(part) && typeof part.text === "string" ? part.text : [])).join("\n");
}

/** `asked` has the call of each approval so far. */
function readPart(part: JsonObject, { answers, firstCalls }: Conversation, asked: Map<unknown, string>): void {
  const { type } = part;
  if (type === "tool-call" && !firstCalls.has(part.toolName)) firstCalls.set(part.toolName, String(part.toolCallId));
  if (type === "tool-approval-request") asked.set(part.approvalId, String(part.toolCallId));
  const call = type === "tool-approval-response" ? asked.get(part.approvalId) : undefined;
  if (call === undefined || answers.has(call)) return;
  const { approved, reason } = part;
  answers.set(call, { approved: approved === true, reason: typeof reason === "string" ? reason : undefined });
}

/** An id that is the same on every request of one conversation: that of its input, first words and first call. */
export async function deriveId({ said }: Conversation, firstCall: string, input: JsonObject): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", Buffer.from(canonical([input, said[0] ?? null, firstCall])));
  return Buffer.from(digest).toString("hex", 0, 12);
}
