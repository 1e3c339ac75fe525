// The gateway on Streamable HTTP: sessions for older clients, and one exchange for each request of MCP 2026-07-28.
import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  localhostAllowedHostnames,
  type Notification,
  ProtocolErrorCode,
  validateHostHeader,
  validateOriginHeader,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { MAX_MESSAGE_BYTES } from "../../adapters/mcp/lines.js";
import { longNumbersAsWritten } from "../../adapters/mcp/numbers.js";
import { errorMessage, SurefootError } from "../../core/errors.js";
import { isObject, type Json, parseJson } from "../../core/json.js";
import { newId } from "../../runtime/execution/runner.js";
import type { Gateway } from "./gateway.js";
import { GatewayServer, type Link } from "./protocol.js";

export type HttpOptions = {
  host: string;
  port: number;
  token?: string /** The run of every request that names none. */;
  id?: string;
};

type HttpSession = {
  server: GatewayServer;
  transport: WebStandardStreamableHTTPServerTransport;
  /** Requests and streams that are open, and when the last one closed. */
  open: number;
  lastUsed: number;
};

/** Clients often leave without ending their session. Past this many, the one that has been idle longest is ended. */
const MAX_SESSIONS = 1000;
const IDLE_HOURS = 12;
const LOOPBACK = ["127.0.0.1", "localhost", "::1"];

class Refusal extends Error {
  readonly status: number;
  readonly code: number;

  constructor(status: number, message: string, code = -32000) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export async function serveHttp(gateway: () => Promise<Gateway>, options: HttpOptions) {
  const { host, port, token } = options;
  if (!LOOPBACK.includes(host) && !token) {
    throw new SurefootError("usage", `Others can reach ${host}, so it needs a token. Set SUREFOOT_TOKEN.`);
  }
  const endpoint = new Endpoint(gateway, options);
  const server = createServer((incoming, outgoing) => void endpoint.handle(incoming, outgoing));
  // A client that reuses a connection just as it is closed cannot know whether its write ran.
  server.keepAliveTimeout = 120_000;
  await once(server.listen(port, host), "listening").catch((cause) => {
    const why = cause.code === "EADDRINUSE" ? "it is in use" : errorMessage(cause);
    throw new SurefootError("usage", `Cannot listen on port ${port}: ${why}. With --port 0 any free port is taken.`);
  });
  gateway().then(
    (one) => one.listen((notification) => endpoint.tell(notification)),
    () => {},
  );
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      server.close().closeAllConnections();
      await endpoint.close();
    },
  };
}

class Endpoint {
  readonly #gateway: () => Promise<Gateway>;
  readonly #options: HttpOptions;
  readonly #sessions = new Map<string, HttpSession>();
  /** For each request, whether its whole response went out. */
  readonly #sent = new WeakMap<Request, Promise<boolean>>();
  readonly #sharedRun = newId();
  readonly #modern = createMcpHandler(({ requestInfo }) => this.#makeModern(requestInfo), { legacy: "reject" });

  constructor(gateway: () => Promise<Gateway>, options: HttpOptions) {
    this.#gateway = gateway;
    this.#options = options;
  }

