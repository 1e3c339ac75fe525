import { deeperThan, isObject, type Json, type JsonObject } from "../../core/json.js";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const TELLING = ["type", "enum", "const", "properties", "anyOf", "oneOf", "allOf"];
const EXAMPLES = '{ type: "boolean" }, { enum: ["a", "b"] } or { type: "object", properties: {…} }';

/**
 * The validator would run these as host regular expressions or follow them in circles, with no limit. It reads
 * `["a"]` as "a", and its expression for a "url" takes exponential time over a long host name.
 */
const UNBOUNDED = /"(pattern|\$ref|\$recursiveRef|\$dynamicRef)":["[]|"(patternProperties)":\{|"format":\[*"(url)"/;

/** The JSON Schema that a program gave to `ask`, or what is wrong with it. */
export function askSchema(given: Json): JsonObject | string {
  if (typeof given === "string" && TYPES.includes(given)) return { type: given };
  // An object such as { name: "string" } is a valid schema that every answer would fit.
  const tells = isObject(given) && TELLING.some((keyword) => keyword in given);
  if (!tells || ![given.type ?? []].flat().every((type) => typeof type === "string" && TYPES.includes(type))) {
    return `The third argument of ask must be a JSON Schema, such as ${EXAMPLES}`;
  }
  if (deeperThan(given, 32)) return "The schema of ask can nest 32 levels at most";
  const keyword = UNBOUNDED.exec(JSON.stringify(given))?.slice(1).join("");
  if (keyword === "url") return 'The schema of ask cannot use the format "url". Use "uri"';
  return keyword ? `The schema of ask cannot use "${keyword}". Test the answer in code` : given;
}
