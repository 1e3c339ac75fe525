// One MCP server: starting it, calling it, and telling a call that failed from one whose fate is unknown.
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolResult,
  Client,
  type Tool as Listed,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { errorMessage, SurefootError, UncertainError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { hiding } from "../../core/secrets.js";
import { clip } from "../../core/show.js";
import type { CallOptions } from "../../core/tool.js";
import { CUT_SHORT, type HttpServer, httpTransport, speaksSse } from "./http.js";
import { type StdioServer, StdioTransport } from "./stdio.js";

export type McpServer = (StdioServer | HttpServer) & {
  /** The server's only tools that are taken, and those that are left out. */
  includeTools?: string[];
  excludeTools?: string[];
};

export type McpOptions = {
  /** Seconds for a server to start and list its tools. The default, 120, leaves `npx` time to download one. */
  startSeconds?: number;
  /** Gives up starting. */
  signal?: AbortSignal;
};

type Session = { client: Client; transport: Transport; ready: Promise<void> };

const { version } = createRequire(import.meta.url)("../../../package.json");
const MAX_PAGES = 1000;
/** The gate times each call, so the client's own timer is as long as a timer can be. */
const LONGEST_TIMER = 2 ** 31 - 1;

export class Connection {
  readonly name: string;
  readonly #server: McpServer;
  readonly #options: McpOptions;
  readonly #hide: (text: string) => string;
  /** Of sessions that the server forgot. Closing one at once would leave its other calls in doubt. */
  readonly #stale = new Set<Transport>();
  #session?: Session;
  #closed = false;

  constructor(name: string, server: McpServer, options: McpOptions) {
    this.name = name;
    this.#server = server;
    this.#options = { ...options, startSeconds: options.startSeconds ?? 120 };
    this.#hide = hiding(listSecrets(server));
  }

  async list(): Promise<Listed[]> {
    const { includeTools, excludeTools = [] } = this.#server;
    let session: Session | undefined;
    try {
      session = this.#open(this.#options.signal);
      await session.ready;
      if (!session.client.getServerCapabilities()?.tools) return [];
      const { tools } = await session.client.listTools(undefined, this.#starting(this.#options.signal));
      return (
        [...new Map(tools.map((listed) => [listed.name, listed])).values()]
          .filter(({ name }) => (includeTools?.includes(name) ?? true) && !excludeTools.includes(name))
          // Such a tool refuses a plain call.
          .filter(({ execution }) => execution?.taskSupport !== "required")
      );
    } catch (error) {
      this.#options.signal?.throwIfAborted();
      const what = "url" in this.#server ? "url and headers" : "command and args";
      throw new SurefootError("config", this.#told(`cannot be used (check its ${what})`, error, session));
    }
  }

  async call(listed: Listed, args: JsonObject, options: CallOptions, isResent = false): Promise<CallToolResult> {
    if (this.#closed) throw new Error(`The MCP server "${this.name}" has been closed.`);
    const session = this.#session ?? this.#open();
    await session.ready.catch((error) => {
      throw new Error(this.#told("is gone, so the call was not made", error, session));
    });
    try {
      return await session.client.callTool(
        { name: listed.name, arguments: args },
        {
          signal: options.signal,
          timeout: LONGEST_TIMER,
          onprogress: ({ message, progress, total }) =>
            options.progress(message ?? (total ? `${progress} of ${total}` : String(progress))),
          // A write whose result misses its own schema has still happened, so that is no failure.
          toolDefinition: { ...listed, outputSchema: undefined },
        },
      );
    } catch (error) {
      options.signal.throwIfAborted();
      if (error instanceof ProtocolError && error.data !== CUT_SHORT) throw new Error(this.#hide(error.message));
      const status = error instanceof SdkHttpError ? error.status : undefined;
      // The server has forgotten the session, as after a restart. The specification asks for a new one.
      if (status === 404 && session.transport.sessionId !== undefined && !isResent) {
        this.#forget(session);
        this.#stale.add(session.transport);
        return this.call(listed, args, options, true);
      }
      if ((status !== undefined && status < 500 && status !== 408) || neverConnected(error)) {
        throw new Error(this.#told("did not take the call", error, session));
      }
      throw new UncertainError(this.#told("was lost during the call", error, session));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    const transport = this.#session?.transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(1000, null, { ref: false })]);
    }
    await Promise.all([transport, ...this.#stale].map((one) => one?.close()));
  }

  /** Starts a session. Once it has ended, the next call starts another. */
  #open(signal?: AbortSignal): Session {
    const server = this.#server;
    const transport = "url" in server ? httpTransport(server) : new StdioTransport(server);
    // Asking for the newest protocol first can crash an older stdio server, and costs an HTTP one a request.
    const mode = "url" in server && !speaksSse(server) ? "auto" : "legacy";
    const client = new Client({ name: "surefoot", version }, { listMaxPages: MAX_PAGES, versionNegotiation: { mode } });
    const starting = this.#starting(signal);
    // The client times only its requests, and the older HTTP transport can hang before the first.
    const late = sleep(starting.timeout, null, { signal, ref: false }).then(() => {
      throw new SdkError(SdkErrorCode.RequestTimeout, "late");
    });
    const session = { client, transport, ready: Promise.race([client.connect(transport, starting), late]) };
    session.ready.catch(() => transport.close().finally(() => this.#forget(session)));
    client.onclose = () => this.#forget(session);
    this.#session = session;
    return session;
  }

  #forget(session: Session): void {
    if (this.#session === session) this.#session = undefined;
  }

  #starting(signal: AbortSignal | undefined) {
    return { signal, timeout: Number(this.#options.startSeconds) * 1000 };
  }

  #told(what: string, error: unknown, session: Session | undefined): string {
    const ending = session?.transport instanceof StdioTransport ? session.transport.ending : undefined;
    const isLate = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
    const why = isLate ? `it did not answer in ${this.#options.startSeconds} s` : (ending ?? describeCause(error));
    return `The MCP server "${this.name}" ${what}: ${clip(this.#hide(why), 1500)}`;
  }
}

function listSecrets(server: McpServer): string[] {
  if (!("url" in server)) return Object.values(server.env ?? {});
  const query = URL.canParse(server.url) ? [...new URL(server.url).searchParams.values()] : [];
  return [server.url, ...query, ...Object.values(server.headers ?? {})];
}

function listCauses(error: unknown): unknown[] {
  const chain = [error];
  for (let at = error; at instanceof Error && at.cause && chain.length < 8; at = at.cause) chain.push(at.cause);
  return chain;
}

const codeOf = (error: unknown) => String((error as { code?: unknown } | null)?.code);

function describeCause(error: unknown): string {
  if (error instanceof SdkHttpError) return `HTTP ${error.status} ${error.data.text || error.statusText || ""}`.trim();
  const deepest = listCauses(error).at(-1);
  return errorMessage(deepest) || codeOf(deepest);
}

function neverConnected(error: unknown): boolean {
  return listCauses(error).some((cause) => /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/.test(codeOf(cause)));
}
