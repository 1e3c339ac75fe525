// What the PDDL commands share: their shape, their files and their output.
import type { ParseArgsConfig } from "node:util";
import { type Domain, PddlError, type Problem } from "../../languages/pddl/model.js";
import { parseDomain } from "../../languages/pddl/read/domain.js";
import { parseProblem } from "../../languages/pddl/read/problem.js";

const fs = process.getBuiltinModule("node:fs");

export type Flags = Record<string, string | boolean | string[] | undefined>;

export type Command = {
  /** Its first line is the usage. */
  help: string;
  /** The least and the most files that it takes. */
  files: [number, number];
  options: ParseArgsConfig["options"];
  run(files: string[], flags: Flags): Promise<{ exit: number; value: object; text: string }>;
};

/** A wrong argument or file. */
export class Mistake extends Error {
  override name = "Mistake";
}

const MAX_BYTES = 40_000_000;

/** A file's text, or standard input's for "-". */
export function readText(path: string): string {
  const bytes = onFile(`read ${path}`, () => {
    const file = path === "-" ? 0 : fs.openSync(path, "r");
    const chunks: Buffer[] = [];
    // A pipe has no size to check first.
    for (let total = 0, count = 1; count > 0; total += count) {
      if (total > MAX_BYTES) throw new Error("it is larger than 40 MB");
      const chunk = Buffer.allocUnsafe(65_536);
      count = fs.readSync(file, chunk);
      chunks.push(chunk.subarray(0, count));
    }
    if (file !== 0) fs.closeSync(file);
    return Buffer.concat(chunks);
  });
  // PowerShell's ">" writes UTF-16.
  if (bytes[0] === 0xfe && bytes[1] === 0xff && bytes.length % 2 === 0) bytes.swap16();
  return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
}

export function writeText(path: string, text: string): void {
  onFile(`write ${path}`, () => fs.writeFileSync(path, text));
}

export function onFile<Result>(doing: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Mistake(`Cannot ${doing}: ${(error as Error).message.replace(/^E[A-Z]+: ([^,]*).*/s, "$1")}.`);
  }
}

export function readDomain(path: string, text = readText(path)): Domain {
  return located(path, () => parseDomain(text));
}

export function readProblem(path: string, domain: Domain, text = readText(path)): Problem {
  return located(path, () => parseProblem(text, domain));
}

function located<Result>(path: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    throw error instanceof PddlError ? new Mistake(`${path}:${error.line}:${error.column}: ${error.reason}`) : error;
  }
}

export function textFlag(flags: Flags, name: string): string | undefined {
  return flags[name] === undefined ? undefined : String(flags[name]);
}

export function numberFlag(flags: Flags, name: string, least: number, most: number, whole = false): number | undefined {
  if (flags[name] === undefined) return undefined;
  const value = Number(flags[name] || Number.NaN);
  if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
  throw new Mistake(
    `--${name} must be a ${whole ? "whole " : ""}number from ${least} to ${most}, not "${flags[name]}".`,
  );
}

export function print(text: string): void {
  let rest = `${inert(text)}\n`;
  try {
    // Setting up `process.stdout` takes longer than solving a small problem, and plain ASCII has no need of it.
    if (Buffer.byteLength(rest) === rest.length) rest = rest.slice(fs.writeSync(1, rest));
  } catch {
    // A full pipe needs the stream after all.
  }
  // A reader such as `head` may leave early, which is no fault.
  if (rest) process.stdout.on("error", () => {}).write(rest);
}

export function tell(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** Names come from files and models, and must not steer the terminal. JSON stays JSON. */
function inert(text: string): string {
  return text.replace(
    /[^\t\n -~\xa0-\uffff]|[\u202a-\u202e\u2066-\u2069]/g,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
