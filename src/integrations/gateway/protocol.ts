// The MCP server that a client sees. It answers `initialize` at once, while the servers behind it still start.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  isInputRequiredResult,
  McpServer,
  type Notification,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { VERSION } from "../../core/version.js";
import type { Caller } from "./caller.js";
import type { Gateway } from "./gateway.js";

/** What a transport knows about a request. */
export type Link = (context: ServerContext) => Pick<Caller, "run" | "replied">;

const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
};
const MAX_SUBSCRIPTIONS = 1000;

export class GatewayServer extends McpServer {
  readonly #gateway: () => Promise<Gateway>;
  readonly #isModern: boolean;
  /** The resources that this client watches. */
  readonly #watched = new Map<string, () => void>();
  /** The official HTTP handler checks a call's `Mcp-Param-*` headers against the schema that this gives. */
  findSchema: (tool: string) => Record<string, unknown> | undefined = () => undefined;

  constructor(gateway: () => Promise<Gateway>, era: "legacy" | "modern", link: Link) {
    super({ name: "surefoot", version: VERSION }, { logger: {} });
    this.#gateway = gateway;
    this.#isModern = era === "modern";
    this.server.registerCapabilities(CAPABILITIES);
    this.#serveTools(link);
    this.#serveContent(link);
  }

  override toolInputSchemaJson(tool: string) {
    return this.findSchema(tool);
  }

  /** Passes on what a server said outside any request. */
  tell(notification: Notification): void {
    const { method, params } = notification;
    // The newer protocol's subscriptions are filtered by the official server.
    if (method === "notifications/resources/updated" && !this.#isModern && !this.#watches(String(params?.uri))) return;
    const isLog = method === "notifications/message";
    if (isLog && this.#isModern) return;
    (isLog ? this.server.sendLoggingMessage(params as never) : this.server.notification(notification)).catch(() => {});
  }

  stopWatching(): void {
    for (const stop of this.#watched.values()) stop();
    this.#watched.clear();
  }

  /** An update may name a part of the resource that was subscribed to. */
  #watches(uri: string): boolean {
    return [...this.#watched.keys()].some((watched) => uri.startsWith(watched));
  }

  #toCaller(context: ServerContext, link: Link): Caller {
    const { mcpReq: request } = context;
    const stated: ClientCapabilities | undefined = this.#isModern
      ? Object(request.envelope)[CLIENT_CAPABILITIES_META_KEY]
      : this.server.getClientCapabilities();
    return { ...link(context), request, capabilities: stated ?? {}, isModern: this.#isModern };
  }

  #serveTools(link: Link): void {
    const { server } = this;
    server.setRequestHandler("tools/list", async () => ({ tools: await (await this.#gateway()).listTools() }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const gateway = await this.#gateway();
      const result = await gateway.callTool(this.#toCaller(context, link), params);
      if (isInputRequiredResult(result)) return result;
      return server.projectCallToolResult(result, gateway.findListed(params.name)?.outputSchema);
    });
  }

  #serveContent(link: Link): void {
    const { server } = this;
    const content = async () => (await this.#gateway()).content;
    const items = <T>(all: { item: T }[]) => all.map(({ item }) => item);
    server.setRequestHandler("resources/list", async () => ({
      resources: items(await (await content()).listResources()),
    }));
    server.setRequestHandler("resources/templates/list", async () => ({
      resourceTemplates: items(await (await content()).listTemplates()),
    }));
    server.setRequestHandler("resources/read", async ({ params }, context) =>
      (await content()).read(this.#toCaller(context, link), params.uri),
    );
    server.setRequestHandler("resources/subscribe", async ({ params: { uri } }) => {
      if (this.#watched.size >= MAX_SUBSCRIPTIONS) {
        throw new ProtocolError(ProtocolErrorCode.InvalidRequest, `A client can watch ${MAX_SUBSCRIPTIONS} resources.`);
      }
      const stop = await (await content()).watch(uri);
      this.#watched.get(uri)?.();
      this.#watched.set(uri, stop);
      return {};
    });
    server.setRequestHandler("resources/unsubscribe", ({ params: { uri } }) => {
      this.#watched.get(uri)?.();
      this.#watched.delete(uri);
      return {};
    });
    server.setRequestHandler("prompts/list", async () => ({
      prompts: (await (await content()).listPrompts()).map(({ item, name }) => ({ ...item, name })),
    }));
    server.setRequestHandler("prompts/get", async ({ params }, context) =>
      (await content()).getPrompt(this.#toCaller(context, link), params),
    );
    server.setRequestHandler("completion/complete", async ({ params }, context) =>
      (await content()).complete(this.#toCaller(context, link), params),
    );
  }
}
