export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Cuts a stream of text into lines, in time that grows with the text alone. */
export class Lines {
  #rest = "";

  /** The length of the line that has begun and not yet ended. */
  get unfinished(): number {
    return this.#rest.length;
  }

  /** The lines that `text` completes, without their `\n`. */
  take(text: string): string[] {
    const lines = text.split("\n");
    lines[0] = this.#rest + lines[0];
    this.#rest = lines.pop() ?? "";
    return lines;
  }
}
