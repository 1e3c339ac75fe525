// Tools as a provider is told of them.
import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { showPattern } from "../../core/facts.js";
import type { ReadyTool } from "../../core/toolbox.js";

export type Offer = {
  definitions: LanguageModelV3FunctionTool[] | undefined;
  names: string[];
  bytes: number;
  /** Whether a context was opened with these very tools. */
  matches(names: readonly string[]): boolean;
};

const NONE: readonly ReadyTool[] = [];
const offers = new WeakMap<readonly ReadyTool[], Offer>();

export function offerTools(tools: readonly ReadyTool[] = NONE): Offer {
  const known = offers.get(tools);
  if (known) return known;
  const definitions = tools.map(toProviderTool);
  const names = tools.map(({ wireName }) => wireName);
  const offer: Offer = {
    definitions: tools.length > 0 ? definitions : undefined,
    names,
    bytes: Buffer.byteLength(JSON.stringify(definitions)),
    matches: (others) => others.length === names.length && others.every((name, n) => name === names[n]),
  };
  offers.set(tools, offer);
  return offer;
}

function toProviderTool({ wireName, definition, schema, requires, ensures }: ReadyTool): LanguageModelV3FunctionTool {
  const description = [
    definition.description,
    requires.length > 0 && `Requires: ${requires.map(showPattern).join(", ")}.`,
    ensures.length > 0 && `Ensures: ${ensures.map(showPattern).join(", ")}.`,
  ];
  const { $schema: _draft, ...json } = schema.json;
  return {
    type: "function",
    name: wireName,
    description: description.filter(Boolean).join(" "),
    // Providers refuse an object schema with no `properties`.
    inputSchema: { type: "object", properties: {}, ...json },
  };
}
