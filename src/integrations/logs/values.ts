// Cuts a JSON or JSON Lines file into values as it streams by, so that memory holds one conversation at a time.
import { type Json, parseJson } from "../../core/json.js";

/** A list at the top of the file comes as `open`, each of its items, and `close`. */
export type Piece = { line: number } & (
  | { type: "value"; value: Json }
  | { type: "open" | "close" }
  | { type: "fault"; why: string }
);

const MAX_MEGABYTES = 100;
const MAX_DEPTH = 200;
const BLANK = /[\s,]/;

export async function* splitValues(chunks: AsyncIterable<string>): AsyncGenerator<Piece> {
  let splitter: Splitter | undefined;
  let head = "";
  for await (const chunk of chunks) {
    if (splitter) yield* splitter.feed(chunk);
    else head += chunk;
    if (splitter || head.length < 2 ** 20) continue;
    splitter = new Splitter(hasWholeLine(head));
    yield* splitter.feed(head);
  }
  if (!splitter) {
    splitter = new Splitter(hasWholeLine(head));
    yield* splitter.feed(head);
  }
  yield* splitter.end();
}

/** Whether some line is a whole value, and no part of a larger one. The first line alone cannot tell: it may be cut off. */
function hasWholeLine(head: string): boolean {
  const lines = head.split("\n").filter((line) => line.trim() !== "");
  return lines.some(
    (line, n) => /^[[{]/.test(line) && !/^\s*[,\]}]/.test(lines[n + 1] ?? "") && parseJson(line) !== undefined,
  );
}

/** It only counts brackets and quotes. Whether a value is valid is left to the JSON parser. */
class Splitter {
  /** In JSON Lines a value ends with its line, so a broken line costs no other. */
  #byLine: boolean;
  #line = 1;
  /** The line on which the list at the top began, while it is open. */
  #list: number | undefined;
  #value: { line: number; text: string; depth: number; fault?: string } | undefined;
  #inString = false;
  #escaped = false;
  #skipsLine = false;

  constructor(byLine: boolean) {
    this.#byLine = byLine;
  }

  *feed(chunk: string): Generator<Piece> {
    for (let at = 0; at < chunk.length; at++) {
      const letter = chunk.charAt(at);
      if (letter === "\n" && this.#byLine) yield* this.end();
      if (!this.#value && !this.#skipsLine && !BLANK.test(letter)) yield* this.#begin(letter);
      if (this.#value) {
        at = this.#scan(this.#value, chunk, at);
        if (this.#value.depth === 0) yield this.#finish(this.#value);
      } else if (letter === "\n") {
        this.#line += 1;
        this.#skipsLine = false;
      }
    }
  }

  *end(): Generator<Piece> {
    const line = this.#value?.line ?? this.#list;
    if (line !== undefined) yield { type: "fault", line, why: "It is cut off, or a quote or bracket is missing." };
    if (this.#list !== undefined) yield { type: "close", line: this.#line };
    this.#value = this.#list = undefined;
    this.#inString = this.#escaped = false;
  }

  *#begin(letter: string): Generator<Piece> {
    const line = this.#line;
    if (letter === "[" && this.#list === undefined) {
      this.#list = line;
      yield { type: "open", line };
    } else if (letter === "]" && this.#list !== undefined) {
      this.#byLine ||= this.#list === line;
      this.#list = undefined;
      yield { type: "close", line };
    } else if (letter === "{" || letter === "[") this.#value = { line, text: "", depth: 0 };
    else {
      this.#skipsLine = true;
      yield { type: "fault", line, why: "It is not a JSON object or list." };
      // A line such as `[INFO] started` opens no list.
      if (this.#list !== line) return;
      this.#list = undefined;
      yield { type: "close", line };
    }
  }

  /** Takes in the value's text from `from`, and gives the last place that it took. */
  #scan(value: { text: string; depth: number; fault?: string }, chunk: string, from: number): number {
    let at = from;
    do {
      const letter = chunk[at];
      if (letter === "\n") {
        if (this.#byLine) break;
        this.#line += 1;
        this.#inString = this.#escaped = false;
      } else if (this.#escaped) this.#escaped = false;
      else if (letter === '"') this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = letter === "\\";
      else if (letter === "}" || letter === "]") value.depth -= 1;
      else if ((letter === "{" || letter === "[") && ++value.depth > MAX_DEPTH)
        value.fault = `It nests more than ${MAX_DEPTH} levels deep.`;
    } while (++at < chunk.length && value.depth > 0);
    if (value.text.length > MAX_MEGABYTES * 2 ** 20) value.fault = `It is larger than ${MAX_MEGABYTES} MB.`;
    value.text = value.fault ? "" : value.text + chunk.slice(from, at);
    return at - 1;
  }

  #finish({ line, text, fault }: { line: number; text: string; fault?: string }): Piece {
    this.#value = undefined;
    this.#byLine ||= this.#list === undefined && line === this.#line;
    const value = parseJson(text);
    if (value !== undefined) return { type: "value", line, value };
    this.#skipsLine = this.#list === undefined;
    return { type: "fault", line, why: fault ?? "It is not valid JSON." };
  }
}
