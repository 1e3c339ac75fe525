// Replies that are cut off, refused, broken or late, and failures as providers report them.
import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { MockLanguageModelV3 } from "ai6/test";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../index.js";
import { retryDelay } from "../../runtime/model/failure.js";
import { call, scripted } from "../../testing.js";
import { sendJson } from "../loopback.fixture.js";
import { calls, delta, janitor, refuse, says, sendEvents, served, usage } from "./served.fixture.js";
import { APIS } from "./wire.fixture.js";

const rows = { table: "rows" };

describe("a call in a reply that is not whole", () => {
  test.each(["length", "content_filter", "interrupted", "insufficient_system_resource", "error", null])(
    "does not run when the reply ends with %s",
    async (finish) => {
      const worker = janitor((await served([calls(rows, finish), says("Stopped.")])).model);
      await worker.run("Purge the old rows.");
      expect(worker.ran).toEqual([]);
    },
  );

  test.each(["tool_calls", "stop", "eos", "tool_use"])("but runs when it ends with %s", async (finish) => {
    const worker = janitor((await served([calls(rows, finish), says("Purged.")])).model);
    await worker.run("Purge the old rows.");
    expect(worker.ran).toEqual([rows]);
  });

  test("does not run beside a refusal", async () => {
    const worker = janitor((await served([[delta({ refusal: "I must not." }), ...calls(rows)]])).model);
    await worker.run("Purge the old rows.");
    expect(worker.ran).toEqual([]);
  });

  test.each([{ reason: "interrupted" }, null])("does not run when OpenAI's details are %j", async (details) => {
    const [calling, answering] = APIS.openai.events;
    const { response } = calling.at(-1);
    const last = { type: "response.incomplete", response: { ...response, incomplete_details: details } };
    const { model } = await served([[...calling.slice(0, -1), last], answering], { provider: "openai" });
    expect((await janitor(model).run("Count.")).calls).toEqual([]);
  });

  test("is neither recorded nor sent back, and the model is told why", async () => {
    const { model, bodies } = await served([calls(rows, "length"), says("Stopped.")]);
    await janitor(model).run("Purge the old rows.");
    expect(bodies[1].messages.slice(2)).toEqual([
      { role: "user", content: expect.stringMatching(/no call in it ran/) },
    ]);
  });
});

describe("a refusal", () => {
  const refusing = [[delta({ refusal: "I must not." }, "stop"), usage()], says("Here you are.")];

  test("ends the run at once, with the provider's words and its tokens", async () => {
    expect(await janitor((await served(refusing)).model).run("Help.")).toMatchObject({
      reason: "model",
      summary: expect.stringMatching(/refused.*I must not/),
      usage: { modelCalls: 1, inputTokens: 1000 },
    });
  });

  test.each(["resume", "reply"])("can be followed by a %s", async (verb) => {
    const worker = janitor((await served(refusing)).model);
    const { id } = await worker.run("Help.");
    const outcome = await (verb === "resume" ? worker.resume(id) : worker.reply(id, "Help with something else."));
    expect(outcome.answer).toBe("Here you are.");
  });
});

describe("a stream", () => {
  test("that breaks is asked for again, and listeners hear that the draft starts anew", async () => {
    const { model } = await served([[delta({ content: "You may" })], says("You may not.")]);
    const drafts = [];
    await agent({ model }).run("May I?", { onEvent: (event) => event.type === "draft" && drafts.push(event) });
    expect(drafts.map(({ text, restart }) => [text, restart])).toEqual([
      ["You may", undefined],
      ["You may not.", true],
    ]);
  });

  test("may end with a chunk that holds only the usage, also for a model that the user made", async () => {
    const { origin } = await served([[delta({ content: "Hello." }, "stop"), { usage: usage().usage }]]);
    const model = createOpenAICompatible({ name: "mine", baseURL: origin })("open-model");
    expect(await agent({ model }).run("Greet.")).toMatchObject({ answer: "Hello.", usage: { inputTokens: 1000 } });
  });

  test("is not asked for again from a server that answers with a whole reply", async () => {
    const { model, bodies } = await served([(response) => sendJson(response, APIS.compatible.whole[1])]);
    await agent({ model }).run("Count.");
    await agent({ model }).run("Count.");
    expect(bodies.map(({ stream }) => stream)).toEqual([true, undefined, undefined]);
  });

  test("is not needed of a test's model that has none", async () => {
    const doGenerate = (options) => scripted(["Hello."]).doGenerate(options);
    const model = new MockLanguageModelV3({ provider: "anthropic.messages", doGenerate });
    expect((await agent({ model }).run("Greet.")).answer).toBe("Hello.");
  });
});

