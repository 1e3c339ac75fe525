import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from "node:fs";

const DIGITS = 16;

/**
 * A copy, outside the database, of how many flushed appends it has had. SQLite drops the end of a damaged write-ahead
 * log without a word, and then the database's own count is lower than this one. The copy is written after the flush,
 * so a crash or a power cut can only make it too low.
 */
export class Witness {
  readonly file: string;
  readonly #mode: number;
  #descriptor: number | undefined;

  constructor(file: string, mode: number) {
    this.file = file;
    this.#mode = mode;
  }

  read(): number | undefined {
    return existsSync(this.file) ? Number(readFileSync(this.file, "latin1")) || 0 : undefined;
  }

  write(flushes: number): void {
    this.#descriptor ??= openSync(this.file, constants.O_WRONLY | constants.O_CREAT, this.#mode);
    writeSync(this.#descriptor, String(flushes).padStart(DIGITS, "0"), 0);
  }

  /** For when the log has been folded into the file. After this a backup can be put in the file's place. */
  reset(): void {
    if (existsSync(this.file)) this.write(0);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
