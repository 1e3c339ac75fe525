import { spawn } from "node:child_process";
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { UncertainError } from "../../core/errors.js";
import { loopback, type Seen, sendJson } from "../loopback.fixture.js";
import { mcp } from "./index.js";
import { official, use } from "./servers.fixture.js";

const TOKEN = "token-of-the-shop";
const answer = ({ body }: Seen, response: ServerResponse, result: object, headers = {}) =>
  sendJson(response, { jsonrpc: "2.0", id: body.id, result }, 200, headers);
const saying = (text: string) => ({ content: [{ type: "text", text }] });

/** A server with sessions, and with one tool on each page of its list. */
async function shop(onCall: (request: Seen, response: ServerResponse) => unknown, pages = 1, onPing = onCall) {
  let sessions = 0;
  const server = await loopback((request, response) => {
    const { id, method, params } = request.body;
    if (request.method !== "POST") return response.writeHead(405).end();
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call") return onCall(request, response);
    if (method === "ping") return onPing(request, response);
    if (method === "initialize") {
      const hello = {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "s", version: "1" },
      };
      return answer(request, response, hello, { "mcp-session-id": `s${++sessions}` });
    }
    if (method !== "tools/list")
      return sendJson(response, { jsonrpc: "2.0", id, error: { code: -32601, message: "?" } });
    const page = Number(params?.cursor ?? 1);
    const tools = [{ name: `t${page}`, inputSchema: { type: "object" }, outputSchema: { type: "object" } }];
    answer(request, response, { tools, ...(page < pages && { nextCursor: `${page + 1}` }) });
  });
  const { tools, close } = await mcp({ shop: { url: server.origin, headers: { Authorization: `Bearer ${TOKEN}` } } });
  onTestFinished(close);
  return {
    ...server,
    tools,
    close,
    failure: () =>
      use(tools, "t1").then(
        () => undefined,
        (error) => error,
      ),
  };
}

test("a list of many pages is read to its end, with the headers on every request, and the session is ended", async () => {
  const { tools, seen, close } = await shop(() => {}, 70);
  await close();
  expect(tools).toHaveLength(70);
  expect(new Set(seen.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${TOKEN}`]));
  expect(seen.map(({ method }) => method)).toContain("DELETE");
});

test.each([
  ['{"n": 1}', { n: 1 }],
  ["4", 4],
  ["null", null],
  ["four", "four"],
  ["", ""],
  ["12345678901234567890", "12345678901234567890"],
  ['{"ids": [9130000000000000517]}', { ids: ["9130000000000000517"] }],
  ["3.10", "3.10"],
  ["1e5", "1e5"],
])("the text %j is the value %j, though the tool promised structured content", async (text, value) => {
  const { tools } = await shop((request, response) => answer(request, response, saying(text)));
  expect((await use(tools, "t1")).value).toEqual(value);
});

test.each<[string, (response: ServerResponse) => unknown]>([
  ["a broken connection", (response) => response.destroy()],
  ["a stream that ends early", (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end()],
  ["a gateway's time-out", (response) => response.writeHead(504).end()],
])("%s leaves the call uncertain, and it is not sent again", async (_, fail) => {
  const { failure, seen } = await shop((_, response) => fail(response));
  expect(await failure()).toBeInstanceOf(UncertainError);
  expect(seen.filter(({ body }) => body.method === "tools/call")).toHaveLength(1);
});

test("a call that the server refused has plainly failed, and the token is not in the message", async () => {
  const { failure } = await shop((_, response) => response.writeHead(403).end(`${TOKEN} has expired`));
  const error = await failure();
  expect(error).not.toBeInstanceOf(UncertainError);
  expect(error.message).toMatch(/"shop".*HTTP 403 \[hidden\] has expired/);
});

test.each([404, 400])("a session that the server forgot, as it says with %i, is started again", async (status) => {
  const { tools } = await shop((request, response) =>
    request.headers["mcp-session-id"] === "s1"
      ? response.writeHead(status).end()
      : answer(request, response, saying("ok")),
  );
  expect((await use(tools, "t1")).value).toBe("ok");
});

test("a 400 for a bad request keeps the session, and is not sent again", async () => {
  const refuse = (_, response) => response.writeHead(400).end("bad sku");
  const { failure, seen } = await shop(refuse, 1, (request, response) => answer(request, response, {}));
  expect((await failure()).message).toMatch(/did not take the call: HTTP 400 bad sku/);
  expect(seen.filter(({ body }) => body.method === "initialize")).toHaveLength(1);
  expect(seen.filter(({ body }) => body.method === "tools/call")).toHaveLength(1);
});

test("a call that could not connect has failed", async () => {
  const { failure, stop } = await shop((request, response) => answer(request, response, {}, { connection: "close" }));
  await stop();
  await expect.poll(async () => (await failure()).message).toMatch(/did not take the call.*ECONNREFUSED/);
  expect(await failure()).not.toBeInstanceOf(UncertainError);
});

const LONG = '{"content":[],\n"structuredContent":{"id":9130000000000000517,"rate":0.12345678901234567891,"n":2}}';

test.each([
  ["application/json", (message: string) => message],
  ["text/event-stream", (message: string) => `${message.replace(/^/gm, "data: ").replace("\n", "\r\n")}\r\n\r\n`],
])("long numbers keep every digit in %s", async (type, frame) => {
  const { tools } = await shop(({ body }, response) =>
    response.writeHead(200, { "content-type": type }).end(frame(`{"jsonrpc":"2.0","id":${body.id},"result":${LONG}}`)),
  );
  expect((await use(tools, "t1")).value).toEqual({ id: "9130000000000000517", rate: "0.12345678901234567891", n: 2 });
});

test("a tool's own error does not repeat the token", async () => {
  const { failure } = await shop((request, response) =>
    answer(request, response, { ...saying(`${TOKEN} may not do that`), isError: true }),
  );
  expect((await failure()).message).toBe("[hidden] may not do that");
});

test("a server that wants a key, or is not there, is named with the cause", async () => {
  const { origin, stop } = await loopback((_, response) => response.writeHead(401, { connection: "close" }).end());
  await expect(mcp({ shop: { url: origin } })).rejects.toThrow(/"shop".*url and headers.*401/);
  await stop();
  await expect(mcp({ shop: { url: origin } })).rejects.toThrow(/"shop".*ECONNREFUSED/);
});

test.each(["/mcp", "/sse"])("a server at %s that never answers is given up", async (path) => {
  const { origin } = await loopback(() => {});
  await expect(mcp({ shop: { url: origin + path } }, { startSeconds: 0.2 })).rejects.toThrow(/did not answer in 0.2 s/);
});

test.each([
  ["streamableHttp", "/mcp"],
  ["sse", "/sse"],
])("the everything server works over %s, and its death leaves a call uncertain", async (transport, path) => {
  const { origin, stop } = await loopback(() => {});
  await stop();
  const { command, args } = official("everything", transport);
  const child = spawn(command, args, { env: { PORT: new URL(origin).port }, stdio: ["ignore", "ignore", "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  while (!/port/.test(String(await once(child.stderr, "data"))));
  const { tools, close } = await mcp({ everything: { url: origin + path } });
  onTestFinished(close);
  expect((await use(tools, "get-sum", { a: 2, b: 3 })).value).toMatch(/is 5/);

  const long = tools.find(({ name }) => name === "trigger-long-running-operation");
  const options = { signal: new AbortController().signal, progress: () => child.kill("SIGKILL") };
  await expect(long?.run({ duration: 30, steps: 300 }, options as never)).rejects.toBeInstanceOf(UncertainError);
});
