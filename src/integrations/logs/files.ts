// The conversations in log files, one at a time.
import { createReadStream } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { errorMessage } from "../../core/errors.js";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import type { Conversation, Unreadable } from "./conversation.js";
import { isMessage, readCalls, UnknownForm } from "./messages.js";
import { type Piece, splitValues } from "./values.js";

/** An id that is `taken`, or that an earlier conversation has, gets a number: `A`, `A#2`. */
export async function* readLogs(
  files: readonly string[],
  taken: readonly string[] = [],
): AsyncGenerator<Conversation | Unreadable> {
  const uses = new Map(taken.map((id) => [id, 1]));
  function unique(wanted: string): string {
    let id = wanted;
    while (uses.has(id)) {
      const count = (uses.get(wanted) ?? 1) + 1;
      uses.set(wanted, count);
      id = `${wanted}#${count}`;
    }
    uses.set(id, 1);
    return id;
  }
  for (const file of files) {
    for await (const piece of readValues(file)) {
      const place = `${file}:${piece.line}`;
      const read = piece.type === "fault" ? { place, why: piece.why } : toConversation(piece.value, place);
      yield "why" in read ? read : { ...read, id: unique(read.id) };
    }
  }
}

type Whole = Extract<Piece, { type: "value" | "fault" }>;

async function* readValues(file: string): AsyncGenerator<Whole> {
  try {
    yield* groupMessages(splitValues(decode(createReadStream(file))));
  } catch (error) {
    const isFolder = (error as { code?: string }).code === "EISDIR";
    yield { type: "fault", line: 1, why: isFolder ? "It is a folder. Name the files in it." : errorMessage(error) };
  }
}

async function* decode(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
    yield decoder.decode(chunk, { stream: true });
  }
}

/** Messages that stand side by side, in a list or one on each line, are one conversation. */
async function* groupMessages(pieces: AsyncIterable<Piece>): AsyncGenerator<Whole> {
  const loose = { line: 0, value: [] as Json[] };
  let list: { line: number; value: Json[]; broken?: true } | undefined;
  for await (const piece of pieces) {
    if (piece.type === "open") list = { line: piece.line, value: [] };
    else if (piece.type === "fault") {
      // With a message missing, the rest of its conversation could be judged wrongly.
      if (list) list.broken = true;
      yield piece;
    } else if (piece.type !== "value") {
      if (list && list.value.length > 0 && !list.broken) yield { type: "value", ...list };
      list = undefined;
    } else if (isMessage(piece.value) || (list && list.value.length > 0)) {
      (list ?? loose).value.push(piece.value);
      if (!list) loose.line ||= piece.line;
    } else yield piece;
  }
  if (loose.value.length > 0) yield { type: "value", ...loose };
}

function toConversation(value: Json, place: string): Conversation | Unreadable {
  const record = isObject(value) ? value : { messages: value };
  const messages = messagesIn(record);
  if (!messages) return { place, why: 'It is neither a list of messages nor an object with "messages".' };
  const id = [record.id, record.conversation_id].find((one) => typeof one === "number" || (one && one === `${one}`));
  try {
    const input = isObject(record.input) ? record.input : {};
    return { id: String(id ?? place), place, input, calls: readCalls(messages) };
  } catch (error) {
    if (!(error instanceof UnknownForm)) throw error;
    return { place, why: `${error.message} Logs must be in the form of OpenAI, Anthropic or the AI SDK.` };
  }
}

/** A request is often saved with its reply: the `choices` of a chat, or the `output` of the Responses API. */
function messagesIn({ messages, choices, input, output }: JsonObject): Json[] | undefined {
  const reply = Array.isArray(choices) && isObject(choices[0]) ? choices[0].message : undefined;
  if (Array.isArray(messages)) return reply ? [...messages, reply] : messages;
  const lists = [input, output].filter((part) => Array.isArray(part));
  return lists.length > 0 ? lists.flat() : undefined;
}
