// What each provider is sent.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent, react, tool, verify } from "../../index.js";
import { loopback } from "../loopback.fixture.js";
import { modelFrom } from "./index.js";
import { calls, delta, janitor, refuse, says, served } from "./served.fixture.js";
import { APIS } from "./wire.fixture.js";

const rows = { table: "rows" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });

test.each([
  ["anthropic", createAnthropic, { cache_control: { type: "ephemeral" } }],
  [
    "openai",
    createOpenAI,
    { store: false, tools: expect.arrayContaining([expect.objectContaining({ strict: false })]) },
  ],
])("a model that the user made for %s gets the same defaults as one made by name", async (name, create, sent) => {
  const { origin, bodies } = await served([APIS[name].events[1]]);
  await janitor(create({ baseURL: origin, apiKey: "dummy" })("some-model")).run("Go.");
  expect(bodies[0]).toMatchObject(sent);
});

test.each(["", "/", "/v1", "/v1/"])("ANTHROPIC_BASE_URL may end in %j", async (end) => {
  const { origin, seen } = await loopback((_, response) => response.writeHead(400).end());
  const env = { ANTHROPIC_BASE_URL: `${origin}/proxy${end}`, ANTHROPIC_API_KEY: "dummy" };
  await agent({ model: await modelFrom("anthropic:some-model", { env }) }).run("Go.");
  expect(seen[0].url).toBe("/proxy/v1/messages");
});

describe("a Chat Completions endpoint", () => {
  const secondRequest = async (first) => {
    const { model, bodies } = await served([first, says("Purged.")]);
    await janitor(model).run("Purge.");
    return bodies[1].messages[2];
  };

  test("gets Gemini's thought signature back, and no stray field", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const { tool_calls } = await secondRequest(calls(rows, "stop", { extra_content }));
    expect(tool_calls).toEqual([{ id: "abcdefghi", type: "function", function: expect.anything(), extra_content }]);
  });

  test("gets a router's streamed reasoning back in whole blocks", async () => {
    const piece = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
    const sealed = { type: "reasoning.encrypted", data: "c2VhbGVk", index: 1 };
    const pieces = [piece({ text: "Old " }), piece({ text: "rows." }), piece({ signature: "c2ln" }), sealed];
    const message = await secondRequest([...pieces.map((one) => delta({ reasoning_details: [one] })), ...calls(rows)]);
    expect(message.reasoning_details).toEqual([piece({ text: "Old rows.", signature: "c2ln" }), sealed]);
  });

  const cutAfterCall = [calls(rows), calls(rows, "length")];
  const lastRoles = (bodies) =>
    bodies
      .at(-1)
      .messages.slice(-3)
      .map(({ role }) => role);

  test("gets no user message straight after a result when the model is Mistral's", async () => {
    const { model, bodies } = await served([...cutAfterCall, says("Done.")], { name: "codestral-latest" });
    await janitor(model).run("Purge.");
    expect(lastRoles(bodies)).toEqual(["tool", "assistant", "user"]);
  });

  test("gets none once it has refused one, whatever the model is called", async () => {
    const refusal = refuse(400, { message: "Unexpected role 'user' after role 'tool'" });
    const { model, bodies } = await served([...cutAfterCall, refusal, says("Done.")]);
    await janitor(model).run("Purge.");
    expect(lastRoles(bodies)).toEqual(["tool", "assistant", "user"]);
  });

  const verdict = says('{"reasons": [], "passed": true}');

  test("is held to a form's schema on a turn that needs no call", async () => {
    const { model, bodies } = await served([says("Done."), verdict]);
    await janitor(model, { strategy: verify(react()) }).run("Purge.");
    expect(bodies.slice(0, 2).map(({ response_format }) => response_format?.json_schema.schema.type)).toEqual([
      undefined,
      "object",
    ]);
  });

  test("is held to a typed answer's schema once it has missed it, and may call tools until then", async () => {
    const { model, bodies } = await served([says("Two rows."), says('{"rows": 2}')]);
    await janitor(model).run("Count.", { output: z.object({ rows: z.number() }) });
    expect(bodies.map(({ tool_choice, response_format }) => [tool_choice, response_format?.type])).toEqual([
      [undefined, undefined],
      ["none", "json_schema"],
    ]);
  });

  test("is asked again without the schema if it refuses that", async () => {
    const { model, bodies } = await served([says("Done."), refuse(400, { message: "Bad grammar" }), verdict]);
    await janitor(model, { strategy: verify(react()) }).run("Purge.");
    expect(bodies.slice(1, 3).map((body) => "response_format" in body)).toEqual([true, false]);
  });

  test("keeps its other tools when it refuses one tool's schema", async () => {
    const refusal = refuse(400, { error: { message: "Invalid schema for function 'purge': odd." } });
    const { model, bodies } = await served([refusal, says("Done.")]);
    await janitor(model).run("Purge.");
    expect(bodies[1].tools.map((one) => one.function)).toMatchObject([
      { name: "purge", description: "It takes {table: string, where?: string}.", parameters: { type: "object" } },
      bodies[0].tools[1].function,
      {},
      {},
    ]);
  });
});

