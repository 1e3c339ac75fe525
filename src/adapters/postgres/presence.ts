import { closedJournal } from "../../core/journal.js";
import type { Database } from "./database.js";
import { randomKey, Session } from "./session.js";

/**
 * Shows other processes that this one is alive: one connection holds one advisory lock, however many runs it owns.
 * The server lets the lock go when the process dies, and hangs up by itself on one that is frozen or cut off. No two
 * clocks are ever compared.
 */
export class Presence {
  readonly lock = randomKey();
  readonly #database: Database;
  readonly #silenceMs: number;
  readonly #onBeat: () => void;
  #session: Session | undefined;
  #connecting: Promise<Session> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #beating = false;
  #ended = false;

  constructor(database: Database, silenceMs: number, onBeat: () => void) {
    this.#database = database;
    this.#silenceMs = Math.ceil(silenceMs);
    this.#onBeat = onBeat;
  }

  /** Gives the connection, which is made again if it was lost. Throws the driver's own errors. */
  async show(): Promise<Session> {
    if (this.#ended) throw closedJournal();
    this.#timer ??= setInterval(() => this.#beat(), this.#silenceMs / 5).unref();
    if (this.#session?.isOpen) return this.#session;
    this.#connecting ??= this.#connect().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  async end(): Promise<void> {
    this.#ended = true;
    clearInterval(this.#timer);
    await this.#connecting?.catch(() => {});
    await this.#session?.end();
  }

  async #connect(): Promise<Session> {
    const session = new Session(await this.#database.client());
    await session.open(this.lock, this.#silenceMs).catch((error) => {
      void session.end();
      throw error;
    });
    this.#session = session;
    return session;
  }

  async #beat(): Promise<void> {
    if (this.#beating) return;
    this.#beating = true;
    try {
      await (await this.show()).query({ text: "SELECT 1" }, undefined, { background: true });
      this.#onBeat();
    } catch {
      // The next beat connects again, and until then the fence keeps every run safe.
    }
    this.#beating = false;
  }
}
