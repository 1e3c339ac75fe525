// An MCP client of the gateway. It speaks JSON-RPC itself, and the person decides as they would with the CLI.
import { sleep } from "../clock.mjs";
import { Crash } from "../disk.mjs";
import { OWN_PATH } from "../jobs.mjs";
import { ROUTINES, routineText } from "../routines.mjs";
import { equipmentOf } from "../tools.mjs";
import { appLoop } from "./app-loop.mjs";

/** The gateway keeps a run for a moment after each call. */
const LINGER_MILLISECONDS = 1000;

export const gatewayFace = {
  name: "gateway",
  weight: 2,
  edits: true,
  oneTurn: true,
  routines: true,
  isIn: (product) => "Gateway" in product,
  open(stage) {
    const { product, journal, user: id, turns } = stage;
    const { tools: parts, probes } = equipmentOf(stage);
    const tools = parts.map(({ name, input, run }) => product.tool({ name, input, run }));
    const contracts = Object.fromEntries(parts.map(({ name, contract }) => [name, contract]));
    const input = { ...stage.input, path: OWN_PATH };
    const options = { tools, contracts, probes, input, plans: true, waitSeconds: 0, warn() {} };
    const loop = appLoop(stage, tools);
    const limits = product.resolveLimits();
    const inDoubt = new Map();
    let doubts = 0;
    let client;

    /** The client sends a routine's text as a plan or program of its own. */
    function toParams({ toolName, input }) {
      const job = turns.flat().find(({ number }) => toolName === `routine${number}`);
      if (!job) return { name: toolName, arguments: input };
      return { name: `run_${ROUTINES[job.by]}`, arguments: { text: routineText(stage, job) } };
    }

    async function send(call) {
      const { content, isError } = await client.request("tools/call", toParams(call));
      const text = content.map((part) => part.text).join("\n");
      // A model that was told of the doubt knows that the news of a settlement is about this call, and no equal one.
      if (!isError) return { status: "ok", value: `${text}${inDoubt.get(call.toolCallId) ?? ""}` };
      if (/^It is not known/m.test(text)) inDoubt.set(call.toolCallId, ` ref-00${++doubts}-`);
      return { status: /^(It has not run|It is not known)/m.test(text) ? "pending" : "error", error: text };
    }

    async function serve(first) {
      await sleep(LINGER_MILLISECONDS);
      await first();
      if (!client?.isAlive()) client = await connect(stage, options);
      await loop.carryOn(send);
      const { structuredContent } = await client.request("tools/call", { name: "receipt" });
      return { ...structuredContent, calls: (await product.agent({ journal, tools: [] }).show(id)).calls };
    }

    return {
      say: (text) => serve(() => loop.begin(text)),
      decide: (request, { verdict, edit, result }) =>
        serve(() => product.decideInJournal(id, { journal, limits }, request.id, { verdict, args: edit, result })),
    };
  },
};

/** Starts a gateway. Once its process has crashed it can reach neither the journal nor its client. */
async function connect({ product, journal, lock, world, user }, options) {
  const before = world.crashesOf(user);
  const isAlive = () => world.crashesOf(user) === before;
  const waiting = new Map();
  const wire = {
    async start() {},
    async close() {},
    async send(message) {
      waiting.get(message.id)?.(isAlive() ? message : undefined);
      if (!isAlive()) throw new Crash();
    },
  };
  const own = (...args) => (isAlive() ? journal.own(...args) : Promise.reject(new Crash()));
  const gateway = await product.Gateway.open({ ...options, journal: { ...journal, own, lock } });
  product.serveConnection(wire, async () => gateway, user);

  async function request(method, params) {
    const id = waiting.size + 1;
    const reply = await new Promise((resolve) => {
      waiting.set(id, resolve);
      wire.onmessage({ jsonrpc: "2.0", id, method, params });
    });
    if (!reply) throw new Crash();
    if (reply.error) throw new Error(reply.error.message);
    return reply.result;
  }
  const clientInfo = { name: "simulation", version: "1" };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  return { request, isAlive };
}
