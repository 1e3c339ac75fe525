// What an agent had read by each moment of a conversation, and whether a write has outdated it since.

import { canonical, type Json, type JsonObject } from "../../core/json.js";
import { addTo } from "../../core/maps.js";
import type { LoggedCall } from "./conversation.js";

export type Lookup = { value: Json } | { missing: "unread" | "failed" } | { missing: "outdated"; by: LoggedCall };

/** Calls are added in the order in which they were sent. */
export class Evidence {
  readonly #reads = new Map<string, { call: LoggedCall; failed: boolean }[]>();
  /** For each value, the write with it among its arguments that ended last. */
  readonly #writes = new Map<string, LoggedCall>();

  addRead(tool: string, call: LoggedCall, failed: boolean): void {
    addTo(this.#reads, readKey(tool, call.args), { call, failed });
  }

  addWrite(call: LoggedCall): void {
    for (const value of scalars(call.args)) {
      const other = this.#writes.get(value);
      if (!other || endOf(other) <= endOf(call)) this.#writes.set(value, call);
    }
  }

  /** The latest read whose result had come before `now`. One that was sent along with a write was not looked at first. */
  lookUp(tool: string, args: JsonObject, now: number): Lookup {
    const read = this.#reads.get(readKey(tool, args))?.findLast(({ call }) => call.result && call.result.at < now);
    if (!read) return { missing: "unread" };
    const writes = scalars(args).flatMap((value) => this.#writes.get(value) ?? []);
    const by = writes.find((write) => endOf(write) >= read.call.sent);
    if (by) return { missing: "outdated", by };
    return read.failed ? { missing: "failed" } : { value: read.call.result?.value ?? null };
  }
}

const endOf = ({ sent, result }: LoggedCall) => result?.at ?? sent;

/** A missing argument is `null`, so the two are one read. */
function readKey(tool: string, args: JsonObject): string {
  return canonical([tool, Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null))]);
}

/** As text, since one tool may take an id as a number and another as a string. */
function scalars(value: Json): string[] {
  if (value === null) return [];
  return typeof value === "object" ? Object.values(value).flatMap(scalars) : [String(value)];
}
