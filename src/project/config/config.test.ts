// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs read the environment in this way
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { compileSchema } from "../../core/schema.js";
import { configJsonSchema, findConfig, readConfig, withContracts } from "./index.js";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "surefoot-config-"));
});
afterEach(() => rmSync(folder, { recursive: true }));

function saved(name: string, content: string | Buffer): string {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const yaml = (content: string | Buffer, env = {}) => readConfig(saved("surefoot.yaml", content), env);
const json = (content: string, env = {}) => readConfig(saved("surefoot.json", content), env);

const FULL = `model: { baseURL: "http://localhost:11434/v1", name: qwen3, window: 32000 }
instructions: |
  Be brief.
  用中文回答。
mcpServers:
  files: { command: npx, args: [-y, server, ., 8080, 1.10], env: { DEBUG: true } }
  shop: { url: "http://localhost:8080/mcp", headers: { Authorization: "Bearer \${SHOP_TOKEN}" } }
tools:
  shopping.add: { approval: true, requires: [counted(item), in(item, "top shelf", 2), open()], ensures: listed(item) }
probes:
  own(id): holds("user", order.get({ id }).owner)
limits: { turns: 50 }
journal: runs/journal.db
`;

test("a config is read, with its variables filled in and its paths made absolute", async () => {
  expect(await yaml(FULL, { SHOP_TOKEN: "t" })).toMatchObject({
    model: { baseURL: "http://localhost:11434/v1", name: "qwen3", window: 32000 },
    mcpServers: {
      files: { args: ["-y", "server", ".", "8080", "1.10"], env: { DEBUG: "true" }, cwd: folder },
      shop: { headers: { Authorization: "Bearer t" } },
    },
    tools: {
      "shopping.add": { requires: ["counted(item)", 'in(item, "top shelf", 2)', "open()"], ensures: ["listed(item)"] },
    },
    probes: { "own(id)": 'holds("user", order.get({ id }).owner)' },
    limits: { turns: 50 },
    journal: join(folder, "runs/journal.db"),
  });
});

test("a BOM, other line ends and UTF-16 change nothing", async () => {
  const clean = await yaml(FULL, { SHOP_TOKEN: "t" });
  const wide = Buffer.from(`\ufeff${FULL}`, "utf16le");
  for (const content of [`\ufeff${FULL}`, FULL.replaceAll("\n", "\r\n"), FULL.replaceAll("\n", "\r"), wide]) {
    expect(await yaml(content, { SHOP_TOKEN: "t" })).toEqual(clean);
  }
});

test("an empty file or section is no fault, and a postgres URL is kept", async () => {
  expect(await yaml("")).toMatchObject({ tools: {}, mcpServers: {} });
  expect(await yaml("tools:\njournal: postgres://db/runs")).toMatchObject({ tools: {}, journal: "postgres://db/runs" });
});

test.each([
  ["modle: local", /surefoot\.yaml:1: Unknown key "modle"\. Did you mean "model"\?/],
  [
    "tools:\n  a.b:\n    effect: read\n    aproval: true",
    /:4: Unknown key "aproval" in tools\.a\.b\. Did you mean "approval"/,
  ],
  ["model:\n  name: x\n  baseUrl: http://h", /:3: Unknown key "baseUrl" in model\. Did you mean "baseURL"/],
  ["model:\n  baseURL: localhost:11434", /:2: model\.baseURL must be a URL/],
  ["\nmodel: antropic:x", /:2: .*Did you mean "anthropic"/],
  ["model: 4", /:1: model must be text, or a set of keys/],
  ['version: "1"', /:1: version must be the number 1\./],
  ["limits:\n  turns: 0", /:2: limits\.turns must be above 0/],
  ["limits:\n  turns: .inf", /:2: limits\.turns must be a/],
  ["tools:\n  a: { effect: reads }", /:2: tools\.a\.effect must be one of: read, write/],
  ["tools:\n  a:\n    requires:\n      - ok()\n      - counted(", /:5: tools\.a\.requires: Unexpected token/],
  ["tools:\n  a: { approval: 'amount >' }", /:2: tools\.a\.approval: /],
  ["tools:\n  a:\n    expect: !result.error", /:3: Not valid YAML\. Put double quotes/],
  ["tools:\n  a: {}\n  a: {}", /:3: .*given twice/],
  ["tools:\n\ta: {}", /:2: .*tabs/],
  ["mcpServers:\n  a: { args: [x] }", /:2: The server "a" needs either a command or a url/],
  ["model:\n  apiKey: ${NO_KEY}", /:2: \$\{NO_KEY\} has no value\. Set NO_KEY/],
  ["model: { apiKey: ${KEY} }", /:1: .*put quotes round/],
  ["journal: mysql://db", /:1: journal must be/],
  ["```yaml\nmodel: local\n```", /:1: .*Take out the ``` lines/],
  ["model:\u00a0local\ntools: {}", /:1: .*no-break space/],
  ["model：local\ntools: {}", /:1: .*full-width colon/],
  ["- a list", /:1: The config must be a set of keys/],
  ["tools: &a { b: *a }", /nests more than/],
  ["tools:\n  __proto__: { approval: true }", /:2: .*__proto__/],
])("%j is refused, with its line and cause", async (content, message) => {
  await expect(yaml(content)).rejects.toMatchObject({ code: "config", message: expect.stringMatching(message) });
});

test("JSON has lines too, and every fault is told at once", async () => {
  await expect(json('{\n\t"limits": {"turn": 1},\n\t"tool": {}\n}')).rejects.toThrow(
    /json:2: .*"turns".*\n.*json:3: .*"tools"/,
  );
  await expect(json('{\n"model": "local"\n"limits": {}\n}')).rejects.toThrow(/json:3: Not valid JSON/);
});

test("no message quotes a value, which may be a key", async () => {
  for (const content of [
    '{"model": {"apiKey": sk-secret}}',
    '{"model": {"apiKey": "sk-secret}}',
    '{"model": {"window": "sk-secret"}}',
  ]) {
    await expect(json(content)).rejects.toThrow(
      expect.objectContaining({ message: expect.not.stringContaining("secret") }),
    );
  }
});

test("a file that cannot be read is named, with the cause", async () => {
  await expect(readConfig(join(folder, "none.yaml"))).rejects.toThrow(/none\.yaml: there is no such file/);
  await expect(readConfig(folder)).rejects.toThrow(/it is a folder/);
  await expect(yaml(Buffer.from("instructions: café", "latin1"))).rejects.toThrow(/not saved as UTF-8/);
  await expect(yaml("#".repeat(2e6))).rejects.toThrow(/larger than 1 MB/);
});

test("a variable stays text, can have a default or be escaped, and leaves a template literal alone", async () => {
  const content = `instructions: "\${A} \${B:-two} $\${C}"
limits: { turns: "\${TURNS}" }
probes:
  big(id): "size({ path: \`notes/\${id}\` }) > \${TURNS}"`;
  expect(await yaml(content, { A: '"\nmodel: ${TURNS}', TURNS: "7" })).toMatchObject({
    instructions: '"\nmodel: ${TURNS} two ${C}',
    model: undefined,
    limits: { turns: 7 },
    probes: { "big(id)": "size({ path: `notes/${id}` }) > 7" },
  });
});

test("an editor's file works: comments, inputs, its own variables and an env file", async () => {
  saved(".env", "# keys\nFROM_FILE=yes\n");
  const file = saved(
    ".vscode/mcp.json",
    `// Servers\n{\n\t"inputs": [{ "type": "promptString", "id": "shop-token" }],\n\t"servers": {
      /* local */ "files": { "type": "stdio", "command": "x", "args": ["\${workspaceFolder}", "\${env:WHO}"], "envFile": ".env" },
      "shop": { "type": "http", "url": "https://shop.example/mcp", "headers": { "key": "\${input:shop-token}" }, },
    } }`,
  );
  expect((await readConfig(file, { WHO: "me", SHOP_TOKEN: "t" })).mcpServers).toMatchObject({
    files: { args: [folder, "me"], env: { FROM_FILE: "yes" }, cwd: folder },
    shop: { url: "https://shop.example/mcp", type: "http", headers: { key: "t" } },
  });
});

test("a desktop assistant's file works, and what it turns off stays off", async () => {
  const mcpServers = {
    on: { command: "x", autoApprove: ["write_file"], disabledTools: ["move_file"], disabled: false },
    off: { command: "x", env: { KEY: "${UNSET}" }, disabled: true },
    far: { serverUrl: "https://far.example/sse" },
  };
  const config = await json(JSON.stringify({ globalShortcut: "", preferences: { a: 1 }, mcpServers }));
  expect(Object.keys(config.mcpServers)).toEqual(["on", "far"]);
  expect(config).toMatchObject({ tools: {}, mcpServers: { on: { excludeTools: ["move_file"] } } });
});

test("the folder's one config is found, and two are refused", () => {
  expect(findConfig(folder)).toBeUndefined();
  const file = saved("surefoot.yml", "");
  expect(findConfig(folder)).toBe(file);
  saved("surefoot.json", "{}");
  expect(() => findConfig(folder)).toThrow(/both surefoot\.json and surefoot\.yml/);
});

test("a contract is laid over its tool, and one with no tool is refused at its line", async () => {
  const tools = ["a.save", "b.save"].map((name) => ({ name, effect: "read" as const, idempotent: true, run() {} }));
  expect(withContracts(tools, { "a.save": { effect: "write" } })).toMatchObject([
    { effect: "write", idempotent: true },
    { effect: "read" },
  ]);
  const config = await yaml("tools:\n  save: { approval: true }");
  expect(() => withContracts(tools, config.tools)).toThrow(/yaml:2: .*Did you mean "a\.save" or "b\.save"/);
});

test("the JSON Schema for editors takes a good config and refuses a mistyped key", async () => {
  const { validate } = await compileSchema(configJsonSchema());
  const good = { $schema: "x", model: "local", limits: { turns: 3 }, tools: { a: { requires: ["b()"] } } };
  expect((await validate(good)).issues).toBeUndefined();
  expect((await validate({ tools: { a: { aproval: true } } })).issues).toHaveLength(1);
});

test.each([
  [yaml, "providerOptions: { mine: { seed: 9130000000000000517 } }"],
  [json, '{ "providerOptions": { "mine": { "seed": 9130000000000000517 } } }'],
])("a number that would be rounded is kept as written (%#)", async (read, content) => {
  expect((await read(content)).providerOptions).toEqual({ mine: { seed: "9130000000000000517" } });
});
