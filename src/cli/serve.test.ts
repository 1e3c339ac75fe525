import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { official } from "../adapters/mcp/servers.fixture.js";
import { ERAS, makeClient, textOf } from "../integrations/gateway/gateway.fixture.js";

const BIN = resolve("dist/cli/bin.cjs");
let cwd: string;
beforeEach(() => {
  cwd = realpathSync(mkdtempSync(join(tmpdir(), "surefoot-serve-")));
  return () => rmSync(cwd, { recursive: true });
});

function surefoot(args: string[], input = "") {
  return new Promise<{ exit: number; stdout: string; stderr: string }>((done) => {
    const child = execFile(process.execPath, [BIN, ...args], { cwd }, (_, stdout, stderr) =>
      done({ exit: child.exitCode, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

/** Its tools print, as a careless config module would. `count` is a slow write, which waits while there is a file `hold`. */
function writeModule() {
  writeFileSync(
    join(cwd, "surefoot.config.mjs"),
    `import { agent } from "${pathToFileURL(resolve("dist/index.js"))}";
    import { existsSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    console.log("loading");
    let count = 0;
    async function slowly() {
      const mine = ++count;
      do await sleep(300);
      while (existsSync("hold"));
      return mine;
    }
    export default agent({ tools: [
      { name: "count", run: () => (console.log("counting"), slowly()) },
      { name: "once", requires: ['calls("once").length === 0'], run: () => "ran" },
      { name: "launch", approval: true, run: () => "launched" },
    ] });`,
  );
}

const line = (id: number, method: string, params = {}) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
const HELLO = line(1, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "t", version: "1" },
});
const messagesOf = (stdout: string) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((one) => JSON.parse(one));

describe("on stdio", () => {
  test("bad requests get protocol errors, and nothing else reaches standard output", async () => {
    writeModule();
    const bad = `nonsense\n{"id":2}\n${line(3, "no/such")}${line(4, "tools/call", { name: 4 })}`;
    const { stdout, stderr, exit } = await surefoot(
      ["serve"],
      `${HELLO}${bad}${line(5, "tools/call", { name: "count" })}`,
    );
    const codes = Object.fromEntries(messagesOf(stdout).map(({ id, error }) => [id, error?.code]));
    expect(codes).toEqual({ null: -32700, 1: undefined, 2: -32600, 3: -32601, 4: -32602, 5: undefined });
    expect(stderr).toBe("loading\ncounting\n");
    expect(exit).toBe(0);
  });

  test("a 64-bit id in a result stays the number that the server wrote", async () => {
    const results = {
      initialize:
        '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}',
      "tools/list": '{"tools":[{"name":"find","inputSchema":{}}]}',
      "tools/call": '{"content":[],"structuredContent":{"id":9130000000000000517,"text":"9130000000000000517"}}',
    };
    const server = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      if (id !== undefined) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + ${JSON.stringify(results)}[method] + "}");
    });`;
    writeFileSync(
      join(cwd, "surefoot.json"),
      JSON.stringify({ mcpServers: { s: { command: process.execPath, args: ["-e", server] } } }),
    );
    expect((await surefoot(["serve"], HELLO + line(2, "tools/call", { name: "find" }))).stdout).toContain(
      results["tools/call"],
    );
  });

  test("the CLI approves a call that waits, and the run ends done when the client leaves", async () => {
    writeModule();
    const client = makeClient();
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, "serve", "--id", "r"], cwd, stderr: "ignore" }),
    );
    const launching = client.callTool({ name: "launch" });
    await expect.poll(async () => (await surefoot(["approve", "r", "1"])).exit, { timeout: 30_000 }).toBe(0);
    expect(textOf(await launching)).toBe("launched");
    await client.close();
    expect((await surefoot(["show", "r", "--json"])).stdout).toContain('"status":"done"');
  });

  test("a config that lists the gateway itself does not start it again and again", async () => {
    const mcpServers = { itself: { command: process.execPath, args: [BIN, "serve"] } };
    writeFileSync(join(cwd, "surefoot.json"), JSON.stringify({ mcpServers }));
    const { stderr } = await surefoot(["serve"], HELLO + line(2, "tools/call", { name: "any" }));
    expect(stderr).toMatch(/"itself" cannot be used.*lists this gateway/s);
  });

  test("the entry that init --from prints serves the assistant's own servers, whose file is unchanged", async () => {
    const written = JSON.stringify({ mcpServers: { files: official("filesystem", cwd) } });
    writeFileSync(join(cwd, "claude_desktop_config.json"), written);
    const { stdout } = await surefoot(["init", "--from", "claude_desktop_config.json"]);
    const client = makeClient();
    await client.connect(new StdioClientTransport({ ...JSON.parse(stdout).mcpServers.surefoot, cwd: tmpdir() }));
    const path = join(cwd, "claude_desktop_config.json");
    expect(textOf(await client.callTool({ name: "read_text_file", arguments: { path } }))).toBe(written);
    await client.close();
    expect(readFileSync(path, "utf8")).toBe(written);
  });
});

test.each([
  [[], "{}", /no config/],
  [["--config", "c.json"], '{"tools":{"save":{}}}', /c\.json:1: .*no such tool/],
  [["--config", "c.json", "--port", "0", "--host", "0.0.0.0"], "{}", /needs a token/],
  [["--config", "c.json", "--wait", "soon"], "{}", /seconds/],
])("serve %j exits 2 with the cause", async (args, config, message) => {
  writeFileSync(join(cwd, "c.json"), config);
  expect(await surefoot(["serve", ...args])).toEqual({ exit: 2, stdout: "", stderr: expect.stringMatching(message) });
});

describe("on HTTP", () => {
  async function listen(env = {}) {
    writeModule();
    const child = spawn(process.execPath, [BIN, "serve", "--port", "0"], { cwd, env });
    onTestFinished(async () => void (child.kill() && (await once(child, "exit"))));
    let said = "";
    child.stderr.on("data", (text) => {
      said += text;
    });
    await expect.poll(() => said, { timeout: 30_000 }).toMatch(/http:\S+\n/);
    const url = new URL(/http:\S+/.exec(said)[0]);
    async function connect(era: string, headers = {}, fetch?: typeof globalThis.fetch) {
      const client = makeClient({ era });
      await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch }));
      return async (name: string) => textOf(await client.callTool({ name }));
    }
    async function post(headers: object, body = HELLO) {
      const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
      const [response] = await once(request(url, { method: "POST", headers: all }).end(body), "response");
      return response.resume().statusCode;
    }
    return { connect, post, said: () => said };
  }

  test("a run is a session, or what the header names, and other requests share one", async () => {
    const { connect } = await listen();
    const runs = async (...options: Parameters<typeof connect>) =>
      (await (await connect(...options))("once")) === "ran";
    expect([await runs("2025"), await runs("2025")]).toEqual([true, true]);
    expect([await runs("2026"), await runs("2026")]).toEqual([true, false]);
    expect([await runs("2026", { "Surefoot-Run": "a" }), await runs("2025", { "Surefoot-Run": "a" })]).toEqual([
      true,
      false,
    ]);
  });

  test.each(ERAS)(
    "a client of %s that sends a write again after a broken stream gets the first result",
    async (era) => {
      const { connect, said } = await listen();
      const broken = new AbortController();
      const breaking = await connect(era, { "Surefoot-Run": "a" }, (url, init) =>
        fetch(url, { ...init, signal: broken.signal }),
      );
      writeFileSync(join(cwd, "hold"), "");
      breaking("count").catch(() => {});
      await expect.poll(said, { interval: 5, timeout: 30_000 }).toMatch(/counting/);
      broken.abort();
      // By the time that it has served another client, the gateway has seen the stream break.
      await connect(era, { "Surefoot-Run": "b" });
      rmSync(join(cwd, "hold"));
      await expect
        .poll(async () => (await surefoot(["show", "a"])).stdout, { timeout: 30_000 })
        .toMatch(/1 write succeeded/);
      const call = await connect(era, { "Surefoot-Run": "a" });
      expect([await call("count"), await call("count")]).toEqual(["1", "2"]);
    },
  );

  test("other sites, bad bodies and unknown sessions are refused", async () => {
    const { post } = await listen();
    expect(await post({ origin: "http://localhost:3000" })).toBe(200);
    expect(await post({ origin: "https://other.example" })).toBe(403);
    expect(await post({ host: "other.example" })).toBe(403);
    expect(await post({}, "nonsense")).toBe(400);
    expect(await post({ "mcp-session-id": "gone" }, line(2, "ping"))).toBe(404);
  });

  test("with a token, each request needs it", async () => {
    const { post } = await listen({ SUREFOOT_TOKEN: "made-up" });
    expect(await post({ authorization: "Bearer other" })).toBe(401);
    expect(await post({ authorization: "Bearer made-up" })).toBe(200);
  });
});
