// The gateway, apart from its transports: the servers behind it, their tools, and the runs of its clients.
import { setTimeout as sleep } from "node:timers/promises";
import type { Tool as Listed } from "@modelcontextprotocol/client";
import {
  type CallToolRequestParams,
  type ClientCapabilities,
  type Notification,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import type { McpServer } from "../../adapters/mcp/connection.js";
import type { Approvals } from "../../core/approvals.js";
import { errorMessage, SurefootError } from "../../core/errors.js";
import type { Journal } from "../../core/journal.js";
import type { JsonObject } from "../../core/json.js";
import { type Limits, resolveLimits } from "../../core/limits.js";
import { suggest } from "../../core/nearest.js";
import { clip } from "../../core/show.js";
import type { Trace } from "../../core/trace.js";
import { sessionSettings } from "../../session.js";
import type { Caller } from "./caller.js";
import { buildCatalog, type Catalog, type CatalogOptions } from "./catalog.js";
import { Content } from "./content.js";
import { RECEIPT } from "./plans.js";
import type { Reply } from "./results.js";
import { GatewayRun } from "./run.js";
import { Upstream } from "./upstream.js";

export type GatewayOptions = CatalogOptions & {
  servers?: Record<string, McpServer>;
  journal: Journal;
  input?: JsonObject;
  limits?: Partial<Limits>;
  trace?: Trace;
  approvals?: Approvals;
  /** Whether every write waits for approval. */
  ask?: boolean;
  /** How long a call waits for a decision from outside its client. */
  waitSeconds: number;
  /** What the clients can be asked by a server. */
  capabilities?: ClientCapabilities;
  /** Gives up starting the servers. */
  signal?: AbortSignal;
  /** Gets what the user should know, such as a server that is down. */
  warn(text: string): void;
};

/** Clients give up on a slow list, so a server that takes longer to start joins it later. */
const START_SECONDS = 10;
/** A call waits longer for its server, though not as long as clients wait for a call. */
const LATE_SECONDS = 30;
const RETRY_SECONDS = 5;
/** An idle run is dropped from memory, and read from the journal again if it is used. */
const MAX_IDLE_RUNS = 200;
const CLOSE_SECONDS = 2;

export class Gateway {
  readonly content: Content;
  readonly #options: GatewayOptions;
  readonly #upstreams: Upstream[];
  readonly #runs = new Map<string, GatewayRun>();
  readonly #listeners = new Set<(notification: Notification) => void>();
  readonly #waiting = new AbortController();
  readonly #closing = new AbortController();
  readonly #warned = new Set<string>();
  #catalog!: Catalog;
  /** Settles when the catalog is up to date. There is none until the servers have had their time to start. */
  #building: Promise<void> | undefined;
  /** Why the catalog could not be built again. */
  #fault: string | undefined;
  #retried = Date.now();

  private constructor(options: GatewayOptions) {
    const { elicitation, sampling } = options.capabilities ?? {};
    const shared = {
      // Roots are left out: a server such as the filesystem's would put them in place of the folders that the config gave it.
      capabilities: { ...(elicitation && { elicitation }), ...(sampling && { sampling }) },
      signal: this.#closing.signal,
      notify: (notification: Notification) => this.#tell(notification),
      toolsChanged: (isAnnounced: boolean) => this.#rebuild(isAnnounced),
    };
    this.#options = options;
    this.#upstreams = Object.entries(options.servers ?? {}).map(([name, server]) => new Upstream(name, server, shared));
    this.content = new Content(this.#upstreams);
  }

  /** It throws for a wrong config, and not for a server that is down. */
  static async open(options: GatewayOptions): Promise<Gateway> {
    const gateway = new Gateway(options);
    const upstreams = gateway.#upstreams;
    options.signal?.throwIfAborted();
    options.signal?.addEventListener("abort", () => gateway.#closing.abort());
    await within(START_SECONDS, Promise.all(upstreams.map((upstream) => upstream.list())));
    gateway.#building = buildCatalog(options, upstreams).then((catalog) => gateway.#adopt(catalog));
    await gateway.#building.catch(async (error) => {
      await gateway.close();
      throw error;
    });
    return gateway;
  }

  listen(listener: (notification: Notification) => void): void {
    this.#listeners.add(listener);
  }

  async listTools(): Promise<Listed[]> {
    this.#retry();
    await this.#building;
    return [
      ...[...this.#catalog.offered.values()].map(({ listed }) => listed),
      ...(this.#options.plans ? [RECEIPT] : []),
    ];
  }

  findListed(name: string): Listed | undefined {
    return this.#catalog.offered.get(name)?.listed;
  }

  async callTool(caller: Caller, { name, arguments: args = {} }: CallToolRequestParams): Promise<Reply> {
    if (name === RECEIPT.name && this.#options.plans) return this.#inRun(caller.run, (run) => run.receipt());
    if (!this.#catalog.offered.has(name)) await within(LATE_SECONDS, this.#awaitTool(name));
    const offered = this.#catalog.offered.get(name);
    if (offered) return this.#inRun(caller.run, (run) => run.call(caller, offered, args as JsonObject));
    const hint = suggest(name, [...this.#catalog.offered.keys()]);
    const message = [`No tool "${clip(name, 100)}".${hint}`, ...this.#listProblems()].join("\n");
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }

  /** Watches the resources that a `subscriptions/listen` request names, until the function that it gives is called. */
  async watchAll(params: unknown): Promise<() => void> {
    const uris: unknown = Object(params).notifications?.resourceSubscriptions;
    const stops = await Promise.allSettled(
      (Array.isArray(uris) ? uris : []).map((uri) => this.content.watch(String(uri))),
    );
    return () => {
      for (const stop of stops) if (stop.status === "fulfilled") stop.value();
    };
  }

  /** Audits a run whose client has left, so that the CLI and the app show how it ended. */
  async endRun(id: string): Promise<void> {
    const run = this.#runs.get(id);
    if (!run) return;
    await run.receipt().catch((error) => this.#options.warn(errorMessage(error)));
    if (run.busy === 0) this.#runs.delete(id);
  }

  /** Makes each call that waits for a decision return now. */
  stopWaiting(): void {
    this.#waiting.abort();
  }

  /** Settles when the calls so far have their results, also those whose client has gone. */
  async idle(): Promise<void> {
    await Promise.all([...this.#runs.keys()].map((id) => this.endRun(id)));
  }

  /** A write that is still in flight becomes uncertain. */
  async close(): Promise<void> {
    this.stopWaiting();
    this.#closing.abort();
    await Promise.all([
      ...this.#upstreams.map(({ connection }) => connection.close()),
      within(CLOSE_SECONDS, this.idle()),
    ]);
  }

  async #inRun(id: string, work: (run: GatewayRun) => Promise<Reply>): Promise<Reply> {
    try {
      const run = this.#runs.get(id) ?? this.#begin(id);
      run.busy++;
      return await work(run).finally(() => Object.assign(run, { busy: run.busy - 1, lastUsed: Date.now() }));
    } catch (error) {
      if (!(error instanceof SurefootError)) throw error;
      throw new ProtocolError(
        ProtocolErrorCode[error.code === "usage" ? "InvalidRequest" : "InternalError"],
        error.message,
      );
    }
  }

  #begin(id: string): GatewayRun {
    const { journal, input, limits, trace, approvals, ask, waitSeconds, warn } = this.#options;
    const run = new GatewayRun({
      id,
      journal,
      trace,
      approvals,
      askEveryWrite: ask,
      limits: resolveLimits(limits),
      settings: sessionSettings("gateway", { input }),
      agentConfig: async () => this.#catalog.agentConfig,
      waitSeconds,
      closing: this.#waiting.signal,
      needsReads: () => this.#catalog.needsReads,
      warn: (error) => warn(errorMessage(error)),
    });
    const idle = [...this.#runs].filter(([, { busy }]) => busy === 0).sort(([, a], [, b]) => b.lastUsed - a.lastUsed);
    for (const [old] of idle.slice(MAX_IDLE_RUNS)) void this.endRun(old);
    this.#runs.set(id, run);
    return run;
  }

  /** Starts the servers that are down again, unless that was tried a moment ago. */
  #retry(): void {
    if (Date.now() - this.#retried <= RETRY_SECONDS * 1000) return;
    this.#retried = Date.now();
    for (const upstream of this.#upstreams) if (upstream.problem && !upstream.isListing) void upstream.list();
  }

  /** Settles when a server has brought the tool, or when none is left that could. */
  #awaitTool(name: string): Promise<void> {
    this.#retry();
    const arrivals = this.#upstreams.map(async ({ listed }) => {
      await listed;
      await this.#building;
      if (!this.#catalog.offered.has(name)) throw new Error("This server does not have it.");
    });
    return Promise.any(arrivals).catch(() => {});
  }

  #rebuild(isAnnounced: boolean): void {
    const shown = () => JSON.stringify([...this.#catalog.offered.values()].map(({ listed }) => listed));
    this.#building &&= this.#building
      .then(async () => {
        const before = shown();
        this.#adopt(await buildCatalog(this.#options, this.#upstreams, this.#catalog));
        if (isAnnounced || shown() !== before) this.#tell({ method: "notifications/tools/list_changed" });
      })
      .catch((error) => {
        this.#fault = `The tools stay as they were. ${errorMessage(error)}`;
        this.#options.warn(this.#fault);
      });
  }

  #adopt(catalog: Catalog): void {
    if (this.#options.plans && catalog.offered.has(RECEIPT.name)) {
      throw new SurefootError(
        "config",
        'With --plans, no other tool can be named "receipt". Leave it out with excludeTools.',
      );
    }
    this.#catalog = catalog;
    this.#fault = undefined;
    if (this.#closing.signal.aborted) return;
    for (const text of [...this.#listProblems(), ...catalog.warnings].filter((one) => !this.#warned.has(one))) {
      this.#warned.add(text);
      this.#options.warn(text);
    }
  }

  #listProblems(): string[] {
    return [...this.#upstreams.map(({ problem }) => problem), this.#fault].filter((text) => text !== undefined);
  }

  #tell(notification: Notification): void {
    for (const listener of this.#listeners) listener(notification);
  }
}

function within(seconds: number, work: Promise<unknown>): Promise<unknown> {
  const over = new AbortController();
  return Promise.race([work, sleep(seconds * 1000, null, { signal: over.signal })]).finally(() => over.abort());
}
