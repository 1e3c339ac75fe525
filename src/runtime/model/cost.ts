// What a model call costs, in US dollars.
import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import { GRAMMAR_PROVIDER, type Model } from "../../core/model.js";
import type { Price, Prices } from "../../core/prices.js";
import { providerTraits } from "./provider.js";

type Tokens = { input: number; output: number; cacheRead: number; cacheWrite: number };
export type Tariff = (tokens: Tokens) => number | undefined;

const listed = new WeakMap<Model, Promise<Tariff | undefined>>();

/** The model's tariff, or `undefined` if its price is not known. Only a served model makes the price list load. */
export function findTariff(model: Model, prices: Prices | undefined): Tariff | undefined | Promise<Tariff | undefined> {
  if (prices && Object.hasOwn(prices, model.modelId)) return givenTariff(prices[model.modelId] as Price);
  if (model.provider === GRAMMAR_PROVIDER) return () => 0;
  if (!providerTraits(model).served) return undefined;
  if (!listed.has(model)) listed.set(model, listedTariff(model));
  return listed.get(model);
}

/** A provider that reports no usage leaves the cost unknown. */
export function costOf({ inputTokens, outputTokens }: LanguageModelV3Usage, tariff: Tariff): number | undefined {
  const { cacheRead = 0, cacheWrite = 0 } = inputTokens;
  if (!inputTokens.total || outputTokens.total === undefined) return undefined;
  const input = Math.max(inputTokens.total, cacheRead + cacheWrite);
  return tariff({ input, output: outputTokens.total, cacheRead, cacheWrite });
}

function givenTariff({ input, output, cacheRead = input, cacheWrite = input }: Price): Tariff {
  return (tokens) => {
    const fresh = tokens.input - tokens.cacheRead - tokens.cacheWrite;
    return (
      (fresh * input + tokens.cacheRead * cacheRead + tokens.cacheWrite * cacheWrite + tokens.output * output) / 1e6
    );
  };
}

async function listedTariff({ provider, modelId, origin }: Model): Promise<Tariff | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const [vendor = ""] = provider.split(".");
  // An endpoint that only speaks OpenAI's API does not have OpenAI's prices.
  if (!origin && /compatible/i.test(vendor)) return undefined;
  const where = origin ? { providerApiUrl: origin } : { providerId: vendor };
  if (calcPrice({}, modelId, where)?.model_price.input_mtok === undefined) return undefined;
  return ({ input, output, cacheRead, cacheWrite }) => {
    const usage = { input_tokens: input, output_tokens: output, cache_read_tokens: cacheRead };
    return calcPrice({ ...usage, cache_write_tokens: cacheWrite }, modelId, where)?.total_price;
  };
}
