import { calcPrice } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { showCost } from "../../core/prices.js";
import { agent } from "../../index.js";
import { calls, delta, janitor, says, served, usage } from "./served.fixture.js";
import { APIS } from "./wire.fixture.js";

const prices = { "open-model": { input: 2, output: 10, cacheRead: 0.5 } };
const detailed = usage({
  prompt_tokens_details: { cached_tokens: 400 },
  completion_tokens_details: { reasoning_tokens: 30 },
});
const reply = [delta({ content: "Done." }, "stop"), detailed];
const COST = (600 * 2 + 400 * 0.5 + 100 * 10) / 1e6;

test("an outcome counts cached and reasoning tokens, and prices them by the given prices", async () => {
  expect((await agent({ model: (await served([reply])).model, prices }).run("Go.")).usage).toEqual({
    modelCalls: 1,
    inputTokens: 1000,
    cachedTokens: 400,
    outputTokens: 100,
    reasoningTokens: 30,
    cost: COST,
  });
});

test("the journal has the model, tokens and cost of each call", async () => {
  const worker = agent({ model: (await served([reply])).model, prices });
  const { events } = await worker.show((await worker.run("Go.")).id);
  expect(events.filter(({ type }) => type === "ask")).toMatchObject([
    { model: "open-model", cached: [400, 0], reasoning: 30, cost: COST },
  ]);
});

test.each([
  ["anthropic", "claude-sonnet-4-5"],
  ["openai", "gpt-5"],
  ["google", "gemini-2.5-pro"],
])("%s's %s is priced by the list", async (provider, name) => {
  const { model } = await served([APIS[provider].events[1]], { provider, name });
  const listed = calcPrice({ input_tokens: 10, output_tokens: 5 }, name, { providerId: provider });
  expect((await agent({ model }).run("Go.")).usage.cost).toBe(listed.total_price);
});

test.each([
  ["a model that the list lacks", { provider: "anthropic", name: "unheard-of" }, APIS.anthropic.events[1]],
  ["a listed name at an endpoint that is not listed", { name: "gpt-5" }, says("Done.")],
  ["a reply with no usage", {}, [delta({ content: "Done." }, "stop")]],
])("the cost of %s is unknown", async (_, settings, events) => {
  const { model } = await served([events], settings);
  expect((await agent({ model, prices }).run("Go.")).usage.cost).toBeUndefined();
});

test("one call of unknown cost makes the whole unknown", async () => {
  const { model } = await served([calls({ table: "a" }).slice(0, 1), says("Done.")]);
  expect((await janitor(model, { prices }).run("Go.")).usage.cost).toBeUndefined();
});

const endless = Array.from({ length: 9 }, (_, n) => calls({ table: `${n}` }));

test("limits.cost ends a run after the call that reaches it", async () => {
  const worker = janitor((await served(endless)).model, { prices, limits: { cost: 0.007 } });
  expect(await worker.run("Go.")).toMatchObject({
    reason: "limit",
    summary: expect.stringContaining("$0.007 (limits.cost)"),
    usage: { modelCalls: 3 },
  });
});

test("limits.cost ends a run whose provider reports no usage", async () => {
  const { model } = await served(endless.map((events) => events.slice(0, 1)));
  const outcome = await janitor(model, { prices, limits: { cost: 1 } }).run("Go.");
  expect(outcome).toMatchObject({ reason: "limit", usage: { modelCalls: 1 } });
});

test("limits.cost with no known price is refused before any request", async () => {
  const { model, bodies } = await served(endless);
  await expect(janitor(model, { limits: { cost: 1 } }).run("Go.")).rejects.toThrow(/price of "open-model"/);
  expect(bodies).toEqual([]);
});

test.each([{ input: 1 }, { input: -1, output: 1 }, { input: 1, output: 1, cachRead: 1 }, 3])(
  "the price %j is a config error",
  (price) => expect(() => agent({ prices: { some: price } })).toThrow(/price of "some"/),
);

test.each([
  [0, "$0.00"],
  [1234.5, "$1,234.50"],
  [0.000421, "$0.00042"],
])("%d dollars are shown as %s", (dollars, shown) => expect(showCost(dollars)).toBe(shown));