  async handle(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    try {
      this.#admit(incoming);
      const gone = new AbortController();
      const headers = incoming.headers as Record<string, string>;
      const request = new Request("http://localhost/mcp", { method: incoming.method, headers, signal: gone.signal });
      const closed = once(outgoing, "close").catch(() => {});
      let isFinished = false;
      outgoing.once("finish", () => {
        isFinished = true;
      });
      this.#sent.set(
        request,
        closed.then(() => isFinished),
      );
      void closed.then(() => isFinished || gone.abort());
      const body = incoming.method === "POST" ? await readBody(incoming) : undefined;
      await respond(await this.#route(request, body, closed), outgoing);
    } catch (error) {
      const { status, code, message } =
        error instanceof Refusal ? error : new Refusal(500, errorMessage(error), -32603);
      if (outgoing.headersSent) return void outgoing.destroy();
      if (status === 401) outgoing.setHeader("www-authenticate", "Bearer");
      outgoing.writeHead(status, { "content-type": "application/json", connection: "close" });
      outgoing.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }));
    }
  }

  /** Log messages that belong to no request are dropped, since they may be about any client. */
  tell(notification: Notification): void {
    const { notify } = this.#modern;
    const passOn = {
      "notifications/tools/list_changed": notify.toolsChanged,
      "notifications/prompts/list_changed": notify.promptsChanged,
      "notifications/resources/list_changed": notify.resourcesChanged,
      "notifications/resources/updated": () => notify.resourceUpdated(String(notification.params?.uri)),
    }[notification.method];
    if (!passOn) return;
    passOn();
    for (const { server } of this.#sessions.values()) server.tell(notification);
  }

  async close(): Promise<void> {
    await Promise.all([this.#modern.close(), ...[...this.#sessions.values()].map(({ server }) => server.close())]);
  }

  /** Any page in the user's browser can send requests to loopback. */
  #admit({ headers, method }: IncomingMessage): void {
    const { host, token } = this.#options;
    const isLocal = validateHostHeader(headers.host, localhostAllowedHostnames()).ok;
    if (
      (LOOPBACK.includes(host) && !token && !isLocal) ||
      !validateOriginHeader(headers.origin, localhostAllowedHostnames()).ok
    ) {
      throw new Refusal(403, "Requests from other sites are refused.");
    }
    const digest = (text = "") => createHash("sha256").update(text).digest();
    if (token && !timingSafeEqual(digest(token), digest(/^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1]))) {
      throw new Refusal(401, "Send the gateway's token as a bearer token.");
    }
    if (!/^(GET|POST|DELETE)$/.test(String(method))) throw new Refusal(405, "Use POST, GET or DELETE.");
  }

  async #route(request: Request, parsedBody: Json | undefined, closed: Promise<unknown>): Promise<Response> {
    if (!(await isLegacyRequest(request, parsedBody))) {
      if (isObject(parsedBody) && parsedBody.method === "subscriptions/listen") {
        const stop = await (await this.#gateway()).watchAll(parsedBody.params);
        void closed.then(stop);
      }
      return this.#modern.fetch(request, { parsedBody });
    }
    const id = request.headers.get("mcp-session-id");
    const session = isInitializeRequest(parsedBody) ? await this.#begin() : this.#sessions.get(id ?? "");
    if (!session && id) throw new Refusal(404, "Session not found. Start a new one with initialize.", -32001);
    if (!session) throw new Refusal(400, "The request has no Mcp-Session-Id. Start a session with initialize.");
    session.open++;
    void closed.then(() => Object.assign(session, { open: session.open - 1, lastUsed: Date.now() }));
    return session.transport.handleRequest(request, { parsedBody });
  }

  async #begin(): Promise<HttpSession> {
    const idle = [...this.#sessions.values()].filter(({ open }) => open === 0).sort((a, b) => a.lastUsed - b.lastUsed);
    for (const { server, lastUsed } of idle) {
      if (this.#sessions.size >= MAX_SESSIONS || Date.now() - lastUsed > IDLE_HOURS * 3_600_000) await server.close();
    }
    if (this.#sessions.size >= MAX_SESSIONS) throw new Refusal(503, `${MAX_SESSIONS} sessions are in use already.`);
    const [id, run] = [randomUUID(), newId()];
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessioninitialized: () => void this.#sessions.set(id, session),
    });
    const server = new GatewayServer(this.#gateway, "legacy", this.#link(run));
    const session = { server, transport, open: 0, lastUsed: Date.now() };
    server.server.onclose = () => {
      this.#sessions.delete(id);
      server.stopWatching();
      this.#gateway()
        .then((gateway) => gateway.endRun(run))
        .catch(() => {});
    };
    await server.connect(transport);
    return session;
  }

  async #makeModern(request: Request | undefined): Promise<GatewayServer> {
    const server = new GatewayServer(this.#gateway, "modern", this.#link(this.#sharedRun));
    if (request?.headers.get("mcp-method") !== "tools/call") return server;
    const gateway = await this.#gateway();
    server.findSchema = (tool) => gateway.findListed(tool)?.inputSchema;
    return server;
  }

  #link(unnamed: string): Link {
    return ({ http }) => ({
      run: http?.req?.headers.get("surefoot-run") || this.#options.id || unnamed,
      replied: async () => (http?.req && this.#sent.get(http.req)) ?? false,
    });
  }
}

async function readBody(incoming: IncomingMessage): Promise<Json> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw new Refusal(413, `A request can be at most ${MAX_MESSAGE_BYTES / 2 ** 20} MB.`);
    chunks.push(chunk);
  }
  const body = parseJson(Buffer.concat(chunks).toString());
  if (body === undefined) throw new Refusal(400, "The body is not JSON.", ProtocolErrorCode.ParseError);
  return body;
}

/** The official server writes each message as one chunk. */
async function respond({ status, headers, body }: Response, outgoing: ServerResponse): Promise<void> {
  outgoing.writeHead(status, Object.fromEntries(headers));
  const reader = body?.getReader();
  const stop = () => void reader?.cancel().catch(() => {});
  if (outgoing.destroyed) return stop();
  outgoing.once("close", stop);
  // A stream may stay silent for long, and its client waits for the headers. A quick reply goes out with them.
  const flush = setTimeout(() => outgoing.flushHeaders(), 20);
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    outgoing.write(longNumbersAsWritten(Buffer.from(chunk.value).toString()));
  }
  clearTimeout(flush);
  outgoing.end();
}
