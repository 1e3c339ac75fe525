// A scorer is asked as any model is, so its requests are limited, counted, retried, traced and replayed.
import type { LanguageModelV3CallOptions, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { Json } from "../../core/json.js";
import type { Model } from "../../core/model.js";
import type { Run } from "../../runtime/run.js";
import type { Scorer } from "./scorer.js";

type Work<Found> = (signal?: AbortSignal) => Promise<{ found: Found; tokens: [number, number] }>;

/** Gives `undefined` when the run has no turns or tokens left. */
export async function consult<Found extends Json>(run: Run, scorer: Scorer, prefix: string, work: Work<Found>) {
  const scope = run.scope("scorer", { model: asModel(scorer.modelId, work) });
  if (!(await scope.ask("ask", { system: "", text: prefix }))) return undefined;
  const [part] = run.state.asks.get(scope.keyOf("ask"))?.parts ?? [];
  return part?.providerOptions?.surefoot?.found as Found;
}

/** What it finds travels as metadata, since numbers are no draft to show. */
function asModel(modelId: string, work: Work<Json>): Model {
  const generate = async ({ abortSignal }: LanguageModelV3CallOptions) => {
    const { found, tokens } = await work(abortSignal);
    return {
      part: { text: "", providerMetadata: { surefoot: { found } } },
      end: {
        finishReason: { unified: "stop" as const, raw: undefined },
        usage: {
          inputTokens: { total: tokens[0], noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
          outputTokens: { total: tokens[1], text: undefined, reasoning: undefined },
        },
      },
    };
  };
  return {
    specificationVersion: "v3",
    provider: "surefoot.scorer",
    modelId,
    async doGenerate(options: LanguageModelV3CallOptions) {
      const { part, end } = await generate(options);
      return { content: [{ type: "reasoning", ...part }], ...end };
    },
    async doStream(options: LanguageModelV3CallOptions) {
      const { part, end } = await generate(options);
      const stream = new ReadableStream<LanguageModelV3StreamPart>({
        start(out) {
          out.enqueue({ type: "reasoning-start", id: "found", providerMetadata: part.providerMetadata });
          out.enqueue({ type: "reasoning-end", id: "found" });
          out.enqueue({ type: "finish", ...end });
          out.close();
        },
      });
      return { stream };
    },
  };
}
