import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { official } from "../../adapters/mcp/servers.fixture.js";
import { ERAS, makeClient, openGateway } from "./gateway.fixture.js";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "surefoot-gateway-")));
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs in the server's process. `add` lists a new tool, `hang` never answers, and `heard` gives the notifications. */
function serve(names) {
  const heard = [];
  const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const lines = require("node:readline").createInterface({ input: process.stdin });
  lines.on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return heard.push(method);
    const hello = { capabilities: { tools: { listChanged: true } }, serverInfo: { name: "s", version: "1" } };
    if (method === "initialize") return send({ id, result: { protocolVersion: "2025-06-18", ...hello } });
    if (method === "tools/list")
      return send({ id, result: { tools: names.map((name) => ({ name, inputSchema: {} })) } });
    if (params.name === "add") names.push(params.arguments.name);
    if (params.name === "add") send({ method: "notifications/tools/list_changed" });
    if (params.name === "refuse") return send({ id, error: { code: -32602, message: "Not so." } });
    if (params.name === "hang")
      return send({ method: "notifications/progress", params: { ...params._meta, progress: 1 } });
    send({ id, result: { content: [{ type: "text", text: heard.join() }] } });
  });
}
const mock = (...names: string[]) => ({
  command: process.execPath,
  args: ["-e", `(${serve})(${JSON.stringify(names)})`],
});
const DOWN = { command: "no-such-program" };
const namesOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);

test("tools, results, resources and prompts are what the server itself gives", async () => {
  const direct = makeClient();
  await direct.connect(new StdioClientTransport({ ...official("everything"), stderr: "ignore" }));
  const servers = { files: official("filesystem", folder), everything: official("everything") };
  const { client } = await (await openGateway({ servers })).connect();
  const plain = (await direct.listTools()).tools.filter(({ execution }) => execution?.taskSupport !== "required");
  expect((await client.listTools()).tools.slice(-plain.length)).toEqual(plain);
  const [{ uri }] = (await direct.listResources()).resources;
  for (const ask of [
    (one) => one.callTool({ name: "get-tiny-image" }),
    (one) => one.callTool({ name: "get-annotated-message", arguments: { messageType: "error" } }),
    (one) => one.callTool({ name: "get-structured-content", arguments: { location: "Chicago" } }),
    (one) => one.listResources(),
    (one) => one.listResourceTemplates(),
    (one) => one.readResource({ uri }),
    (one) => one.listPrompts(),
    (one) => one.getPrompt({ name: "args-prompt", arguments: { city: "Ely" } }),
    (one) =>
      one.complete({
        ref: { type: "ref/prompt", name: "completable-prompt" },
        argument: { name: "department", value: "E" },
      }),
  ]) {
    expect(await ask(client)).toEqual(await ask(direct));
  }
});

test("a server's question and its updates of a resource reach the client", async () => {
  const servers = { everything: official("everything") };
  const { connect } = await openGateway({ servers, capabilities: { elicitation: {} } });
  const { client, say } = await connect({ onAsk: () => "decline" });
  expect(await say("trigger-elicitation-request")).toMatch(/declined/);
  const updated = vi.fn();
  client.setNotificationHandler("notifications/resources/updated", updated);
  await client.subscribeResource({ uri: "demo://resource/dynamic/text/1" });
  await say("toggle-subscriber-updates");
  await expect.poll(() => updated, { timeout: 10_000 }).toHaveBeenCalled();
});

describe.each(ERAS)("for a client of %s", (era) => {
  const connect = async (...names: string[]) =>
    (await openGateway({ servers: { s: mock(...names) } })).connect({ era });

  test("progress and cancellation pass through", async () => {
    const { call, say } = await connect("hang", "heard");
    const stop = new AbortController();
    await expect(call("hang", {}, { signal: stop.signal, onprogress: () => stop.abort() })).rejects.toThrow();
    await expect.poll(() => say("heard")).toMatch(/notifications\/cancelled/);
  });

  test("a change of the list passes through", async () => {
    const { client, call } = await connect("add");
    const changed = vi.fn();
    client.setNotificationHandler("notifications/tools/list_changed", changed);
    if (era === "2026") await client.listen({ toolsListChanged: true });
    await call("add", { name: "more" });
    await expect.poll(() => changed).toHaveBeenCalled();
    expect(await namesOf(client)).toEqual(["add", "more"]);
  });

  test("a server's protocol error stays one", async () => {
    await expect((await connect("refuse")).call("refuse")).rejects.toMatchObject({ code: -32602 });
  });
});

