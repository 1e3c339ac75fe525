// How calls are written as text: one line of JSON between tags, the form that Qwen and Hermes models learn.
import { isObject, type Json, parseJson } from "../../core/json.js";

export const OPEN = "<tool_call>";
export const CLOSE = "</tool_call>";

/** JSON on one line, spaced as the grammar spaces it, so that a reply comes back as the tokens that wrote it. */
export function spaced(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(spaced).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, part]) => `${JSON.stringify(key)}: ${spaced(part)}`);
  return `{${pairs.join(", ")}}`;
}

export function writeCall(name: string, args: Json): string {
  return `${OPEN}\n${spaced({ name, arguments: args })}\n${CLOSE}`;
}

/** Splits a reply, as it arrives, into its words and its calls. */
export class ReplyReader {
  #text = "";
  #told = 0;
  readonly #callsMay: "never" | "first" | "anywhere";

  /** A reply that is JSON may quote the tag, so there a call counts only at the very start. */
  constructor(callsMay: "never" | "first" | "anywhere") {
    this.#callsMay = callsMay;
  }

  /** Takes the next piece, and gives the words that can no longer turn out to start a call. */
  add(piece: string): string {
    this.#text += piece;
    const unsure = this.#callsMay === "never" ? -1 : this.#text.lastIndexOf("<");
    const mayOpen = unsure >= 0 && OPEN.startsWith(this.#text.slice(unsure));
    return this.#tell(this.#opening() ?? (mayOpen ? unsure : this.#text.length));
  }

  /** The words that were held back, and each distinct call that was written to its end. */
  end(): { words: string; calls: { name: string; input: string }[] } {
    const at = this.#opening() ?? this.#text.length;
    const calls = [...new Set(this.#text.slice(at).split("\n"))].map(parseJson).filter(isObject);
    return {
      words: this.#tell(at),
      calls: calls.map((call) => ({ name: String(call.name), input: JSON.stringify(call.arguments) })),
    };
  }

  #opening(): number | undefined {
    const at = this.#text.indexOf(OPEN);
    return (this.#callsMay === "anywhere" && at >= 0) || (this.#callsMay === "first" && at === 0) ? at : undefined;
  }

  #tell(until: number): string {
    const words = this.#text.slice(this.#told, until);
    this.#told = Math.max(this.#told, until);
    return words;
  }
}