describe("limits.modelSeconds", () => {
  const limits = { modelSeconds: 0.2 };
  const silence = { reason: "model", summary: expect.stringMatching(/silent for 0.2 s/) };

  test("ends a run whose stream stalls, and closes the connection", async () => {
    let closed: Promise<unknown> | undefined;
    const stall = (response) => {
      closed = new Promise((resolve) => sendEvents(response, [delta({ content: "You" })]).on("close", resolve));
    };
    const { model } = await served([says("Warm."), stall]);
    await agent({ model }).run("Go.");
    expect(await agent({ model, limits }).run("Go.")).toMatchObject(silence);
    await closed;
  });

  test("ends a run whose in-process model never answers", async () => {
    const model = scripted(() => new Promise(() => {}));
    expect(await agent({ model, limits }).run("Go.")).toMatchObject(silence);
  });

  test("lets a longer reply go on while it keeps coming, with no listener", async () => {
    const trickle = async (response) => {
      for (let n = 0; n < 15; n++) await sleep(100, sendEvents(response, [delta({ content: "a" })]));
      sendEvents(response, says("")).end();
    };
    const { model } = await served([trickle]);
    expect((await agent({ model, limits: { modelSeconds: 1 } }).run("Go.")).answer).toHaveLength(15);
  });
});

describe("a provider's error", () => {
  test.each([
    { error: "It was retired" },
    { detail: "It was retired" },
    [{ error: { message: "It was retired" } }],
    { message: { detail: [{ loc: ["body", "model"], msg: "It was retired", input: "context length" }] } },
    { error: { message: "Provider returned error", metadata: { raw: "It was retired" } } },
    "It was retired",
  ])("reaches the receipt from the body %j", async (body) => {
    const { model } = await served([refuse(400, body)]);
    expect((await agent({ model }).run("Go.")).summary).toMatch(/HTTP 400.*It was retired/);
  });

  test.each([
    refuse(400, { error: { code: "context_length_exceeded", message: "Send less." } }),
    refuse(400, { error: { type: "exceed_context_size_error", message: "Send less." } }),
    refuse(400, { object: "error", message: "The prompt is longer than the maximum model length of 4096." }),
    [{ error: { code: 400, message: "The maximum context length is 4096 tokens." } }],
  ])("starts a fresh context when it says that this one is too long (%#)", async (failure) => {
    const worker = agent({ model: (await served([failure, says("Done.")])).model });
    const { events } = await worker.show((await worker.run("Go.")).id);
    expect(events.filter(({ type }) => type === "page")).toHaveLength(2);
  });

  const delayFor = (error, more = {}) =>
    retryDelay({ statusCode: 429, isRetryable: true, responseBody: JSON.stringify({ error }), ...more }, 0);
  const gemini = { details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "17.5s" }] };

  test("is waited out for as long as Gemini's body asks", () => expect(delayFor(gemini)).toBe(17_500));

  test("is waited out as long when a router passes that body on", () => {
    expect(delayFor({ metadata: { raw: JSON.stringify(gemini) } })).toBe(17_500);
  });

  test("is not retried when the credit is used up", () => {
    expect(delayFor({ code: "insufficient_quota" })).toBeUndefined();
  });

  test("is not retried when fetch has already waited five minutes", () => {
    expect(delayFor({}, { cause: { code: "UND_ERR_HEADERS_TIMEOUT" } })).toBeUndefined();
  });
});

describe("a number with too many digits", () => {
  const LONG = "9130000000000000517";

  test.each([`{"id": ${LONG}}`, JSON.stringify(`{"id": ${LONG}}`), '{"id": [0.1234567890123456789]}'])(
    "refuses the call %s",
    async (args) => {
      const worker = janitor(scripted([call("purge", args), "Done."]), { input: {} });
      expect((await worker.run("Purge.")).calls).toMatchObject([{ status: "refused" }]);
    },
  );

  test.each([LONG, LONG + LONG])("refuses a call with %s that Google's client has rounded", async (id) => {
    const called = `{"functionCall": {"name": "purge", "args": {"id": ${id}}}}`;
    const reply = (response) =>
      sendEvents(response, []).end(
        `data: {"candidates": [{"content": {"parts": [${called}]}, "finishReason": "STOP"}]}\n\n`,
      );
    const { model } = await served([reply, APIS.google.events[1]], { provider: "google" });
    expect((await janitor(model, { input: {} }).run("Purge.")).calls).toMatchObject([{ status: "refused" }]);
  });

  test("reaches the tool as a string that the model quoted", async () => {
    const worker = janitor(scripted([call("purge", { id: LONG }), "Done."]), { input: {} });
    await worker.run("Purge.");
    expect(worker.ran).toEqual([{ id: LONG }]);
  });

  test("is kept as written in a typed answer", async () => {
    const outcome = await agent({ model: scripted([`{"id": ${LONG}}`]) }).run("Which?", { output: { type: "object" } });
    expect(outcome.value).toEqual({ id: LONG });
  });

  test("is not taken as an answer that must be a number", async () => {
    expect((await agent({ model: scripted([LONG]) }).run("Which?", { output: z.number() })).reason).toBe("invalid");
  });
});
