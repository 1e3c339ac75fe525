import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { UncertainError } from "../../core/errors.js";
import { isAlive } from "../../core/process.fixture.js";
import { Toolbox } from "../../core/toolbox.js";
import { type McpTools, mcp } from "./index.js";
import { official, STUBBORN, use } from "./servers.fixture.js";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "surefoot-mcp-")));
afterAll(() => rmSync(folder, { recursive: true }));
const stubborn = { command: process.execPath, args: ["-e", STUBBORN] };

describe("the official servers", () => {
  let servers: McpTools;
  beforeAll(async () => {
    vi.stubEnv("SOME_API_KEY", "not-for-servers");
    servers = await mcp({
      files: official("filesystem", folder),
      memory: { ...official("memory"), env: { MEMORY_FILE_PATH: join(folder, "memory.jsonl") } },
      everything: { ...official("everything"), env: { GIVEN: "yes" } },
    });
  });
  afterAll(() => servers.close());

  test("every schema compiles, and annotations give the effect", async () => {
    const box = await Toolbox.of(servers.tools);
    expect(box.find("read_text_file")).toMatchObject({ writes: false });
    expect(box.find("write_file")).toMatchObject({ writes: true, definition: { idempotent: true } });
    expect(box.find("edit_file")).toMatchObject({ writes: true, definition: { idempotent: false } });
  });

  test("a file is written and read, and the value is the structured content", async () => {
    const path = join(folder, "list.txt");
    await use(servers.tools, "write_file", { path, content: "牛奶" });
    expect(readFileSync(path, "utf8")).toBe("牛奶");
    expect((await use(servers.tools, "read_text_file", { path })).value).toEqual({ content: "牛奶" });
  });

  test("a tool's error is a plain failure", async () => {
    const error = await use(servers.tools, "read_text_file", { path: join(folder, "none") }).catch((one) => one);
    expect(error.message).toMatch(/ENOENT/);
    expect(error).not.toBeInstanceOf(UncertainError);
  });

  test("the memory server remembers", async () => {
    const entities = [{ name: "milk", entityType: "food", observations: ["short"] }];
    await use(servers.tools, "create_entities", { entities });
    expect((await use(servers.tools, "read_graph")).value).toMatchObject({ entities });
  });

  test("an image is attached, and is nowhere in the value", async () => {
    writeFileSync(join(folder, "shot.png"), "not really a picture");
    for (const [name, args] of [
      ["get-tiny-image", {}],
      ["read_media_file", { path: join(folder, "shot.png") }],
    ] as const) {
      const { value, media } = await use(servers.tools, name, args);
      expect(media).toMatchObject([{ mediaType: "image/png" }]);
      expect(JSON.stringify(value)).not.toContain(media[0]?.data);
    }
  });

  test("resources and links to them are read as text", async () => {
    expect((await use(servers.tools, "get-resource-reference")).value).toMatch(/plaintext resource/);
    expect((await use(servers.tools, "get-resource-links", { count: 2 })).value).toMatch(/demo:\/\/resource/);
  });

  test("progress is passed on, and a call can be aborted", async () => {
    const name = "trigger-long-running-operation";
    expect((await use(servers.tools, name, { duration: 0.3, steps: 3 })).progress).toContain("1 of 3");
    await expect(use(servers.tools, name, { duration: 30 }, AbortSignal.timeout(50))).rejects.toThrow(/abort/);
  });

  test("a server sees its own env, and none of our keys", async () => {
    const { value } = await use(servers.tools, "get-env");
    expect(value).toMatchObject({ GIVEN: "yes" });
    expect(value).not.toHaveProperty("SOME_API_KEY");
  });
});

test("only names that clash take their server's name, and a tool with no annotation is a write", async () => {
  const { tools, close } = await mcp({ a: stubborn, b: { ...stubborn, excludeTools: ["die"] } });
  onTestFinished(close);
  expect(tools.map(({ name }) => name)).toEqual(["a.pid", "die", "b.pid"]);
  expect(tools[0]).toMatchObject({ effect: "write", idempotent: false });
});

test.each([
  [{ command: "no-such-program" }, /"bad".*no command "no-such-program"/],
  [{ command: "npx -y server" }, /put its arguments in args/],
  [{ ...stubborn, cwd: join(folder, "none") }, /folder .*none does not exist/],
  [{ command: process.execPath, args: ["-e", "throw new Error('no database')"] }, /exited with code 1.*no database/s],
])("a server that will not start is named, with the cause: %#", async (bad, cause) => {
  const error = await mcp({ bad }).catch((one) => one);
  expect(error).toMatchObject({ code: "config", message: expect.stringMatching(cause) });
  expect(error.message).not.toMatch(/^\s+at /m);
});

test("a server that never answers is given up", async () => {
  const silent = { command: process.execPath, args: ["-e", "process.stdin.resume()"] };
  await expect(mcp({ silent }, { startSeconds: 0.2 })).rejects.toThrow(/did not answer in 0.2 s/);
});

test("a server that dies leaves its call uncertain, and the next call starts it again", async () => {
  const { tools, close } = await mcp({ frail: { ...stubborn, env: { TOKEN: "secret-token" } } });
  onTestFinished(close);
  const before = (await use(tools, "pid")).value;
  const error = await use(tools, "die").catch((one) => one);
  expect(error).toBeInstanceOf(UncertainError);
  expect(error.message).toMatch(/"frail".*exited with code 3.*out of memory with \[hidden\]/s);
  expect((await use(tools, "pid")).value).not.toBe(before);
});

describe.skipIf(process.platform === "win32")("no server outlives us", () => {
  test("when it was started through npx", async () => {
    mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
    writeFileSync(join(folder, "package.json"), "{}");
    writeFileSync(join(folder, "node_modules/.bin/stubborn"), `#!/usr/bin/env node${STUBBORN}`, { mode: 0o755 });
    const { tools, close } = await mcp({ s: { command: "npx", args: ["--offline", "--no", "stubborn"], cwd: folder } });
    const pid = (await use(tools, "pid")).value as number;
    expect(isAlive(pid)).toBe(true);
    await close();
    await expect.poll(() => isAlive(pid), { timeout: 10_000 }).toBe(false);
    await expect(use(tools, "pid")).rejects.toThrow(/closed/);
  });

  test.each(["SIGINT", "SIGKILL"] as const)("when we are ended by %s", async (signal) => {
    const host = `const { mcp } = await import("surefoot/mcp");
      const { tools } = await mcp({ s: ${JSON.stringify(stubborn)} });
      console.log(String(await tools[0].run({}, { signal: new AbortController().signal })));`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", host]);
    onTestFinished(() => void child.kill());
    const pid = Number(await once(child.stdout, "data"));
    expect(isAlive(pid)).toBe(true);
    child.kill(signal);
    await expect.poll(() => isAlive(pid), { timeout: 20_000 }).toBe(false);
  });
});
