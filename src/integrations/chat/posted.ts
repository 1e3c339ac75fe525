// What a client posts. Only its last message counts: the conversation is the journal's, which a client cannot rewrite.
import { z } from "zod";
import type { FileInput } from "../../core/attachments.js";
import { type JsonObject, parseJson } from "../../core/json.js";

/** Room for a message's 20 MB of files, in base64. */
const MAX_BYTES = 32_000_000;

/** Providers refuse a message with empty text. */
const ONLY_FILES = "(See the attached files.)";

/** A request that is answered with this status and these words. */
export class Rejection extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const part = z.object({
  type: z.string(),
  text: z.string().optional(),
  url: z.string().optional(),
  mediaType: z.string().optional(),
  filename: z.string().optional(),
  state: z.string().optional(),
  approval: z.object({ id: z.string(), approved: z.boolean().optional(), reason: z.string().optional() }).optional(),
});

const body = z.object({
  id: z.string().min(1),
  messages: z.array(z.object({ id: z.string().max(1000).optional(), role: z.string(), parts: z.array(part) })).min(1),
  trigger: z.string().optional(),
  edits: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
});

export type Answer = { request: string; approved: boolean; reason?: string; args?: JsonObject };

/** `count` is how many messages the user has written, as the client sees it. */
export type Said = { text: string; files: FileInput[]; message?: string; count: number; again: boolean };

export type Posted = { chat: string } & (Said | { answers: Answer[] });

export async function postedIn(request: Request): Promise<Posted> {
  // A page of another site can post a form with the user's cookies, but not as JSON.
  if (!request.headers.get("content-type")?.toLowerCase().startsWith("application/json")) {
    throw new Rejection(415, "Send application/json.");
  }
  const { data, error } = body.safeParse(parseJson(await textOf(request)));
  if (error) throw new Rejection(400, `This is not what useChat sends. ${z.prettifyError(error).slice(0, 300)}`);
  const { id: chat, messages, trigger, edits = {} } = data;
  const { id: message, role, parts = [] } = messages.at(-1) ?? {};
  if (role === "user") {
    const files = parts.filter(({ type }) => type === "file").map(toFile);
    const text = parts.flatMap((one) => (one.type === "text" ? (one.text ?? []) : [])).join("\n");
    if (text.trim() === "" && files.length === 0) throw new Rejection(400, "The message has no text.");
    return {
      chat,
      text: text.trim() === "" ? ONLY_FILES : text,
      files,
      message,
      count: messages.filter((one) => one.role === "user").length,
      again: trigger === "regenerate-message",
    };
  }
  const answers = parts.flatMap(({ state, approval }) => {
    if (state !== "approval-responded" || approval?.approved === undefined) return [];
    const args = Object.hasOwn(edits, approval.id) ? (edits[approval.id] as JsonObject) : undefined;
    return { request: approval.id, approved: approval.approved, reason: approval.reason, args };
  });
  if (answers.length === 0) throw new Rejection(400, "The last message is neither the user's nor an approval.");
  return { chat, answers };
}

function toFile({ url = "", mediaType, filename }: z.infer<typeof part>): FileInput {
  if (!url.startsWith("data:")) throw new Rejection(400, "Send a file as a data: URL. An address is not fetched.");
  return { data: url, mediaType, filename };
}

async function textOf(request: Request): Promise<string> {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of request.body ?? []) {
    bytes += piece.length;
    if (bytes > MAX_BYTES)
      throw new Rejection(413, `A request can have at most ${MAX_BYTES} bytes. Send only the last message.`);
    pieces.push(piece);
  }
  return new TextDecoder().decode(Buffer.concat(pieces));
}