describe("a tool's schema", () => {
  async function offered(provider, input) {
    const { model, bodies } = await served([APIS[provider].events[1]], { provider });
    await agent({ model, tools: [tool({ name: "act", input, run() {} })] }).run("Go.");
    const [first] = bodies[0].tools;
    return first.input_schema ?? first.functionDeclarations[0].parameters;
  }
  const [string, number] = [{ type: "string" }, { type: "number" }];
  const Tree = z.object({
    get twigs() {
      return z.array(Tree);
    },
  });
  const union = z.union([z.object({ id: z.string(), a: z.number() }), z.object({ id: z.string(), b: z.number() })]);

  test.each(["anthropic", "google"])("for %s has the fields of a union's arms at its top", async (provider) => {
    expect(await offered(provider, union)).toEqual(object({ id: string, a: number, b: number }, { required: ["id"] }));
  });

  test.each([
    [
      { type: "array", items: [number, string], additionalItems: false },
      { type: "array", prefixItems: [number, string], items: { anyOf: [number, string] }, maxItems: 2 },
    ],
    [{ type: "array" }, { type: "array", items: {} }],
    [{ type: "String", nullable: true, required: false }, { type: ["string", "null"] }],
    [
      { ...number, minimum: 0, exclusiveMinimum: true },
      { ...number, exclusiveMinimum: 0 },
    ],
    [
      { ...string, pattern: "^a\\-b$" },
      { ...string, description: "(Must match ^a\\-b$)" },
    ],
    [{ $ref: "#/$defs/Gone" }, {}],
    [object({ items: { enum: [{ items: [] }] } }), object({ items: { enum: [{ items: [] }] } })],
  ])("for Anthropic has %j as draft 2020-12 writes it", async (field, sent) => {
    expect((await offered("anthropic", object({ field }))).properties.field).toEqual(sent);
  });

  test("for Anthropic keeps a reference into a tuple alive", async () => {
    const input = object({ a: { type: "array", items: [string] }, b: { $ref: "#/properties/a/items/0" } });
    expect(await offered("anthropic", input)).toMatchObject({
      properties: { b: { $ref: "#/$defs/0" } },
      $defs: { 0: string },
    });
  });

  test.each([
    [{ $ref: "#/properties/other" }, string],
    [{ allOf: [{ $ref: "#/properties/other" }] }, string],
    [
      { ...number, maximum: 365 },
      { ...number, description: "(maximum: 365)" },
    ],
    [
      { enum: ["auto", 1] },
      {
        anyOf: [
          { ...string, enum: ["auto"] },
          { ...number, description: "(one of 1)" },
        ],
      },
    ],
    [{ type: ["string", "null"] }, { ...string, nullable: true }],
    [{ oneOf: [string, number] }, { anyOf: [string, number] }],
    [
      { type: "array", items: [number, number] },
      { type: "array", items: number, description: "(in this order: number, number)" },
    ],
    [true, { description: "Any value" }],
  ])("for Google has %j in the keywords that it takes", async (field, sent) => {
    expect((await offered("google", object({ field, other: string }))).properties.field).toEqual(sent);
  });

  test("for Google writes recursion out, and then tells it in words", async () => {
    const { twigs } = (await offered("google", Tree)).properties;
    expect(JSON.stringify(twigs)).toMatch(/^(?!.*\$ref).*"description":"\(.*twigs/);
  });

  test("for Google stays small when references multiply", async () => {
    const level = (n) => object(Object.fromEntries([..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])));
    const $defs = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [n, level(n)]));
    expect(JSON.stringify(await offered("google", { ...level(0), $defs })).length).toBeLessThan(100_000);
  });
});
