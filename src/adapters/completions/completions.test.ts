import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { completions } from "./index.js";

async function serving(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ url: request.url, key: request.headers.authorization, body });
    const { status = 200, ...reply } = answer(body);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const baseURL = `http://127.0.0.1:${server.address().port}/v1/`;
  return { requests, scorer: completions({ baseURL, name: "tiny", apiKey: "dummy-key-1234" }) };
}

/** Each word is a token that costs its length, and the first has no log-probability. */
function choice(text, index) {
  const tokens = text.match(/\s?\S+|\n/g);
  return { index, text, logprobs: { tokens, token_logprobs: tokens.map((token, at) => (at ? -token.length : null)) } };
}

test("a continuation's score is the sum over its own tokens, in whatever order the choices come", async () => {
  const { scorer, requests } = await serving(({ prompt }) => ({
    choices: prompt.map(choice).reverse(),
    usage: { prompt_tokens: 12, completion_tokens: 0 },
  }));
  const scored = await scorer.score({ prefix: "🍎 steps 1.", continuations: [" go\n", " pick it\n"] });
  expect(scored).toEqual({ logProbabilities: [-4, -9], tokens: [12, 0] });
  const body = { model: "tiny", echo: true, max_tokens: 0 };
  expect(requests).toMatchObject([{ url: "/v1/completions", key: "Bearer dummy-key-1234", body }]);
});

test("samples come with their mean log-probability", async () => {
  const logprobs = { tokens: [" go", " on"], token_logprobs: [-1, -2] };
  const { scorer, requests } = await serving(() => ({ choices: [{ index: 0, text: " go on", logprobs }] }));
  expect((await scorer.sample({ prefix: "1.", count: 4 })).samples).toEqual([
    { text: " go on", meanLogProbability: -1.5 },
  ]);
  expect(requests[0].body).toMatchObject({ n: 4, stop: ["\n"] });
});

test.each([
  ["gives them as llama-server does", (_, index) => ({ index, text: " x", logprobs: { content: [] } })],
  ["ignores echo", (_, index) => choice(" x", index)],
])("an endpoint that %s is refused, not believed", async (_, reply) => {
  const { scorer } = await serving(({ prompt }) => ({ choices: prompt.map(reply) }));
  await expect(scorer.score({ prefix: "1.", continuations: [" go\n"] })).rejects.toThrow(/does not give the log-prob/);
});

test("a failure tells whether to try again, and holds no key", async () => {
  const { scorer } = await serving(() => ({ status: 429, error: { message: "dummy-key-1234 is too fast" } }));
  const error = await scorer.sample({ prefix: "1.", count: 1 }).catch((failure) => failure);
  expect(error).toMatchObject({ statusCode: 429, isRetryable: true, message: "[hidden] is too fast" });
});
