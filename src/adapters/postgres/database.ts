import { setTimeout as sleep } from "node:timers/promises";
import type { Client, ClientConfig, Pool, QueryResult, QueryResultRow } from "pg";
import { SurefootError } from "../../core/errors.js";
import { JOURNAL_VERSION } from "../../core/events.js";
import { closedJournal, newerJournal } from "../../core/journal.js";
import { isOutage, journalFault } from "./faults.js";
import { SCHEMA } from "./schema.js";

/** How long a statement that is safe to repeat waits for a server that is restarting. */
const PATIENCE_MS = 30_000;
const CONNECTIONS = 10;

/** A statement, which each connection prepares once if it has a name. */
export type Statement = { name?: string; text: string };

/** The connections to one database. The first statement opens them, and makes the tables if they are missing. */
export class Database {
  readonly #config: ClientConfig;
  readonly #where: string;
  #pool: Promise<Pool> | undefined;
  #closed = false;

  constructor(url: string) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^postgres(ql)?:$/.test(parsed.protocol)) {
      throw new SurefootError(
        "config",
        "The journal's URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE. " +
          "Characters such as / and # in a password must be percent-encoded.",
      );
    }
    this.#where = `${parsed.host}${parsed.pathname}`;
    this.#config = {
      connectionString: url,
      fallback_application_name: "surefoot",
      connectionTimeoutMillis: 10_000,
      query_timeout: 30_000,
      keepAlive: true,
    };
  }

  /** With `patient`, the statement is sent again through an outage. It must then be safe to run twice. */
  async query<Row extends QueryResultRow>(
    statement: Statement,
    values: unknown[],
    { patient = false } = {},
  ): Promise<QueryResult<Row>> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(250)) {
      if (this.#closed) throw closedJournal();
      try {
        this.#pool ??= this.#open();
        return await (await this.#pool).query<Row>({ ...statement, values });
      } catch (error) {
        if (!patient || !isOutage(error) || Date.now() > deadline) throw this.explain(error);
      }
    }
  }

  /** A connection outside the pool, not yet connected. */
  async client(): Promise<Client> {
    return new (await driver()).Client(this.#config);
  }

  explain(error: unknown): SurefootError {
    return journalFault(this.#where, error);
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await (await this.#pool?.catch(() => undefined))?.end();
  }

  async #open(): Promise<Pool> {
    const pool = new (await driver()).Pool({ ...this.#config, max: CONNECTIONS, allowExitOnIdle: true });
    // The pool drops an idle connection that breaks, and the next statement opens another.
    pool.on("error", () => {});
    try {
      const found = await pool.query("SELECT to_regclass('surefoot_format') AS name");
      if (!found.rows[0].name) await pool.query(SCHEMA);
      const { version } = (await pool.query("SELECT max(version) AS version FROM surefoot_format")).rows[0];
      if (version > JOURNAL_VERSION) throw newerJournal(`at ${this.#where}`, version);
      return pool;
    } catch (error) {
      this.#pool = undefined;
      await pool.end();
      throw error;
    }
  }
}

async function driver() {
  try {
    return (await import("pg")).default;
  } catch (cause) {
    throw new SurefootError("config", "A journal in PostgreSQL needs one more package: npm install pg", { cause });
  }
}
