// Tools as a provider is told of them.
import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { showPattern } from "../../core/facts.js";
import type { JsonObject } from "../../core/json.js";
import { type Model, speaksResponses } from "../../core/model.js";
import { clip, showType } from "../../core/show.js";
import { type ReadyTool, showPreconditions } from "../../core/toolbox.js";
import { isGemini, providerTraits } from "../model/provider.js";
import { geminiSchema } from "./gemini-schema.js";
import { portableArguments } from "./portable-schema.js";

export type Offer = {
  model: Model;
  definitions: LanguageModelV3FunctionTool[] | undefined;
  names: string[];
  bytes: number;
  /** Whether a context was opened with these very tools. */
  matches(names: readonly string[]): boolean;
  /** The definitions, where each of these tools tells its arguments in words, for a provider that refused its schema. */
  withoutSchemas(names: ReadonlySet<string>): LanguageModelV3FunctionTool[] | undefined;
};

const NONE: readonly ReadyTool[] = [];
const offers = new WeakMap<readonly ReadyTool[], Offer>();

export function offerTools(model: Model, tools: readonly ReadyTool[] = NONE): Offer {
  const known = offers.get(tools);
  if (known?.model === model) return known;
  const definitions = tools.map((tool) => toProviderTool(model, tool));
  const names = tools.map(({ wireName }) => wireName);
  const offer: Offer = {
    model,
    definitions: tools.length > 0 ? definitions : undefined,
    names,
    bytes: Buffer.byteLength(JSON.stringify(definitions)),
    matches: (others) => others.length === names.length && others.every((name, n) => name === names[n]),
    withoutSchemas: (refused) =>
      offer.definitions?.map((one, n) => (refused.has(one.name) ? inWords(one, tools[n] as ReadyTool) : one)),
  };
  offers.set(tools, offer);
  return offer;
}

function toProviderTool(model: Model, tool: ReadyTool): LanguageModelV3FunctionTool {
  const { schema, note } = schemaFor(model, tool.schema.json);
  return {
    type: "function",
    name: tool.wireName,
    description: [describeTool(tool), note].filter(Boolean).join(" "),
    inputSchema: schema,
    // Left to itself, the Responses API makes every optional argument required.
    ...(speaksResponses(model) && { strict: false }),
  };
}

export function describeTool(tool: ReadyTool): string {
  const { definition, ensures } = tool;
  const requires = showPreconditions(tool);
  const sentences = [
    definition.description,
    requires.length > 0 && `Requires: ${requires.join(", ")}.`,
    ensures.length > 0 && `Ensures: ${ensures.map(showPattern).join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function schemaFor(model: Model, written: JsonObject): { schema: JsonObject; note?: string } {
  if (!providerTraits(model).served) {
    const { $schema: _draft, ...json } = written;
    return { schema: { type: "object", properties: {}, ...json } };
  }
  const { schema, note } = portableArguments(written);
  return { schema: isGemini(model) ? geminiSchema(schema) : schema, note };
}

function inWords(definition: LanguageModelV3FunctionTool, { schema }: ReadyTool): LanguageModelV3FunctionTool {
  const description = `${definition.description} It takes ${clip(showType(schema.json), 2000)}.`.trim();
  return { ...definition, description, inputSchema: { type: "object", properties: {}, additionalProperties: true } };
}
