// Writing to the terminal. Text from models and tools must never act as an escape sequence there.
import colors from "picocolors";

/** Control characters but for tab and new line, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

export function safe(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNSAFE, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** `text` on one line, and safe. */
export function oneLine(text: string): string {
  return safe(text).replace(/\s+/g, " ").trim();
}

export function colorsFor(stream: NodeJS.WriteStream): ReturnType<typeof colors.createColors> {
  return colors.createColors(stream.isTTY === true && stream.hasColors());
}

/** A result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${safe(text)}\n`);
}

/** Progress or an error, on standard error. */
export function tell(text: string): void {
  process.stderr.write(`${safe(text)}\n`);
}

/** What `safe` writes is also a JSON escape, so the value is unchanged. */
export function printJson(value: object): void {
  print(JSON.stringify(value));
}

/** Local time as `2026-01-31 14:05:09`. To load `Intl` for this would take a tenth of the time of `surefoot runs`. */
export function showTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", " ");
}
