// What `surefoot audit` prints. Neither form keeps a conversation in memory once it is judged.
import { appendFileSync, createReadStream, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clip, showCall } from "../core/show.js";
import type { Unreadable } from "../integrations/logs/conversation.js";
import type { JudgedCall, JudgedRun } from "../integrations/logs/judge.js";
import { Totals } from "../integrations/logs/totals.js";
import { oneLine, safe } from "./terminal.js";

/** Standard error names every one. */
const MAX_UNREADABLE = 1000;

abstract class Report {
  protected readonly unreadable: Unreadable[] = [];
  protected skipped = 0;

  abstract add(run: JudgedRun): Promise<void> | void;
  abstract end(): Promise<void>;

  skip(one: Unreadable): void {
    if (++this.skipped <= MAX_UNREADABLE) this.unreadable.push(one);
  }

  close(): void {}
}

export class JsonReport extends Report {
  #before = '{"runs":[';

  async add({ id, calls }: JudgedRun): Promise<void> {
    const listed = calls.map(({ tool, call, verdict, reason }) => ({ tool, args: call.args, verdict, reason }));
    await write(this.#before + safe(JSON.stringify({ id, calls: listed })));
    this.#before = ",";
  }

  end(): Promise<void> {
    return write(this.skipped > 0 ? `],"unreadable":${safe(JSON.stringify(this.unreadable))}}\n` : "]}\n");
  }
}

const HEADINGS = { broken: "Breaches", unknown: "Calls that could not be checked" };
const LISTED = ["broken", "unknown"] as const;

/** The totals come first and are known last, so the lists wait in temporary files. */
export class TextReport extends Report {
  readonly #totals = new Totals();
  readonly #folder = mkdtempSync(join(tmpdir(), "surefoot-audit-"));

  add(run: JudgedRun): void {
    this.#totals.add(run);
    for (const verdict of LISTED) {
      const entries = run.calls.filter((call) => call.verdict === verdict).map((call) => showEntry(run, call));
      if (entries.length > 0) appendFileSync(join(this.#folder, verdict), entries.join(""));
    }
  }

  async end(): Promise<void> {
    await write(showTotals(this.#totals));
    for (const verdict of LISTED) {
      const file = join(this.#folder, verdict);
      if (!existsSync(file)) continue;
      await write(`\n${HEADINGS[verdict]}\n`);
      for await (const chunk of createReadStream(file)) await write(chunk);
    }
    if (this.skipped === 0) return;
    const places = this.unreadable.map(({ place, why }) => `  ${oneLine(`${place}: ${why}`)}\n`);
    await write(`\nCould not be read, and so not judged: ${this.skipped}\n${places.join("")}`);
  }

  override close(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

function showTotals(totals: Totals): string {
  const { conversations, calls, writes, broken, unknown, unguarded } = totals;
  const among = (part: typeof broken) =>
    `${count(part.calls, "call")}${part.calls > 0 ? `, in ${count(part.conversations, "conversation")}` : ""}`;
  const row = (...cells: (string | number)[]) =>
    `  ${String(cells[0]).padStart(6)}  ${String(cells[1]).padStart(7)}  ${cells[2]}`;
  const rules = totals.byRule().map((one) => row(one.broken.calls, one.unknown.calls, oneLine(clip(one.message, 200))));
  return [
    `Judged ${count(conversations, "conversation")} with ${count(calls, "call")}, ${count(writes, "write")} among them.`,
    `  Broke a rule (broken):           ${among(broken)}`,
    `  Could not be checked (unknown):  ${among(unknown)}`,
    `  Kept every rule (kept):          ${count(calls - broken.calls - unknown.calls, "call")}`,
    ...(rules.length > 0 ? ["", "Calls by rule", row("broken", "unknown", "rule"), ...rules] : []),
    ...(unguarded.size > 0
      ? [
          "",
          oneLine(
            `Writes with no rule, which count as kept: ${[...unguarded].map((name) => clip(name, 100)).join(", ")}`,
          ),
        ]
      : []),
    "",
  ].join("\n");
}

function showEntry({ id, place }: JudgedRun, { tool, call, failed, reason }: JudgedCall): string {
  const where = place === undefined ? `event ${call.message}` : `message ${call.message}`;
  const lines = [`${showCall({ tool, args: call.args })}${failed ? ", which failed" : ""}`, clip(reason ?? "", 2000)];
  const head = oneLine(`${clip(id, 200)}, ${where}${place && place !== id ? ` (${place})` : ""}`);
  return `\n  ${head}\n${lines.map((line) => `    ${oneLine(line)}\n`).join("")}`;
}

const count = (number: number, noun: string) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Waits for a slow reader, or the report would pile up in memory. */
function write(text: string | Buffer): Promise<void> {
  return new Promise((written) => process.stdout.write(text, () => written()));
}
