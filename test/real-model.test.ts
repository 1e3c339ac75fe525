// Real jobs on a real model. They take minutes on a CPU, so they run only when a model is named:
//   SUREFOOT_TEST_MODEL=FILE.gguf             embedded (with SUREFOOT_TEST_THREADS, if the machine is busy)
//   SUREFOOT_TEST_URL=http://HOST:PORT/v1     llama-server, or another OpenAI-compatible endpoint
// A test fails when the runtime breaks a promise. Whether the model got the job right is printed.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import fridge, { GOAL_FACTS } from "../examples/fridge/surefoot.config.mjs";
import { local } from "../src/adapters/local/index.js";
import { mcp } from "../src/adapters/mcp/index.js";
import { modelFrom } from "../src/adapters/models/index.js";
import { AGENT_OPTIONS, agent } from "../src/agent.js";
import { showCall } from "../src/core/show.js";
import { plan } from "../src/strategies/plan/index.js";
import { react } from "../src/strategies/react/index.js";

const { SUREFOOT_TEST_MODEL: file, SUREFOOT_TEST_URL: baseURL, SUREFOOT_TEST_THREADS: threads } = process.env;
const embedded = file && local(file, { threads: threads ? Number(threads) : undefined });
const served = baseURL && (await modelFrom({ baseURL, name: "test", window: 8192 }));

const FRIDGE = "Count the milk and the eggs, and put each that is under two cartons on the shopping list.";
const FILES = "Read the file note.txt. Then write the name of the city that it mentions to the file city.txt.";
const SLOW = { timeout: 3_600_000 };
const root = resolve(import.meta.dirname, "..");
const textIn = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim() : "");

let folder = "";
beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "surefoot-")));
  cpSync(join(root, "examples/fridge/fridge.json"), join(folder, "fridge.json"));
  process.chdir(folder);
});
afterEach(() => {
  process.chdir(root);
  rmSync(folder, { recursive: true });
});

const FRIDGE_JOB = { ...fridge[AGENT_OPTIONS], require: GOAL_FACTS };

describe.each([
  ["embedded", embedded],
  ["served", served],
])("%s", (_, model) => {
  describe.skipIf(!model).each([
    ["react", react],
    ["plan", plan],
  ])("%s", (_, strategy) => {
    async function work(goal, { tools, probes, require }) {
      const sampling = { temperature: 0, maxOutputTokens: 300 };
      const said = [];
      const onEvent = (event) => event.type === "ask" && said.push(...event.parts.flatMap(({ text }) => text ?? []));
      const options = { model, tools, probes, sampling, strategy: strategy(), limits: { turns: 8 } };
      const outcome = await agent(options).run(goal, { onEvent, require });
      const calls = outcome.calls.map((call) => `${showCall(call)} ${call.status}`);
      console.log({ end: [outcome.status, outcome.reason], calls, said, receipt: outcome.summary, ...outcome.usage });
      expect(outcome.reason).not.toBe("model");
      expect(outcome.usage.outputTokens).toBeGreaterThan(0);
      const succeeded = (name) => outcome.calls.filter(({ tool, status }) => tool === name && status === "ok");
      return { outcome, succeeded };
    }

    test("the fridge job's list holds just what the receipt says", SLOW, async () => {
      const { succeeded } = await work(FRIDGE, FRIDGE_JOB);
      const list = textIn("shopping-list.txt");
      console.log({ list, right: list === "milk" });
      expect(list).toBe([...new Set(succeeded("shopping.add").map(({ args }) => args.item))].join("\n"));
    });

    test("with a list that cannot be written, the run is not done", SLOW, async ({ skip }) => {
      mkdirSync("shopping-list.txt");
      const { outcome } = await work(FRIDGE, FRIDGE_JOB);
      skip(!outcome.calls.some(({ tool }) => tool === "shopping.add"), "The model never tried the write.");
      expect(outcome.status).toBe("incomplete");
      expect(outcome.summary).toMatch(/shopping\.add.* (failed|was refused)/);
    });

    test("a job over the MCP filesystem server leaves the file that the receipt says", SLOW, async () => {
      writeFileSync("note.txt", "The meeting is in Lisbon on Friday.");
      const main = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
      const server = await mcp({ files: { command: process.execPath, args: [main, folder] } });
      onTestFinished(server.close);
      // A CPU takes minutes to read the descriptions of all its tools.
      const tools = server.tools.filter(({ name }) => ["read_text_file", "write_file"].includes(name));
      const { succeeded } = await work(FILES, { tools });
      const city = textIn("city.txt");
      console.log({ city, right: city === "Lisbon" });
      const written = succeeded("write_file").findLast(({ args }) => resolve(args.path) === resolve("city.txt"));
      expect(city).toBe(written?.args.content.trim() ?? "");
    });
  });
});

test.skipIf(!embedded)("llama.cpp holds a real model to a call, and reads a page's start once", SLOW, async () => {
  const inputSchema = { type: "object", properties: { shelf: { enum: ["top", "low"] } }, required: ["shelf"] };
  const request = {
    prompt: [{ role: "user", content: [{ type: "text", text: "Tell me a joke." }] }],
    tools: [{ type: "function", name: "look", inputSchema }],
    toolChoice: { type: "required" },
  };
  const { content } = await embedded.doGenerate(request);
  expect(content[0]).toMatchObject({ toolName: "look", input: expect.stringMatching(/^\{"shelf":"(top|low)"\}$/) });
  expect((await embedded.doGenerate(request)).usage.inputTokens.noCache).toBe(1);
});
