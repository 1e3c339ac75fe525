// The gateway's own standard input and output. The official transport is silent about a bad line, and rounds long numbers.
import type { Readable, Writable } from "node:stream";
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { Lines, MAX_MESSAGE_BYTES } from "../../adapters/mcp/lines.js";
import { longNumbersAsWritten } from "../../adapters/mcp/numbers.js";
import { isObject, parseJson } from "../../core/json.js";

export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Settles when the client has gone. What it has asked for by then is still answered. */
  readonly ended: Promise<void>;
  readonly #input: Readable;
  readonly #write: Writable["write"];
  #lines = new Lines();
  #isSkipping = false;

  constructor(input: Readable, write: Writable["write"]) {
    this.#input = input;
    this.#write = write;
    this.ended = new Promise((resolve) => input.once("end", resolve).once("error", () => resolve()));
  }

  async start(): Promise<void> {
    this.#input.setEncoding("utf8").on("data", (text: string) => this.#receive(text));
    this.#input.prependOnceListener("end", () => this.#receive("\n"));
  }

  /** It fails once the client has closed its end, since nothing says that such a client still reads. */
  send(message: object): Promise<void> {
    const hasGone = this.#input.readableEnded;
    return new Promise((resolve, reject) => {
      this.#write(`${longNumbersAsWritten(JSON.stringify(message))}\n`, (error) =>
        error || hasGone ? reject(error ?? new Error("The client has gone.")) : resolve(),
      );
    });
  }

  async close(): Promise<void> {
    this.#input.destroy();
    this.onclose?.();
  }

  #receive(text: string): void {
    for (const line of this.#lines.take(text)) {
      if (this.#isSkipping) this.#isSkipping = false;
      else if (line.trim() !== "") this.#read(line.trim());
    }
    if (this.#lines.unfinished <= MAX_MESSAGE_BYTES) return;
    const limit = `A message can be at most ${MAX_MESSAGE_BYTES / 2 ** 20} MB.`;
    if (!this.#isSkipping) this.#refuse(null, ProtocolErrorCode.InvalidRequest, limit);
    [this.#lines, this.#isSkipping] = [new Lines(), true];
  }

  #read(line: string): undefined {
    const value = parseJson(line);
    if (value === undefined) return this.#refuse(null, ProtocolErrorCode.ParseError, "The line is not JSON.");
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(value);
    } catch {
      const id = isObject(value) && (typeof value.id === "string" || typeof value.id === "number") ? value.id : null;
      return this.#refuse(id, ProtocolErrorCode.InvalidRequest, "The line is not a JSON-RPC message.");
    }
    this.onmessage?.(message);
  }

  #refuse(id: string | number | null, code: number, message: string): undefined {
    this.send({ jsonrpc: "2.0", id, error: { code, message } }).catch(() => {});
  }
}
