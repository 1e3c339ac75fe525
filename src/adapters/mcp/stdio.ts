// The official stdio transport ends only the process that it started, which under `npx` is not the server.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { type ProcessGroup, startGroup } from "../../core/process-group.js";
import { Lines, MAX_MESSAGE_BYTES } from "./lines.js";
import { readable } from "./messages.js";

export type StdioServer = {
  command: string;
  args?: string[];
  /** The server sees these and a few such as PATH and HOME, never the rest of the environment. */
  env?: Record<string, string>;
  cwd?: string;
};

const KEPT_LOG = 2000;
/** Milliseconds for a server to end by itself, once its input is closed. */
const GRACE = 1000;

export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #server: StdioServer;
  readonly #lines = new Lines();
  #group?: Promise<ProcessGroup>;
  #exited?: Promise<unknown>;
  #closed?: Promise<void>;
  #ending?: string;
  #log = "";

  constructor(server: StdioServer) {
    this.#server = server;
  }

  /** How the server ended, if it has, with the end of what it wrote to its standard error. */
  get ending(): string | undefined {
    const log = this.#log.trim().split(/\r?\n/);
    const said = log.filter((line) => !/^\s+at /.test(line)).join("\n");
    return this.#ending && (said ? `${this.#ending}, and wrote:\n${said}` : this.#ending);
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.#server;
    if (cwd !== undefined && !existsSync(cwd)) throw new Error(`its folder ${cwd} does not exist`);
    this.#group = startGroup(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env }, stdio: "pipe" });
    const { child } = await this.#group.catch((error) => {
      if (error.code !== "ENOENT") throw error;
      throw new Error(`there is no command "${command}"${/\s/.test(command) ? " (put its arguments in args)" : ""}`);
    });
    for (const source of [child, child.stdin]) source?.on("error", (error: Error) => this.onerror?.(error));
    child.stdout?.setEncoding("utf8").on("data", (text) => this.#receive(text));
    child.stderr?.setEncoding("utf8").on("data", (text) => {
      this.#log = (this.#log + text).slice(-KEPT_LOG);
    });
    this.#exited = new Promise((resolve) => child.once("close", resolve));
    child.once("exit", (code, signal) => {
      this.#ending ??= signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
      void this.close();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    (await this.#group)?.child.stdin?.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closed ??= this.#end().finally(() => this.onclose?.());
    return this.#closed;
  }

  async #end(): Promise<void> {
    const group = await this.#group?.catch(() => undefined);
    if (!group) return;
    group.child.stdin?.end();
    await Promise.race([this.#exited, sleep(GRACE, null, { ref: false })]);
    await group.end();
    for (const stream of group.child.stdio) stream?.destroy();
  }

  #receive(text: string): void {
    if (this.#lines.unfinished > MAX_MESSAGE_BYTES) {
      this.#ending ??= `it sent a message of over ${MAX_MESSAGE_BYTES / 2 ** 20} MB`;
      return void this.close();
    }
    for (const line of this.#lines.take(text)) {
      try {
        this.onmessage?.(deserializeMessage(readable(line)));
      } catch (error) {
        // Servers log to the wrong stream, and such a line harms nothing.
        this.onerror?.(error as Error);
      }
    }
  }
}
