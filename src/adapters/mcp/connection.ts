// One MCP server: starting it, calling it, and telling a call that failed from one whose fate is unknown.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolRequestParams,
  type CallToolResult,
  type Client,
  type ClientOptions,
  type Tool as Listed,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { SurefootError, UncertainError } from "../../core/errors.js";
import { hiding, KEY_NAME } from "../../core/secrets.js";
import { clip } from "../../core/show.js";
import { TolerantClient } from "./client.js";
import { describeFailure, httpStatus, needsLogin, wasNotTaken } from "./failure.js";
import { CUT_SHORT, type HttpServer, httpTransport, speaksSse } from "./http.js";
import { StoredLogin } from "./oauth.js";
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

/** For a caller that passes on more of a server than its tools. */
export type Hooks = {
  clientOptions?: ClientOptions;
  /** Gets the client of each session, before it connects. */
  prepare?(client: Client): void;
  /** A session has begun: the first, or one that replaces a lost one. */
  started?(client: Client): void;
};

type Session = { client: Client; transport: Transport; requests: number };

/** The gate times each call, so the client's own timer is as long as a timer can be. */
export const LONGEST_TIMER = 2 ** 31 - 1;

export class Connection {
  readonly name: string;
  readonly #server: McpServer;
  readonly #options: McpOptions;
  readonly #hooks: Hooks;
  readonly #login: StoredLogin | undefined;
  /** A session that the server forgot stays open until its other calls have their answers. */
  readonly #open = new Set<Transport>();
  #session: Promise<Session> | undefined;
  #latest: Transport | undefined;
  /** Whether to ask for MCP 2026-07-28 first. That can crash an older stdio server, so those must refuse `initialize`. */
  #probes: boolean;
  #closed = false;

  constructor(name: string, server: McpServer, options: McpOptions, hooks: Hooks = {}) {
    this.name = name;
    this.#server = server;
    this.#options = { ...options, startSeconds: options.startSeconds ?? 120 };
    this.#hooks = hooks;
    this.#probes = "url" in server && URL.canParse(server.url) && !speaksSse(server);
    this.#login = "url" in server && !hasOwnAuth(server) ? new StoredLogin(server) : undefined;
  }

