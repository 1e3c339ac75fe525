import { randomBytes } from "node:crypto";
import type { Client } from "pg";
import type { Database } from "./database.js";

/**
 * Shows other processes that this one is alive: one connection holds one advisory lock, however many runs it owns.
 * The server lets the lock go when the process dies, and hangs up by itself on one that is frozen or cut off. No two
 * clocks are ever compared.
 */
export class Presence {
  readonly lock = randomBytes(8).readBigInt64BE().toString();
  readonly #database: Database;
  readonly #silenceMs: number;
  readonly #onBeat: () => void;
  #client: Promise<Client> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #beating = false;

  constructor(database: Database, silenceMs: number, onBeat: () => void) {
    this.#database = database;
    this.#silenceMs = Math.ceil(silenceMs);
    this.#onBeat = onBeat;
  }

  async show(): Promise<Client> {
    this.#timer ??= setInterval(() => this.#beat(), this.#silenceMs / 5).unref();
    this.#client ??= this.#connect();
    const client = this.#client;
    try {
      return await client;
    } catch (error) {
      if (this.#client === client) this.#client = undefined;
      throw this.#database.explain(error);
    }
  }

  async end(): Promise<void> {
    clearInterval(this.#timer);
    const client = await this.#client?.catch(() => undefined);
    // Referenced again, or the process could exit in the middle of this wait.
    (client as Referenced | undefined)?.ref();
    await client?.end();
  }

  async #connect(): Promise<Client> {
    const client = await this.#database.client();
    client.on("error", () => void client.end());
    try {
      await client.connect();
      await client.query(`SET idle_session_timeout = ${this.#silenceMs}; SELECT pg_advisory_lock(${this.lock})`);
    } catch (error) {
      void client.end();
      throw error;
    }
    client.once("end", () => {
      this.#client = undefined;
    });
    (client as Referenced).unref();
    return client;
  }

  async #beat(): Promise<void> {
    if (this.#beating) return;
    this.#beating = true;
    // A failure needs no report: the next beat connects again, and until then the fence keeps every run safe.
    const client = await this.show().catch(() => undefined);
    await client?.query("SELECT 1").then(this.#onBeat, () => void client.end());
    this.#beating = false;
  }
}

/** pg's client has these, but its published types do not. */
type Referenced = Client & { ref(): void; unref(): void };
