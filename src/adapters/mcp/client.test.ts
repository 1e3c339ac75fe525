import { describe, expect, onTestFinished, test } from "vitest";
import { Toolbox } from "../../core/toolbox.js";
import { mcp } from "./index.js";
import { use } from "./servers.fixture.js";

/** Runs in the server's process. A server of 2026 refuses each request that does not name that version. */
function serve({ era, tools, result }) {
  const [capabilities, serverInfo] = [{ tools: {} }, { name: "odd", version: "1" }];
  const stamp = era === 2026 ? { resultType: "complete", ttlMs: 0, cacheScope: "private" } : {};
  const results = {
    initialize: { protocolVersion: "2025-06-18", capabilities, serverInfo },
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities },
    "tools/list": { tools, nextCursor: null },
    "tools/call": result,
  };
  const lines = require("node:readline").createInterface({ input: process.stdin });
  lines.on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (era === 2025 && method === "server/discover") process.exit(1);
    const isRefused = era === 2026 && !params?._meta?.["io.modelcontextprotocol/protocolVersion"];
    const answer = isRefused ? { error: { code: -32601, message: "?" } } : { result: { ...results[method], ...stamp } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }).replace(/"#(\d+)"/g, "$1"));
  });
}

const text = (said: string) => ({ type: "text", text: said });
const SAVE = { name: "save", inputSchema: { type: "object" } };

describe.each([2025, 2026])("a stdio server that speaks only the MCP of %i", (era) => {
  async function connect(tools: unknown[], result = {}) {
    const args = ["-e", `(${serve})(${JSON.stringify({ era, tools, result })})`];
    const servers = await mcp({ odd: { command: process.execPath, args } });
    onTestFinished(servers.close);
    return servers.tools;
  }
  const call = async (result: object) => use(await connect([SAVE], result), "save");

  test("has its odd tools fixed, and those with no name left out", async () => {
    const tools = await connect([
      null,
      { inputSchema: {} },
      { name: "none", inputSchema: "none", description: null },
      { name: "union", inputSchema: { anyOf: [{ required: ["a"] }] }, outputSchema: 4 },
      { name: "nulls", inputSchema: { properties: [], required: null }, annotations: { readOnlyHint: "yes" } },
    ]);
    expect(tools.map(({ name, input, effect }) => [name, input, effect])).toEqual([
      ["none", { type: "object" }, "write"],
      ["union", { type: "object", anyOf: [{ required: ["a"] }] }, "write"],
      ["nulls", { type: "object" }, "write"],
    ]);
  });

  test("keeps a long number in a schema a number", async () => {
    const inputSchema = { type: "object", properties: { structuredContent: { maximum: "#9223372036854775807" } } };
    const [tool] = await connect([{ name: "save", inputSchema }]);
    expect(tool.input).toMatchObject({ properties: { structuredContent: { maximum: 2 ** 63 } } });
  });

  test.each([
    [{ content: [text("Saved.")], structuredContent: null, isError: null }, "Saved."],
    [{ structuredContent: ["row"] }, ["row"]],
    [{ content: [{ ...text("Saved."), annotations: null }] }, "Saved."],
    [{ content: [{ type: "json", json: 1 }] }, { type: "json", json: 1 }],
    [{ content: "Saved." }, "Saved."],
    [{ structuredContent: { id: "#9130000000000000517" } }, { id: "9130000000000000517" }],
  ])("gives the result %j as the value %j", async (result, value) => {
    expect((await call(result)).value).toEqual(value);
  });

  test("shows a model the text that says more than the structured content, and no text that repeats it", async () => {
    const content = [text('{ "ferry": "Tern" }'), text("Tern"), text("It leaves at nine.")];
    const { shown } = await call({ content, structuredContent: { ferry: "Tern" } });
    expect(shown).toBe('It leaves at nine.\n{"ferry":"Tern"}');
  });

  test("gives its output schemas as the tools' types, and an odd one harms nothing", async () => {
    const fine = { type: "object", properties: { id: { type: "string" } } };
    const odd = { type: "object", properties: { a: { $ref: "#/gone" }, b: { pattern: "(" } }, $id: "::" };
    const tools = await connect([
      { ...SAVE, outputSchema: fine },
      { ...SAVE, name: "odd", outputSchema: odd },
    ]);
    expect((await Toolbox.of(tools)).find("save").output).toEqual(fine);
  });
});
