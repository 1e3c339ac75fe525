// A scorer over OpenAI's older Completions API, as vLLM and others serve it.
import { createJsonErrorResponseHandler, createJsonResponseHandler, postJsonToApi } from "@ai-sdk/provider-utils";
import { z } from "zod";
import { SurefootError } from "../../core/errors.js";
import { SAMPLE_TEMPERATURE, SAMPLE_TOKENS, type Scorer } from "../../strategies/grounded/scorer.js";
import { connectionTo } from "../models/providers.js";

export type CompletionsOptions = { baseURL: string; name: string; apiKey?: string; headers?: Record<string, string> };

const RESPONSE = z.object({
  choices: z.array(
    z.object({
      index: z.number(),
      text: z.string(),
      logprobs: z
        .object({ tokens: z.array(z.string()).nullish(), token_logprobs: z.array(z.number().nullable()).nullish() })
        .nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number().nullish() }).nullish(),
});

const FAILURE = createJsonErrorResponseHandler({
  errorSchema: z.object({ error: z.object({ message: z.string() }) }),
  errorToMessage: ({ error }) => error.message,
});

/** Real probabilities for `grounded({ model })`, from an endpoint that echoes a prompt with its log-probabilities. */
export function completions({ name, ...endpoint }: CompletionsOptions): Scorer {
  const { baseURL, apiKey, headers, fetch } = connectionTo(endpoint);
  const lacking = () =>
    new SurefootError(
      "config",
      `The endpoint of "${name}" does not give the log-probabilities of a text. Use one that does, such as vLLM, or the embedded model.`,
    );

  async function post(body: object, abortSignal?: AbortSignal) {
    const { value } = await postJsonToApi({
      url: `${baseURL.replace(/\/+$/, "")}/completions`,
      headers: { ...(apiKey && { Authorization: `Bearer ${apiKey}` }), ...headers },
      body: { model: name, logprobs: 1, ...body },
      successfulResponseHandler: createJsonResponseHandler(RESPONSE),
      failedResponseHandler: FAILURE,
      abortSignal,
      fetch,
    });
    const choices = value.choices
      .toSorted((a, b) => a.index - b.index)
      .map(({ text, logprobs }) => {
        if (!logprobs?.tokens || !logprobs.token_logprobs) throw lacking();
        return { text, pieces: logprobs.tokens, logs: logprobs.token_logprobs.map((log) => log ?? 0) };
      });
    const tokens: [number, number] = [value.usage?.prompt_tokens ?? 0, value.usage?.completion_tokens ?? 0];
    return { choices, tokens };
  }

  return {
    modelId: name,
    async score({ prefix, continuations, signal }) {
      // Servers count text offsets in different units, so the prefix is sent too, to see where its tokens end.
      const prompt = [prefix, ...continuations.map((text) => prefix + text)];
      const { choices, tokens } = await post({ prompt, echo: true, max_tokens: 0, temperature: 0 }, signal);
      const [stem, ...texts] = choices;
      const echoed = (text: string, at: number) => texts[at]?.text.endsWith(text);
      if (!stem?.pieces.length || !continuations.every(echoed)) throw lacking();
      const differs = texts.map(({ pieces }) => stem.pieces.findIndex((piece, at) => piece !== pieces[at]));
      const start = Math.min(stem.pieces.length, ...differs.filter((at) => at >= 0));
      return { logProbabilities: texts.map(({ logs }) => sum(logs.slice(start))), tokens };
    },
    async sample({ prefix, count, signal }) {
      const temperature = count === 1 ? 0 : SAMPLE_TEMPERATURE;
      const body = { prompt: prefix, n: count, temperature, max_tokens: SAMPLE_TOKENS, stop: ["\n"] };
      const { choices, tokens } = await post(body, signal);
      const samples = choices.map(({ text, logs }) => ({ text, meanLogProbability: sum(logs) / (logs.length || 1) }));
      return { samples, tokens };
    },
  };
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
