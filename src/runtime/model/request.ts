// A context as one provider wants it sent, and what to change when the provider turns it down.
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { JsonObject } from "../../core/json.js";
import {
  GRAMMAR_PROVIDER,
  type Model,
  type ReplyForm,
  type ReplyPart,
  speaksChatCompletions,
  withProviderDefaults,
} from "../../core/model.js";
import type { Offer } from "../context/offer.js";
import { portableSchema } from "../context/portable-schema.js";
import type { RunScope } from "../run-scope.js";
import { isBadRequest, providerWords } from "./failure.js";
import { providerTraits } from "./provider.js";

export type RequestOptions = { form?: ReplyForm; temperature?: number };

export function buildRequest(
  { execution, scoped }: RunScope,
  model: Model,
  messages: LanguageModelV3Message[],
  offer: Offer,
  { form, temperature }: RequestOptions,
): LanguageModelV3CallOptions {
  const { alternates, refusedSchemas } = providerTraits(model);
  let prompt = model.specificationVersion === "v4" ? messages.map(withTaggedFiles) : messages;
  if (speaksChatCompletions(model)) prompt = prompt.map(withChatFields);
  if (alternates) prompt = prompt.flatMap(withBridge);
  const request: LanguageModelV3CallOptions = {
    ...scoped.sampling,
    prompt,
    tools: refusedSchemas.size > 0 ? offer.withoutSchemas(refusedSchemas) : offer.definitions,
    abortSignal: execution.signal,
    providerOptions: withProviderDefaults(model, scoped.providerOptions),
  };
  if (temperature !== undefined) request.temperature = temperature;
  if (form && model.provider === GRAMMAR_PROVIDER) {
    request.providerOptions = { ...request.providerOptions, surefoot: { form } as never };
  } else if (form && sendsFormat(model, offer, form)) {
    // The AI SDK's own `responseFormat` drops the schema unless the provider was made with an option for it.
    const name = model.provider.split(".")[0] ?? "";
    const json_schema = { name: "reply", schema: portableSchema(form.schema as JsonObject) };
    const own = { response_format: { type: "json_schema", json_schema }, ...request.providerOptions?.[name] };
    request.providerOptions = { ...request.providerOptions, [name]: own };
    if (request.tools) request.toolChoice = { type: "none" };
  }
  return request;
}

/** A server that holds a reply to a schema leaves no room for a call, so a turn that may need one is not held. */
function sendsFormat(model: Model, offer: Offer, form: ReplyForm | undefined): boolean {
  if (!form || !speaksChatCompletions(model) || !providerTraits(model).takesFormat) return false;
  return !form.calls || offer.names.length === 0;
}

const WRONG_ORDER = /role '?user'? after role '?tool|roles must alternate|last role/i;
const NUMBERED_TOOL =
  /(?:function_?declarations|tools)[.[](\d+)\]?\.(?:custom\.|function\.)?(?:input_schema|parameters)/i;

/**
 * The options with which a request that was turned down is worth sending again, or `undefined`. What this shows of the
 * provider is remembered.
 */
export function adaptRequest(
  model: Model,
  error: unknown,
  offer: Offer,
  options: RequestOptions,
): RequestOptions | undefined {
  if (!isBadRequest(error)) return undefined;
  const traits = providerTraits(model);
  const words = providerWords(error);
  if (!traits.alternates && WRONG_ORDER.test(words)) {
    traits.alternates = true;
    return options;
  }
  const named = /schema for (?:function|tool) ['"]([\w-]+)/i.exec(words)?.[1];
  const tool = named ?? offer.names[Number(NUMBERED_TOOL.exec(words)?.[1])];
  if (tool && offer.names.includes(tool) && !traits.refusedSchemas.has(tool)) {
    traits.refusedSchemas.add(tool);
    return options;
  }
  if (!sendsFormat(model, offer, options.form)) return undefined;
  if (/response_format|json_schema/.test(words) && /unavailable|support|unknown|permitted/i.test(words)) {
    traits.takesFormat = false;
  }
  return { ...options, form: undefined };
}

/** Spec V4 wraps a file's data in a tagged object. */
function withTaggedFiles(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "user" || message.content.length === 1) return message;
  const content = message.content.map((part) =>
    part.type === "file" ? { ...part, data: { type: "data", data: part.data } as never } : part,
  );
  return { ...message, content };
}

/** Puts a router's reasoning and Gemini's signatures where the AI SDK's Chat Completions client looks for them. */
function withChatFields(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "assistant" || !message.content.some((part) => part.providerOptions)) return message;
  const reasoning_details = message.content[0]?.providerOptions?.surefoot?.reasoningDetails;
  const content = message.content.map(withGoogleSignature);
  return { ...message, content, providerOptions: reasoning_details ? { openaiCompatible: { reasoning_details } } : {} };
}

/** The client reports a signature under the endpoint's name, but sends back only one that stands under `google`. */
function withGoogleSignature(part: ReplyPart): ReplyPart {
  const thoughtSignature = Object.values(part.providerOptions ?? {}).find(
    (own) => own.thoughtSignature,
  )?.thoughtSignature;
  return thoughtSignature ? { ...part, providerOptions: { google: { thoughtSignature } } } : part;
}

const BRIDGE: LanguageModelV3Message = { role: "assistant", content: [{ type: "text", text: "I have the results." }] };

function withBridge(message: LanguageModelV3Message, at: number, all: LanguageModelV3Message[]) {
  return message.role === "user" && all[at - 1]?.role === "tool" ? [BRIDGE, message] : [message];
}
