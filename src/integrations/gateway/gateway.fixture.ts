import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { resolveLimits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import type { Tool } from "../../core/tool.js";
import type { Decided } from "../../runtime/execution/decisions.js";
import { decideInJournal } from "../../runtime/session/engine.js";
import { serveConnection } from "./connection.js";
import { Gateway, type GatewayOptions } from "./gateway.js";

export const ERAS = ["2025", "2026"] as const;

export type ClientOptions = { era?: string; onAsk?: (message: string) => unknown; run?: string };

export function makeClient({ era = "2025", onAsk }: ClientOptions = {}): Client {
  const mode = era === "2026" ? { pin: "2026-07-28" } : "legacy";
  const options = { versionNegotiation: { mode } as const, capabilities: onAsk && { elicitation: {} } };
  const client = new Client({ name: "test", version: "1" }, options as never);
  if (onAsk)
    client.setRequestHandler(
      "elicitation/create",
      async ({ params }) => ({ action: await onAsk(params.message) }) as never,
    );
  onTestFinished(() => client.close());
  return client;
}

export const textOf = ({ content }: { content?: unknown }) =>
  (content as { text?: string }[]).map(({ text }) => text).join("\n");

/** A gateway in this process. Each `connect` is a new client of it. */
export async function openGateway(options: Partial<GatewayOptions> = {}) {
  const { journal = memory() } = options;
  const warnings: string[] = [];
  const gateway = await Gateway.open({ waitSeconds: 0, warn: (text) => warnings.push(text), ...options, journal });
  onTestFinished(() => gateway.close());
  return {
    gateway,
    journal,
    warnings,
    decide: (decided: Decided, request?: string) =>
      decideInJournal("run", { journal, limits: resolveLimits() }, request, decided),
    async connect(given: ClientOptions = {}) {
      const [near, far] = InMemoryTransport.createLinkedPair();
      serveConnection(far, async () => gateway, given.run ?? "run");
      const client = makeClient(given);
      await client.connect(near);
      const call = (name: string, args = {}, more = {}) => client.callTool({ name, arguments: args }, more);
      return { client, call, wire: far, say: async (...all: Parameters<typeof call>) => textOf(await call(...all)) };
    },
  };
}

/** A bank whose `log` is what really happened. A payment does not return until `hold` settles. */
export function bank() {
  const input = { type: "object", properties: { to: { type: "string" }, amount: { type: "number" } } };
  const world = { log: [] as string[], hold: Promise.resolve<unknown>(undefined), tools: [] as Tool[] };
  const write = (name: string): Tool => ({
    name,
    input,
    async run({ to = "", amount = "" }) {
      if (to === "nobody") throw new Error("There is no such account.");
      const number = world.log.push(`${name} ${to} ${amount}`.trim());
      await world.hold;
      return { number };
    },
  });
  world.tools = [
    write("pay"),
    write("refund"),
    { ...write("wipe"), hidden: true },
    { name: "balance", effect: "read", run: () => 100 },
  ];
  return world;
}
