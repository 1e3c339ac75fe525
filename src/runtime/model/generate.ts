// One request to a provider, and whether its reply is whole.
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3FinishReason,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import type { JsonObject } from "../../core/json.js";
import { callable, type Model, speaksResponses } from "../../core/model.js";
import { BrokenReply, cannotStream, Silence, toStreamError } from "./failure.js";
import { isOwn, providerTraits } from "./provider.js";
import { SilenceTimer } from "./silence.js";
import { WireReader } from "./wire.js";

type Received = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage">;

export type Generated = Received & {
  ending: "whole" | "cut-off" | "refused";
  reasoningDetails?: JsonObject[];
  /** In US dollars, if the price is known. */
  cost?: number;
};

type OnDraft = (kind: "text" | "reasoning", text: string) => void;
type Prose = Extract<LanguageModelV3Content, { type: "text" | "reasoning" }>;

/** Rejects with `Silence` if nothing comes for `seconds`. An in-process model is streamed only for a listener. */
export function generate(
  model: Model,
  options: LanguageModelV3CallOptions,
  seconds: number,
  onDraft?: OnDraft,
): Promise<Generated> {
  const { served, streams = onDraft !== undefined } = providerTraits(model);
  if (served || streams) return overConnection(model, options, seconds, streams, onDraft);
  return new Promise((resolve, reject) => {
    const timer = isOwn(model) ? undefined : new SilenceTimer(seconds, () => reject(new Silence(seconds)));
    whole(model, options).then(
      (generated) => {
        timer?.stop();
        resolve(generated);
      },
      (error) => {
        timer?.stop();
        reject(error);
      },
    );
  });
}

/** The request gets a signal of its own, so that silence closes its connection and no other. */
async function overConnection(
  model: Model,
  options: LanguageModelV3CallOptions,
  seconds: number,
  streams: boolean,
  onDraft?: OnDraft,
): Promise<Generated> {
  const closer = new AbortController();
  const interrupt = () => closer.abort(options.abortSignal?.reason);
  options.abortSignal?.throwIfAborted();
  options.abortSignal?.addEventListener("abort", interrupt);
  let timer: SilenceTimer | undefined;
  try {
    return await new Promise((resolve, reject) => {
      timer = isOwn(model) ? undefined : new SilenceTimer(seconds, () => reject(new Silence(seconds)));
      const request = { ...options, abortSignal: closer.signal };
      const reply = streams
        ? streamOrElseWhole(model, request, () => timer?.restart(), onDraft)
        : whole(model, request);
      reply.then(resolve, reject);
    });
  } catch (error) {
    closer.abort();
    throw error;
  } finally {
    timer?.stop();
    options.abortSignal?.removeEventListener("abort", interrupt);
  }
}

async function whole(model: Model, options: LanguageModelV3CallOptions): Promise<Generated> {
  const result = await callable(model).doGenerate(options);
  const wire = result.response?.body ? new WireReader() : undefined;
  wire?.read(result.response?.body);
  return classify(model, result, wire);
}

/** Some endpoints, accounts and test models cannot stream. That is found out once. */
async function streamOrElseWhole(
  model: Model,
  options: LanguageModelV3CallOptions,
  onSignOfLife: () => void,
  onDraft?: OnDraft,
): Promise<Generated> {
  const opened = await (async () => callable(model).doStream({ ...options, includeRawChunks: true }))().catch(
    (error) => {
      // A test's model may have only a stub for `doStream`. Its error has neither field of one from the network.
      const isStub = !onDraft && !("statusCode" in Object(error) || "isRetryable" in Object(error));
      if (options.abortSignal?.aborted || !(isStub || cannotStream(error))) throw error;
    },
  );
  if (opened) {
    const wire = new WireReader();
    try {
      return classify(model, await readStream(opened.stream, wire, onSignOfLife, onDraft), wire);
    } catch (error) {
      const sentWhole = opened.response?.headers?.["content-type"]?.startsWith("application/json");
      if (!sentWhole || options.abortSignal?.aborted) throw error;
    }
  }
  onSignOfLife();
  const generated = await whole(model, options);
  providerTraits(model).streams = false;
  return generated;
}

async function readStream(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  wire: WireReader,
  onSignOfLife: () => void,
  onDraft?: OnDraft,
): Promise<Received> {
  const content: LanguageModelV3Content[] = [];
  const open = new Map<string, Prose>();
  let end: Omit<Received, "content"> | undefined;
  for await (const chunk of stream) {
    onSignOfLife();
    const kind = /^(text|reasoning)-(start|delta|end)$/.exec(chunk.type)?.[1] as Prose["type"] | undefined;
    if (kind && "id" in chunk) {
      const id = `${kind}:${chunk.id}`;
      const part: Prose = open.get(id) ?? { type: kind, text: "" };
      if (!open.has(id)) content.push(part);
      open.set(id, part);
      // A signature arrives late, with a delta or with the end.
      if ("providerMetadata" in chunk && chunk.providerMetadata) part.providerMetadata = chunk.providerMetadata;
      if (chunk.type.endsWith("-end")) open.delete(id);
      if (!("delta" in chunk) || chunk.delta === "") continue;
      part.text += chunk.delta;
      onDraft?.(kind, chunk.delta);
    } else if (chunk.type === "tool-call" || (chunk.type as string) === "custom") {
      content.push(chunk as LanguageModelV3Content);
    } else if (chunk.type === "raw") wire.read(chunk.rawValue);
    else if (chunk.type === "finish") end = chunk;
    else if (chunk.type === "error" && !wire.wasBare) throw toStreamError(chunk.error);
  }
  if (!end) throw new BrokenReply("The provider's stream ended early.");
  return { content, finishReason: end.finishReason, usage: wire.usage ?? end.usage };
}

/** How servers that the AI SDK does not know say that the model stopped by itself. */
const NATURAL_END = /^(stop|stop_sequence|completed?|eos|eos_token|end_turn|tool[_-]?(calls?|use))$/i;
const REFUSAL = /refus|safety|filter|prohibited|block|sensitive|guardrail|armor|recitation/i;

function classify(model: Model, { content, finishReason, usage }: Received, wire?: WireReader): Generated {
  // A model that was written by hand may give the reason as a string, as older specs did.
  const reason: LanguageModelV3FinishReason =
    typeof finishReason === "string" ? { unified: finishReason, raw: finishReason } : finishReason;
  const generated: Generated = { content, finishReason: reason, usage, ending: endingOf(model, reason, wire) };
  if (wire?.reasoningDetails.length) generated.reasoningDetails = wire.reasoningDetails;
  return generated;
}

function endingOf(model: Model, { unified, raw }: LanguageModelV3FinishReason, wire?: WireReader): Generated["ending"] {
  if (unified === "error" || raw === "error") {
    throw new BrokenReply(`The provider ended its reply with an error${raw && raw !== "error" ? ` (${raw})` : ""}.`);
  }
  if (unified === "content-filter" || wire?.refused) return "refused";
  if (unified === "length" || wire?.unfinished) return "cut-off";
  // The Responses API gives a reason only for a reply that is not complete, and the AI SDK hides it behind a call.
  if ((unified === "stop" || unified === "tool-calls") && !(raw && speaksResponses(model))) return "whole";
  if (!raw) throw new BrokenReply("The provider's reply broke off before its end.");
  return NATURAL_END.test(raw) ? "whole" : REFUSAL.test(raw) ? "refused" : "cut-off";
}
