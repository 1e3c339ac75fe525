// One server behind the gateway. It passes a client's request on, and what the server says meanwhile back.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  type ClientCapabilities,
  type Tool as Listed,
  LOG_LEVEL_META_KEY,
  type Notification,
  type Progress,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  type ServerCapabilities,
} from "@modelcontextprotocol/client";
import { Connection, LONGEST_TIMER, type McpServer } from "../../adapters/mcp/connection.js";
import { errorMessage } from "../../core/errors.js";
import type { Caller } from "./caller.js";

export type UpstreamOptions = {
  /** What servers are told that they may ask of a client. */
  capabilities: ClientCapabilities;
  signal: AbortSignal;
  /** Gets what the server says that belongs to no request. */
  notify(notification: Notification): void;
  /** `isAnnounced` if the server itself said so. */
  toolsChanged(isAnnounced: boolean): void;
};

const LISTS = ["resources", "prompts"] as const;

export class Upstream {
  readonly connection: Connection;
  tools: Listed[] = [];
  /** Why its tools could not be listed. */
  problem: string | undefined;
  capabilities: ServerCapabilities = {};
  isListing = false;
  readonly #options: UpstreamOptions;
  readonly #callers = new Set<Caller>();
  /** For each resource that clients watch: how many do, and how to stop. */
  readonly #watched = new Map<string, { clients: number; stop: Promise<() => Promise<unknown>> }>();
  #listing: Promise<void> = Promise.resolve();
  #isModern = false;

  constructor(name: string, server: McpServer, options: UpstreamOptions) {
    this.#options = options;
    this.problem = `The MCP server "${name}" is still starting.`;
    const on = (onChanged: () => void) => ({ autoRefresh: false, debounceMs: 0, onChanged });
    const passOn = (list: string) => on(() => options.notify({ method: `notifications/${list}/list_changed` }));
    const listChanged = {
      tools: on(() => void this.list(true)),
      ...Object.fromEntries(LISTS.map((list) => [list, passOn(list)])),
    };
    this.connection = new Connection(name, server, options, {
      clientOptions: { capabilities: options.capabilities, listChanged },
      prepare: (client) => this.#prepare(client),
      started: (client) => this.#started(client),
    });
  }

  /** Settles when the readings of the list so far have ended. */
  get listed(): Promise<void> {
    return this.#listing;
  }

  /** Reads the list of tools. Readings take turns, so that an old list never replaces a newer one. */
  list(isAnnounced = false): Promise<void> {
    this.#listing = this.#listing.then(async () => {
      this.isListing = true;
      try {
        this.tools = await this.connection.list();
        this.problem = undefined;
      } catch (error) {
        this.problem = errorMessage(error);
      }
      this.isListing = false;
      if (!this.#options.signal.aborted) this.#options.toolsChanged(isAnnounced);
    });
    return this.#listing;
  }

  /** Sends a request for `caller`. `send` gets what to add to its parameters, and its options. */
  async relay<T>(
    caller: Caller,
    send: (params: object, options: RequestOptions) => Promise<T>,
    onProgress?: (progress: Progress) => void,
  ): Promise<T> {
    const { _meta: { progressToken, ...meta } = {}, envelope, inputResponses, signal, notify } = caller.request;
    const onprogress = (progress: Progress) => {
      onProgress?.(progress);
      if (progressToken === undefined || signal.aborted) return;
      notify({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(() => {});
    };
    const { elicitation, sampling, roots } = caller.capabilities;
    const modern = this.#isModern && {
      _meta: {
        ...meta,
        [CLIENT_CAPABILITIES_META_KEY]: { elicitation, sampling, roots },
        [LOG_LEVEL_META_KEY]: caller.isModern ? Object(envelope)[LOG_LEVEL_META_KEY] : "debug",
      },
      inputResponses,
      requestState: caller.request.requestState(),
    };
    this.#callers.add(caller);
    try {
      const options = { signal, onprogress, timeout: LONGEST_TIMER, allowInputRequired: true };
      return await send(modern || (Object.keys(meta).length > 0 ? { _meta: meta } : {}), options);
    } finally {
      this.#callers.delete(caller);
    }
  }

  /** Has the server report changes of a resource, until each caller has used the function that it got. */
  async watch(uri: string): Promise<() => void> {
    const watch = this.#watched.get(uri) ?? { clients: 0, stop: this.#subscribe(uri) };
    watch.clients++;
    this.#watched.set(uri, watch);
    const leave = () => {
      if (--watch.clients > 0) return;
      this.#watched.delete(uri);
      watch.stop.then((stop) => stop()).catch(() => {});
    };
    await watch.stop.catch((error) => {
      leave();
      throw error;
    });
    return leave;
  }

  #subscribe(uri: string): Promise<() => Promise<unknown>> {
    return this.connection.use(async (client) => {
      if (client.getProtocolEra() === "modern") return (await client.listen({ resourceSubscriptions: [uri] })).close;
      await client.subscribeResource({ uri });
      return () => client.unsubscribeResource({ uri });
    });
  }

  #prepare(client: Client): void {
    const { capabilities, notify } = this.#options;
    client.setNotificationHandler("notifications/resources/updated", ({ method, params: { uri } }) =>
      notify({ method, params: { uri } }),
    );
    client.setNotificationHandler("notifications/message", async (notification) => {
      const { level, data, logger } = notification.params;
      const caller = this.#findCaller();
      if (caller) await caller.request.log(level, data, logger);
      else notify(notification);
    });
    client.fallbackRequestHandler = async ({ method, params }, { mcpReq: { signal } }) => {
      const needed = { "elicitation/create": "elicitation", "sampling/createMessage": "sampling" }[method];
      if (!needed || !(needed in capabilities)) throw new ProtocolError(ProtocolErrorCode.MethodNotFound, method);
      const caller = this.#findCaller();
      if (!caller || caller.isModern || !(needed in caller.capabilities)) {
        throw new ProtocolError(ProtocolErrorCode.InvalidRequest, `The gateway has no client that can take ${method}.`);
      }
      return caller.request.send(
        { method: method as "elicitation/create", params },
        { signal, timeout: LONGEST_TIMER },
      );
    };
  }

  #started(client: Client): void {
    this.#isModern = client.getProtocolEra() === "modern";
    this.capabilities = client.getServerCapabilities() ?? {};
    // A new session knows nothing of the last one's subscriptions.
    for (const [uri, watch] of this.#watched) {
      watch.stop = this.#subscribe(uri);
      watch.stop.catch(() => {});
    }
  }

  /** A server does not say which request it is working on, so one run must never get what may be another's. */
  #findCaller(): Caller | undefined {
    const callers = [...this.#callers];
    return callers.every(({ run }) => run === callers[0]?.run) ? callers.at(-1) : undefined;
  }
}
