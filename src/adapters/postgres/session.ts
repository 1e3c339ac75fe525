import { randomBytes } from "node:crypto";
import type { Client, QueryResult } from "pg";
import type { Statement } from "./database.js";
import { isOutage } from "./faults.js";

/** pg's client has these, but its published types do not. */
type Referenced = Client & { ref(): void; unref(): void };

export const randomKey = () => randomBytes(8).readBigInt64BE().toString();

/** One connection that holds advisory locks. They all end with it, and it is never opened again. */
export class Session {
  /** An advisory lock that it holds for life, by which a statement on another connection can tell that it lasts. */
  readonly key = randomKey();
  readonly #client: Referenced;
  #last: Promise<unknown> = Promise.resolve();
  #awaited = 0;
  #ended: Promise<void> | undefined;

  constructor(client: Client) {
    this.#client = client as Referenced;
    client.on("error", () => void this.end());
  }

  get isOpen(): boolean {
    return this.#ended === undefined;
  }

  async open(presenceKey: string, silenceMs: number): Promise<void> {
    await this.#client.connect();
    const locks = `SELECT pg_advisory_lock(${presenceKey}), pg_advisory_lock(${this.key})`;
    await this.query({ text: `SET idle_session_timeout = ${silenceMs}; ${locks}` });
  }

  /** Statements run one at a time, in order. The process stays alive for the answer unless `background` is set. */
  async query(statement: Statement, values?: unknown[], { background = false } = {}): Promise<QueryResult> {
    const answer = this.#last.then(() => this.#client.query({ ...statement, values }));
    this.#last = answer.catch(() => {});
    if (!background && this.#awaited++ === 0) this.#client.ref();
    try {
      return await answer;
    } catch (error) {
      // With no answer from the server, nobody knows which locks the connection holds.
      return isOutage(error) ? this.#fail(error) : Promise.reject(error);
    } finally {
      if (!background && --this.#awaited === 0 && this.isOpen) this.#client.unref();
    }
  }

  end(): Promise<void> {
    // Referenced again, or the process could exit in the middle of this wait.
    this.#client.ref();
    this.#ended ??= this.#client.end();
    return this.#ended;
  }

  #fail(error: unknown): never {
    void this.end();
    throw error;
  }
}