describe("a server that is down", () => {
  test("takes only its own tools with it, and is named", async () => {
    const { connect, warnings } = await openGateway({
      servers: { up: mock("save"), shop: DOWN },
      contracts: { refund: { approval: true } },
    });
    const { client, call } = await connect();
    expect(await namesOf(client)).toEqual(["save"]);
    expect(warnings[0]).toMatch(/"shop".*no-such-program/);
    await expect(call("refund")).rejects.toThrow(/"shop"/);
  });

  test("makes a rule that needs it refuse", async () => {
    const policy = {
      contracts: { save: { requires: ["open()"], undo: "shop.unsave({})" } },
      probes: { "open()": "hours.get({}).open" },
    };
    const { connect } = await openGateway({ servers: { up: mock("save"), shop: DOWN }, ...policy });
    expect(await (await connect()).say("save")).toMatch(/Not run.*No server offers hours.get/s);
  });

  test("does not free a tool from the contract under its longer name", async () => {
    const { connect } = await openGateway({
      servers: { a: mock("save"), b: DOWN },
      contracts: { "a.save": { approval: true } },
    });
    const { client, say } = await connect();
    expect(await namesOf(client)).toEqual(["a.save"]);
    expect(await say("a.save")).toMatch(/waits/);
  });

  /** The server cannot start until the gateway is open, and the pause between tries has then passed. */
  async function openLate(name: string, options = {}, milliseconds = 0) {
    const script = join(folder, `${name}.cjs`);
    const opened = await openGateway({ servers: { late: { command: process.execPath, args: [script] } }, ...options });
    writeFileSync(script, `setTimeout(() => ${mock("save").args[1]}, ${milliseconds});`);
    skipSeconds(10);
    return opened.connect();
  }

  function skipSeconds(seconds: number) {
    vi.setSystemTime(Date.now() + seconds * 1000);
    onTestFinished(() => void vi.useRealTimers());
  }

  test("is started again when one of its tools is wanted", async () => {
    expect(await (await openLate("wanted")).say("save")).toMatch(/initialized/);
  });

  test("is waited for by a call while it is still starting", async () => {
    const { client, say } = await openLate("slow", {}, 500);
    await client.listTools();
    skipSeconds(10);
    expect(await say("save")).toMatch(/initialized/);
  });

  test("does not join with its tool unguarded if a contract's name is misspelt", async () => {
    const { call } = await openLate("misspelt", { contracts: { saev: { approval: true } } });
    await expect(call("save")).rejects.toThrow(/contract for "saev"/);
  });
});

test("a pattern that matches no tool is warned of", async () => {
  const { warnings } = await openGateway({ servers: { s: mock("save") }, contracts: { "git_*": { approval: true } } });
  expect(warnings).toEqual(['The pattern "git_*" matches no tool.']);
});

test("with every server up, a contract for no tool is a config error", async () => {
  await expect(openGateway({ servers: { s: mock("save") }, contracts: { saev: {} } })).rejects.toThrow(
    /Did you mean "save"/,
  );
});

test("a tool that appears later cannot take the name, or escape the contract, of another", async () => {
  const { connect, warnings } = await openGateway({
    servers: { a: mock("save"), b: mock("add") },
    contracts: { save: { approval: true } },
  });
  const { client, call } = await connect();
  await call("add", { name: "save" });
  await expect.poll(() => warnings.join()).toMatch(/b\.save is left out/);
  expect(await namesOf(client)).toEqual(["save", "add"]);
});
