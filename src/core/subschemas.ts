// Walking a JSON Schema of any draft.
import { unescape as unescapeUri } from "node:querystring";
import { isObject, type Json, type JsonObject } from "./json.js";

/** Keywords that hold a schema, or a list of them. */
const HOLDS_SCHEMAS = new Set(
  `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
  propertyNames allOf anyOf oneOf not if then else`.split(/\s+/),
);
/** Keywords that hold schemas by name. */
const NAMES_SCHEMAS = new Set(
  "properties patternProperties dependentSchemas dependencies $defs definitions".split(" "),
);

/** A copy with each schema directly beneath it changed. Data, such as a `default` or a property's name, is left alone. */
export function mapSubschemas(schema: JsonObject, change: (inner: JsonObject) => Json): JsonObject {
  const one = (inner: Json) => (isObject(inner) ? change(inner) : inner);
  const entries = Object.entries(schema).map(([keyword, value]): [string, Json] => {
    if (HOLDS_SCHEMAS.has(keyword)) return [keyword, Array.isArray(value) ? value.map(one) : one(value)];
    if (!NAMES_SCHEMAS.has(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, one(inner)]))];
  });
  return Object.fromEntries(entries);
}

/** What a reference within `root` points at, or `undefined` if it leads nowhere. */
export function referenced(reference: string, root: JsonObject): Json | undefined {
  if (reference !== "#" && !reference.startsWith("#/")) return named(reference, root);
  let at: Json | undefined = root;
  for (const step of reference.split("/").slice(1)) {
    const key = unescapeStep(step);
    at = typeof at === "object" && at !== null && Object.hasOwn(at, key) ? (at as JsonObject)[key] : undefined;
  }
  return at;
}

function named(reference: string, schema: JsonObject): JsonObject | undefined {
  let found = schema.$id === reference || `#${schema.$anchor}` === reference ? schema : undefined;
  mapSubschemas(schema, (inner) => {
    found ??= named(reference, inner);
    return inner;
  });
  return found;
}

function unescapeStep(step: string): string {
  return unescapeUri(step).replaceAll("~1", "/").replaceAll("~0", "~");
}

/** One schema for the values that fit both. Where they disagree the second wins, so it describes and does not judge. */
export function mergeSchemas(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first, ...second };
  if (isObject(first.properties) && isObject(second.properties)) {
    const properties = { ...first.properties, ...second.properties };
    for (const [name, later] of Object.entries(second.properties)) {
      const earlier = first.properties[name];
      if (isObject(earlier) && isObject(later)) properties[name] = mergeSchemas(earlier, later);
    }
    merged.properties = properties;
  }
  if (Array.isArray(first.required) && Array.isArray(second.required)) {
    merged.required = [...new Set([...first.required, ...second.required])];
  }
  return merged;
}

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];

/** One level of a schema, with the habits of OpenAPI and of old drafts put as today's JSON Schema has them. */
export function standardized(schema: JsonObject): JsonObject {
  const { nullable, type, required, ...rest } = schema;
  // Draft 3 marks a property with `required: true`.
  const marked = Object.entries(isObject(rest.properties) ? rest.properties : {})
    .filter(([, property]) => isObject(property) && property.required === true)
    .map(([name]) => name);
  const names = new Set([...(Array.isArray(required) ? required : []), ...marked]);
  if (names.size > 0) rest.required = [...names];
  for (const [exclusive, bound] of BOUNDS) {
    if (typeof rest[exclusive] !== "boolean") continue;
    const limit = rest[bound];
    if (rest[exclusive] && limit !== undefined) {
      rest[exclusive] = limit;
      delete rest[bound];
    } else delete rest[exclusive];
  }
  const types = [type ?? []].flat().map((one) => String(one).toLowerCase());
  // A type that no draft has, such as "any" or "file", says nothing that could be checked.
  if (types.length === 0 || !types.every((one) => TYPES.includes(one))) {
    const isComposed = rest.$ref ?? rest.allOf ?? rest.anyOf ?? rest.oneOf ?? rest.enum;
    return nullable === true && isComposed ? { anyOf: [rest, { type: "null" }] } : rest;
  }
  if (nullable === true && Array.isArray(rest.enum) && !rest.enum.includes(null)) rest.enum = [...rest.enum, null];
  const all = [...new Set(nullable === true ? [...types, "null"] : types)];
  return { type: all.length === 1 ? (all[0] as string) : all, ...rest };
}

const BOUNDS = [
  ["exclusiveMinimum", "minimum"],
  ["exclusiveMaximum", "maximum"],
] as const;

/** A regular expression, or `undefined` if this is none. */
export function compilePattern(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