  async list(): Promise<Listed[]> {
    const { includeTools, excludeTools = [] } = this.#server;
    const { signal } = this.#options;
    try {
      const options = { ...this.#starting(), signal, cacheMode: "bypass" as const };
      const { tools } = await this.#send((client) => client.listTools(undefined, options));
      return (
        [...new Map(tools.map((listed) => [listed.name, listed])).values()]
          .filter(({ name }) => (includeTools?.includes(name) ?? true) && !excludeTools.includes(name))
          // Such a tool refuses a plain call.
          .filter(({ execution }) => execution?.taskSupport !== "required")
      );
    } catch (error) {
      signal?.throwIfAborted();
      const what = "url" in this.#server ? "url and headers" : "command and args";
      throw new SurefootError("config", this.#explain(`cannot be used (check its ${what})`, error));
    }
  }

  async call(
    listed: Listed,
    params: Omit<CallToolRequestParams, "name">,
    options: RequestOptions,
  ): Promise<CallToolResult> {
    // A write whose result misses its own schema has still happened, so that is no failure.
    const toolDefinition = { ...listed, outputSchema: undefined };
    const all = { ...options, timeout: LONGEST_TIMER, toolDefinition };
    const result = await this.use((client) => client.callTool({ ...params, name: listed.name }, all), options.signal);
    // An error often quotes the key that was refused. A login's tokens belong in no result at all.
    const secrets = result.isError ? this.#keys() : [...(this.#login?.secrets ?? [])];
    if (!secrets.some(Boolean)) return result;
    const hide = hiding(secrets);
    return JSON.parse(JSON.stringify(result, (_, value) => (typeof value === "string" ? hide(value) : value)));
  }

  /** Makes one request. It throws the server's `ProtocolError`, an `UncertainError`, or an `Error` if it did not run. */
  async use<T>(request: (client: Client) => Promise<T>, signal?: AbortSignal): Promise<T> {
    let isSent = false;
    try {
      return await this.#send((client) => {
        isSent = true;
        return request(client).catch((error) => {
          isSent = !wasNotTaken(error);
          throw error;
        });
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (!isSent) throw new Error(this.#explain("did not take the call", error));
      if (error instanceof ProtocolError && error.data !== CUT_SHORT) {
        throw new ProtocolError(error.code, this.#hide(error.message), error.data);
      }
      throw new UncertainError(this.#explain("was lost during the call", error));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.#latest instanceof StreamableHTTPClientTransport) {
      await Promise.race([this.#latest.terminateSession().catch(() => {}), sleep(1000, null, { ref: false })]);
    }
    await Promise.all([...this.#open].map((transport) => transport.close()));
  }

  async #send<T>(request: (client: Client) => Promise<T>, isResent = false): Promise<T> {
    const session = await this.#current();
    session.requests++;
    try {
      return await request(session.client);
    } catch (error) {
      if (isResent || !(await this.#isForgotten(session, error))) throw error;
      // As after a restart. The request was turned away, and the specification asks for a new session.
      this.#drop(session.transport);
      return await this.#send(request, true);
    } finally {
      if (--session.requests === 0 && session.transport !== this.#latest) void session.transport.close();
    }
  }

  /** The specification says 404. Many servers say 400, as they do to a bad request, so a ping tells the two apart. */
  async #isForgotten({ client, transport }: Session, error: unknown): Promise<boolean> {
    const status = httpStatus(error);
    if (transport.sessionId === undefined) return false;
    if (status !== 400) return status === 404 || status === 410;
    return client.ping(this.#starting()).then(
      () => false,
      (again) => httpStatus(again) === 400,
    );
  }

  /** Once a session has ended, the next request starts another. */
  #current(): Promise<Session> {
    if (this.#closed) throw new Error("it has been closed");
    if (this.#latest instanceof StdioTransport && this.#latest.ending) this.#drop(this.#latest);
    this.#session ??= this.#start().catch((error) => {
      this.#session = undefined;
      throw error;
    });
    return this.#session;
  }

  async #start(): Promise<Session> {
    const server = this.#server;
    const transport =
      "url" in server
        ? httpTransport(server, server.authProvider ?? this.#login?.authProvider)
        : new StdioTransport(server);
    this.#open.add(transport);
    this.#latest = transport;
    const mode = this.#probes ? "auto" : "legacy";
    const client = new TolerantClient({ ...this.#hooks.clientOptions, versionNegotiation: { mode } });
    this.#hooks.prepare?.(client);
    const starting = { ...this.#starting(), signal: this.#options.signal?.aborted ? undefined : this.#options.signal };
    const started = new AbortController();
    // The client times only its requests, and the older HTTP transport can hang before the first.
    const late = sleep(starting.timeout, null, { signal: started.signal, ref: false }).then(() => {
      throw new SdkError(SdkErrorCode.RequestTimeout, "late");
    });
    starting.signal?.addEventListener("abort", () => started.abort(), { signal: started.signal });
    try {
      await Promise.race([client.connect(transport, starting), late]);
    } catch (error) {
      await transport.close();
      this.#open.delete(transport);
      if (this.#probes || this.#closed || !(error instanceof ProtocolError)) throw error;
      this.#probes = true;
      return await this.#start().catch(() => {
        this.#probes = false;
        throw error;
      });
    } finally {
      started.abort();
    }
    client.onclose = () => {
      this.#open.delete(transport);
      this.#drop(transport);
    };
    this.#hooks.started?.(client);
    return { client, transport, requests: 0 };
  }

  #drop(transport: Transport): void {
    if (this.#latest === transport) this.#session = undefined;
  }

  #starting(): { timeout: number } {
    return { timeout: Number(this.#options.startSeconds) * 1000 };
  }

  #explain(what: string, error: unknown): string {
    const isLate = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
    const isClosed = error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed;
    const ending = isClosed && this.#latest instanceof StdioTransport ? this.#latest.ending : undefined;
    const why = isLate ? `it did not answer in ${this.#options.startSeconds} s` : (ending ?? describeFailure(error));
    const hint = this.#login && needsLogin(error) ? `. To sign in, run: surefoot login ${this.name}` : "";
    return `The MCP server "${this.name}" ${what}: ${clip(this.#hide(why), 1500)}${hint}`;
  }

  #hide(text: string): string {
    return hiding([...listSettings(this.#server), ...this.#keys()])(text);
  }

  /** The settings that are surely keys. A tool's own error keeps the others, such as a folder from `env`. */
  #keys(): (string | undefined)[] {
    const server = this.#server;
    const named = Object.entries(("url" in server ? server.headers : server.env) ?? {});
    return [
      ...named.filter(([name]) => KEY_NAME.test(name)).map(([, value]) => value),
      ...(this.#login?.secrets ?? []),
    ];
  }
}

function listSettings(server: McpServer): string[] {
  if (!("url" in server)) return Object.values(server.env ?? {});
  const query = URL.canParse(server.url) ? [...new URL(server.url).searchParams.values()] : [];
  return [server.url, ...query, ...Object.values(server.headers ?? {})];
}

function hasOwnAuth({ authProvider, headers = {} }: HttpServer): boolean {
  return authProvider !== undefined || Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
}
