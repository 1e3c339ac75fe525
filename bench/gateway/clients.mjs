// Real clients, through the gateway, on the official filesystem, memory and git servers. See docs/reference/gateway.md.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import * as two from "@modelcontextprotocol/client";
import * as twoStdio from "@modelcontextprotocol/client/stdio";
import * as one from "@modelcontextprotocol/sdk/client/index.js";
import * as oneStdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as oneHttp from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { BIN, configure, listen, official, path, peer, scratch } from "./stage.mjs";

const ACCEPT = { action: "accept", content: {} };

const typescript = (sdk, method, options) => async (target, onAsk) => {
  const client = new sdk.Client(
    { name: "check", version: "1" },
    { ...options, capabilities: onAsk && { elicitation: {} } },
  );
  if (onAsk) client.setRequestHandler(method, ({ params }) => onAsk(params.message) && ACCEPT);
  await client.connect(
    target.url ? new sdk.StreamableHTTPClientTransport(new URL(target.url)) : new sdk.StdioClientTransport(target),
  );
  const list = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { list, call: (name, args) => client.callTool({ name, arguments: args }), close: () => client.close() };
};

async function python(target, onAsk) {
  const args = [path("bench/gateway/client.py"), JSON.stringify([target, Boolean(onAsk)])];
  const child = spawn(peer("venv/bin/python"), args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const next = async () => {
    const said = JSON.parse((await lines.next()).value);
    return said.asked && onAsk(said.asked) ? next() : said;
  };
  const call = (name, args) => child.stdin.write(`${JSON.stringify({ name, arguments: args })}\n`) && next();
  const list = () => child.stdin.write("null\n") && next();
  return { list, call, close: () => child.stdin.end() && once(child, "exit") };
}

async function aiSdk(target, onAsk) {
  const load = (file) => import(pathToFileURL(peer(`node_modules/@ai-sdk/mcp/dist/${file}`)));
  const [sdk, stdio] = await Promise.all([load("index.js"), load("mcp-stdio/index.js")]);
  const transport = target.url ? { type: "http", ...target } : new stdio.Experimental_StdioMCPTransport(target);
  const client = await sdk.createMCPClient({ transport, capabilities: onAsk && { elicitation: {} } });
  if (onAsk) client.onElicitationRequest(sdk.ElicitationRequestSchema, ({ params }) => onAsk(params.message) && ACCEPT);
  const tools = {};
  const list = async () => Object.keys(Object.assign(tools, await client.tools()));
  const call = (name, args) => tools[name].execute(args, { toolCallId: "1", messages: [] });
  return { list, call, close: () => client.close() };
}

const CLIENTS = {
  "TypeScript 1": typescript({ ...one, ...oneStdio, ...oneHttp }, ElicitRequestSchema),
  "TypeScript 2": typescript({ ...two, ...twoStdio }, "elicitation/create"),
  "TypeScript 2, MCP 2026": typescript({ ...two, ...twoStdio }, "elicitation/create", {
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  }),
  Python: python,
  "@ai-sdk/mcp": aiSdk,
};

function setUp() {
  const folder = scratch();
  const repo = join(folder, "repo");
  mkdirSync(repo);
  const git = (...args) =>
    String(execFileSync("git", ["-C", repo, "-c", "user.name=check", "-c", "user.email=check@localhost", ...args]));
  git("init", "-q");
  git("commit", "-q", "--allow-empty", "-m", "Start");
  const memory = join(folder, "memory.jsonl");
  const mcpServers = {
    files: official("filesystem", repo),
    memory: { ...official("memory"), env: { MEMORY_FILE_PATH: memory } },
    git: { command: peer("venv/bin/mcp-server-git"), args: ["--repository", repo] },
  };
  const tools = {
    write_file: {
      approval: true,
      requires: [{ rule: 'path.endsWith(".md")', message: "Only Markdown may be written." }],
    },
    create_entities: { approval: true },
    git_commit: { approval: true },
  };
  return { repo, memory, git, config: configure(folder, { mcpServers, tools }) };
}

const textOf = ({ content }) => content.map(({ text }) => text).join("\n");

/** On a busy machine, the servers join the list one by one. */
async function awaitTools(client) {
  for (let tries = 0; tries < 60; tries++, await sleep(2000)) {
    const names = await client.list();
    if (["write_file", "read_graph", "git_status"].every((name) => names.includes(name))) return;
  }
  assert.fail("Not every server's tools are listed.");
}

async function check(connect, overHttp) {
  const { repo, memory, git, config } = setUp();
  const args = [BIN, "serve", "--wait", "0", ...config];
  const gateway = overHttp ? await listen([...args, "--port", "0"]) : undefined;
  const app = await listen([BIN, "ui", "--port", "0", ...config]);
  const target = gateway ? { url: gateway.url } : { command: process.execPath, args };
  const succeeds = async (client, ...call) => {
    const result = await client.call(...call);
    assert.ok(!result.isError, textOf(result));
    return textOf(result);
  };
  /** The call waits, `approve` decides its request, and the same call then runs. */
  const approved = async (client, call, approve) => {
    await approve(
      ...(
        /surefoot approve (\S+) (\S+)/.exec(textOf(await client.call(...call))) ?? assert.fail("It did not wait.")
      ).slice(1),
    );
    await succeeds(client, ...call);
  };
  let client;
  try {
    const asked = [];
    client = await connect(target, (message) => asked.push(message));
    await awaitTools(client);
    assert.match(textOf(await client.call("write_file", { path: join(repo, "a.sh"), content: "" })), /Only Markdown/);
    assert.ok(!existsSync(join(repo, "a.sh")));
    await succeeds(client, "write_file", { path: join(repo, "a.md"), content: "牛奶" });
    assert.equal(asked.length, 1);
    assert.equal(await succeeds(client, "read_text_file", { path: join(repo, "a.md") }), "牛奶");
    await client.close();

    client = await connect(target);
    await awaitTools(client);
    const entities = [{ name: "milk", entityType: "food", observations: [] }];
    await approved(client, ["create_entities", { entities }], (run, request) => {
      assert.ok(!existsSync(memory));
      execFileSync(process.execPath, [BIN, "approve", run, request, ...config], { stdio: "pipe" });
    });
    assert.match(readFileSync(memory, "utf8"), /milk/);
    await succeeds(client, "git_add", { repo_path: repo, files: ["a.md"] });
    await approved(client, ["git_commit", { repo_path: repo, message: "Add milk" }], async (run, request) => {
      const { origin, hash } = new URL(app.url);
      const headers = { authorization: `Bearer ${hash.split("=")[1]}`, "content-type": "application/json" };
      const response = await fetch(`${origin}/api/runs/${run}/approve`, {
        method: "POST",
        headers,
        body: JSON.stringify({ request }),
      });
      assert.ok(response.ok, await response.text());
    });
    assert.equal(git("log", "--format=%s"), "Add milk\nStart\n");
  } finally {
    await client?.close();
    await Promise.all([app, gateway].map((started) => started?.stop()));
  }
}

for (const [name, connect] of Object.entries(CLIENTS).filter(([name]) => name.includes(process.argv[2] ?? ""))) {
  for (const transport of ["stdio", "HTTP"]) {
    const failure = await check(connect, transport === "HTTP").catch((error) => error);
    console.log(`${name} over ${transport}: ${failure ? failure.stack : "passed"}`);
    if (failure) process.exitCode = 1;
  }
}
