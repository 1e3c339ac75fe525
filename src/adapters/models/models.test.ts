import type { ServerResponse } from "node:http";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { agent, type Model, tool } from "../../index.js";
import { loopback, type Seen, sendJson } from "../loopback.fixture.js";
import { modelFrom } from "./index.js";
import { ANSWER, APIS, type Api } from "./wire.fixture.js";

const KEY = "dummy-key-for-tests";
const count = tool({ name: "fridge.count", input: z.object({ item: z.string() }), effect: "read", run: () => 1 });
const kitchen = (model: Model, providerOptions = {}) => agent({ model, tools: [count], providerOptions });
afterEach(() => vi.unstubAllEnvs());

/** Gives each of `failures` once, and then the API's two replies. */
function serve(api: Api, ...failures: ((response: ServerResponse) => void)[]) {
  let turn = 0;
  return loopback((request: Seen, response) => {
    if (!api.path.test(request.url)) return response.writeHead(404).end();
    if (failures.length > 0) return failures.shift()?.(response);
    if (!api.isStream(request)) return sendJson(response, api.whole[turn++]);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events[turn++] ?? []) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
}

describe.each([
  ["anthropic", "claude-sonnet-4-5", "ANTHROPIC_API_KEY"],
  ["openai", "gpt-5", "OPENAI_API_KEY"],
  ["google", "gemini-3-pro", "GOOGLE_GENERATIVE_AI_API_KEY"],
  [undefined, "qwen3", "OPENAI_API_KEY"],
] as const)("the provider %s", (provider, name, keyName) => {
  const api = APIS[provider ?? "compatible"];
  const at = async (baseURL: string) => kitchen(await modelFrom({ provider, name, baseURL, apiKey: KEY }, { env: {} }));
  const failing = (status: number, message: string, headers = {}) => {
    return (response: ServerResponse) => sendJson(response, api.error(status, message), status, headers);
  };

  test.each(["whole", "streamed"])("a %s reply goes back with its reasoning and signature, in order", async (how) => {
    const refusals = how === "whole" ? [failing(400, "This account may not stream.")] : [];
    const { origin, seen } = await serve(api, ...refusals);
    const outcome = await (await at(origin)).run("How much milk?");
    expect(outcome).toMatchObject({ status: "done", answer: ANSWER, usage: { inputTokens: 20, outputTokens: 10 } });
    const answered = seen.slice(refusals.length);
    expect(answered.map((one) => [api.keyOf(one), Boolean(api.isStream(one))])).toEqual(
      Array(2).fill([KEY, how === "streamed"]),
    );
    const [first = [], second = []] = answered.map(({ body }) => api.toMessages(body));
    expect(second.slice(0, first.length)).toEqual(first);
    expect(second.slice(first.length)).toMatchObject(api.sentBack);
  });

  test("a refused key is not tried again, is named without being shown, and the run resumes", async () => {
    const { origin, seen } = await serve(api, failing(401, `The key ${KEY} is not valid`));
    const worker = await at(origin);
    const outcome = await worker.run("How much milk?");
    expect(outcome).toMatchObject({ reason: "model", summary: expect.stringMatching(/401.*is not valid/) });
    expect(seen).toHaveLength(1);
    expect(JSON.stringify(await worker.show(outcome.id))).not.toContain(KEY);
    expect(await worker.resume(outcome.id)).toMatchObject({ answer: ANSWER });
  });

  test("a rate limit is waited out, and a context that is too long is started afresh", async () => {
    const { origin } = await serve(api, failing(429, "Slow down", { "retry-after": "0" }), failing(400, api.tooLong));
    const worker = await at(origin);
    const { events, answer } = await worker.show((await worker.run("How much milk?")).id);
    expect(answer).toBe(ANSWER);
    expect(events.filter(({ type }) => type === "page").length).toBeGreaterThan(1);
  });

  test("the environment's key is not sent to a baseURL that was not given it", async () => {
    vi.stubEnv(keyName, KEY);
    const { origin, seen } = await serve(api);
    const model = await modelFrom({ provider, name, baseURL: origin }, { env: { [keyName]: KEY } });
    expect(await kitchen(model).run("How much milk?")).toMatchObject({ answer: ANSWER });
    expect(JSON.stringify(seen)).not.toContain(KEY);
  });

  test("a redirect does not carry the key elsewhere", async () => {
    const elsewhere = await serve(api);
    const { origin } = await serve(api, (response) => response.writeHead(307, { location: elsewhere.origin }).end());
    expect((await (await at(origin)).run("How much milk?")).summary).toMatch(/HTTP 307/);
    expect(elsewhere.seen).toEqual([]);
  });

  test.runIf(provider)(
    "by name it takes its key and address from the environment, or says which is missing",
    async () => {
      const { origin, seen } = await serve(api);
      const env = { [keyName]: `${KEY}\n`, [keyName.replace("API_KEY", "BASE_URL")]: origin };
      await kitchen(await modelFrom(`${provider}:${name}`, { env })).run("How much milk?");
      expect(seen.map(api.keyOf)).toEqual([KEY, KEY]);
      await expect(modelFrom(`${provider}:${name}`, { env: {} })).rejects.toThrow(`Set ${keyName}`);
    },
  );
});

test.each([
  ["anthropic", {}, { cache_control: { type: "ephemeral" } }],
  ["openai", {}, { store: false, include: ["reasoning.encrypted_content"] }],
  ["openai", { openai: { store: true } }, { store: true }],
  [undefined, { openaiCompatible: { top_k: 5 } }, { top_k: 5 }],
] as const)("%s with the options %j is sent %j", async (provider, options, sent) => {
  const { origin, seen } = await serve(APIS[provider ?? "compatible"]);
  await kitchen(await modelFrom({ provider, name: "gpt-5", baseURL: origin }, { env: {} }), options).run("How much?");
  expect(seen[0]?.body).toMatchObject(sent);
});

test("a name keeps its own colons, and a window is passed on", async () => {
  expect(await modelFrom("OpenAI:ft:gpt:1", { env: { OPENAI_API_KEY: KEY } })).toMatchObject({ modelId: "ft:gpt:1" });
  expect(await modelFrom({ provider: "local", name: "a/b:Q4", window: 900 })).toMatchObject({
    modelId: "a/b:Q4",
    window: 900,
  });
});

test.each([
  ["gpt-5", /names no provider\. Write anthropic:NAME/],
  ["opnai:gpt-5", /Did you mean "openai"/],
  ["anthropic", /needs a name/],
  [{ name: "qwen3" }, /needs a baseURL or a provider/],
  [{ name: "qwen3", baseURL: "localhost:1/v1" }, /must start with http/],
  [{ name: "qwen3", baseURL: "http://localhost:1", apiKey: "two\nlines" }, /line break/],
])("%j is refused, whatever keys are about", async (spec, message) => {
  const env = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY };
  await expect(modelFrom(spec, { env })).rejects.toMatchObject({
    code: "config",
    message: expect.stringMatching(message),
  });
});
