import type { LanguageModelV3Message, LanguageModelV3ToolResultPart } from "@ai-sdk/provider";
import type { EventOf } from "../../core/events.js";
import type { Media } from "../../core/tool.js";
import type { Call, Ledger } from "../writes/ledger.js";
import { type GivenFile, toFileParts } from "./files.js";
import { howToReplace, resultBytes, showObservation } from "./observation.js";
import { isText } from "./text-files.js";

/** About what a provider's framing adds to a message or a call, and what it charges for an image. */
const FRAME_BYTES = 60;
const MEDIA_BYTES = 6000;
/** The cap in contexts that state none. It must stay, since providers reject reasoning once what came before it changes. */
const OLD_RESULT_BYTES = 60_000;

/** What a model sees. It only grows, and is derived from the journal alone. */
export class Context {
  readonly opening: EventOf<"page">;
  /** Tells this opening of the context from earlier and later ones. */
  readonly edition: number;
  /** The ids of the calls on it, which providers want unique. */
  readonly ids = new Set<string>();
  /** The round in which it was last used. */
  round: number;
  lastReply: EventOf<"ask"> | undefined;
  /** Whether it holds a file that the model has not yet taken. */
  untriedMedia = false;
  /** How many of the user's files it has had, or has gone without. */
  filesHad = 0;
  readonly #calls: Ledger;
  readonly #seen: Call[] = [];
  readonly #messages: LanguageModelV3Message[] = [];
  /** The calls of the last reply, whose results are not on it yet. */
  #open: { key: string; toolCallId: string; toolName: string }[] = [];
  #bytes = 0;
  #reported = { tokens: 0, bytes: 0 };

  constructor(opening: EventOf<"page">, calls: Ledger, round: number, edition: number) {
    this.opening = opening;
    this.edition = edition;
    this.round = round;
    this.#calls = calls;
    if (opening.system) this.#push({ role: "system", content: opening.system }, Buffer.byteLength(opening.system));
    this.tell(opening.text);
    this.#seen.push(...(opening.carried ?? []).flatMap((key) => calls.get(key) ?? []));
  }

  tell(text: string): void {
    this.#close();
    this.#push({ role: "user", content: [{ type: "text", text }] }, Buffer.byteLength(text));
  }

  /** Adds the files at these places in `all`, and `text` if there is any. */
  attach(text: string, places: readonly number[], all: readonly GivenFile[]): void {
    this.#close();
    const files = places.flatMap((at) => all[at] ?? []);
    const parts = toFileParts(files, resultBytes(this.opening.window));
    if (text) parts.push({ type: "text", text });
    this.filesHad = all.length;
    this.untriedMedia ||= !files.every(isText);
    for (const part of parts) this.#bytes += part.type === "text" ? Buffer.byteLength(part.text) : MEDIA_BYTES;
    // They join the words that they came with, since some chat templates take no two user messages in a row.
    const last = this.#messages.at(-1);
    if (last?.role === "user") this.#messages.splice(-1, 1, { role: "user", content: [...last.content, ...parts] });
    else this.#push({ role: "user", content: parts }, 0);
  }

  reply(reply: EventOf<"ask">, round: number): void {
    this.#close();
    this.round = round;
    this.lastReply = reply;
    this.untriedMedia = false;
    this.#reported = { tokens: reply.tokens[0], bytes: this.#bytes };
    // Providers reject an empty message.
    if (reply.parts.length === 0) return;
    this.#push({ role: "assistant", content: reply.parts }, Buffer.byteLength(JSON.stringify(reply.parts)));
    for (const part of reply.parts) {
      if (part.type !== "tool-call") continue;
      const { toolCallId, toolName } = part;
      this.ids.add(toolCallId);
      this.#open.push({ key: `${reply.key}/call-${this.#open.length + 1}`, toolCallId, toolName });
    }
  }

  /** The calls whose results are on it. */
  get seen(): readonly Call[] {
    this.#close();
    return this.#seen;
  }

  messages(): LanguageModelV3Message[] {
    this.#close();
    return this.#messages.slice();
  }

  /** An estimate that errs high. `more` is bytes that go beside the context: its tools, and what is about to be told. */
  tokens(more: { tools: number; told: number }): number {
    this.#close();
    const { tokens, bytes } = this.#reported;
    const measured = (this.#bytes + more.tools + more.told) / 4;
    return Math.max(measured, tokens + (this.#bytes - bytes + more.told) / 3);
  }

  /** Gives every call of the last reply exactly one result, right after it. */
  #close(): void {
    if (this.#open.length === 0) return;
    const media: Media[] = [];
    let bytes = 0;
    const content = this.#open.map(({ key, toolCallId, toolName }): LanguageModelV3ToolResultPart => {
      const call = this.#calls.get(key);
      const observed = showObservation(
        call,
        this.opening.resultBytes ?? Math.min(resultBytes(this.opening.window), OLD_RESULT_BYTES),
      );
      const value = call && this.#explainsFailures ? observed + howToReplace(call) : observed;
      if (call) this.#seen.push(call);
      if (call?.media) media.push(...call.media.filter((file) => !isText(file)));
      bytes += Buffer.byteLength(value) + FRAME_BYTES;
      const type = call?.status === "ok" ? "text" : "error-text";
      return { type: "tool-result", toolCallId, toolName, output: { type, value } };
    });
    this.#open = [];
    this.#push({ role: "tool", content }, bytes);
    if (media.length === 0) return;
    // Chat endpoints take files only from the user: inside a result they would be pasted as text.
    const files = media.map(({ mediaType, data }) => ({ type: "file" as const, mediaType, data }));
    const label = { type: "text" as const, text: "These files are part of the results above." };
    this.#push({ role: "user", content: [label, ...files] }, media.length * MEDIA_BYTES);
    this.untriedMedia = true;
  }

  /** A context of the first release states no `resultBytes`, and must read as it did. */
  get #explainsFailures(): boolean {
    return this.opening.resultBytes !== undefined && this.opening.tools.includes("replace_write");
  }

  #push(message: LanguageModelV3Message, bytes: number): void {
    this.#messages.push(message);
    this.#bytes += bytes + FRAME_BYTES;
  }
}
