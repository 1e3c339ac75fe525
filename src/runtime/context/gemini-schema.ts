// Gemini takes a small part of OpenAPI's schemas: no references, tuples, limits or mixed enums.
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { resolved } from "../../core/schema.js";
import { clip, showType } from "../../core/show.js";
import { withNotes } from "./portable-schema.js";

/** Keywords that the AI SDK's converter drops, or that Gemini refuses. */
const TOLD_IN_WORDS = `minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format
  minItems maxItems uniqueItems default`.split(/\s+/);
/** References are written out, which could make a small schema huge. */
const MAX_NODES = 600;
const MAX_DEPTH = 12;

/** Takes a portable schema. What Gemini has no keyword for goes into the descriptions. */
export function geminiSchema(root: JsonObject): JsonObject {
  let room = MAX_NODES;
  const convert = (node: Json | undefined, above: readonly Json[]): JsonObject => {
    if (!isObject(node)) return { description: "Any value" };
    const schema = resolved(node, root);
    const notes = TOLD_IN_WORDS.filter((key) => schema[key] !== undefined && isTelling(schema[key])).map(
      (key) => `${key}: ${JSON.stringify(schema[key])}`,
    );
    const head: JsonObject = typeof schema.description === "string" ? { description: schema.description } : {};
    const type = schema.type ?? (schema.properties ? "object" : schema.items ? "array" : undefined);
    const shape = () => (room > 0 ? clip(showType(root, schema, 2), 500) : "too large to describe");
    room -= 1;
    const isNested = schema.properties || schema.items || schema.anyOf || schema.oneOf;
    if (isNested && (above.includes(node) || above.length > MAX_DEPTH || room < 0)) {
      return withNotes({ ...head, ...(typeof type === "string" && type !== "array" && { type }) }, [shape()]);
    }
    const inner = (part: Json | undefined) => convert(part, [...above, node]);
    const values = schema.const === undefined ? schema.enum : [schema.const];
    const arms = schema.properties ? undefined : (schema.anyOf ?? schema.oneOf);
    if (Array.isArray(values)) return either(enumsByType(values), head, notes);
    if (Array.isArray(arms)) {
      const { anyOf: _anyOf, oneOf: _oneOf, description: _description, ...shared } = schema;
      const complete = (arm: Json) => (type && isObject(arm) ? { allOf: [shared, arm] } : arm);
      return either(arms.map(complete).map(inner), head, notes);
    }
    if (Array.isArray(type)) {
      const { description: _description, ...shared } = schema;
      const kinds = type.map((one) => (one === "null" ? { type: one } : inner({ ...shared, type: one })));
      return either(kinds, head, []);
    }
    if (type === "array") {
      const { items, prefixItems } = schema;
      if (!Array.isArray(prefixItems)) return withNotes({ ...head, type, items: inner(items) }, notes);
      const order = `in this order: ${prefixItems.map((place) => showType(root, place, 2)).join(", ")}`;
      return withNotes({ ...head, type, items: inner({ anyOf: [...prefixItems, items ?? {}] }) }, [order, ...notes]);
    }
    if (type !== "object") return withNotes(type ? { ...head, type } : { description: "Any value", ...head }, notes);
    const fields = Object.entries(isObject(schema.properties) ? schema.properties : {});
    const properties = Object.fromEntries(fields.map(([name, field]) => [name, inner(field)]));
    const required = [schema.required ?? []].flat().filter((name) => Object.hasOwn(properties, String(name)));
    if (isObject(schema.additionalProperties)) notes.push(`other keys: ${showType(root, schema.additionalProperties)}`);
    return withNotes({ ...head, type, properties, required }, notes);
  };
  return convert(root, []);
}

/** Zod gives every integer the bounds of a safe one. */
const isTelling = (limit: Json) => Math.abs(Number(limit)) !== Number.MAX_SAFE_INTEGER;

function enumsByType(values: readonly Json[]): JsonObject[] {
  const kinds = ["string", "number", "boolean"].flatMap((type) => {
    const some = values.filter((value) => typeof value === type);
    // Gemini has enums of strings only.
    const kind = type === "string" ? { type, enum: some } : withNotes({ type }, [`one of ${some.join(", ")}`]);
    return some.length > 0 ? [kind] : [];
  });
  const others = values.filter((value) => typeof value === "object" && value !== null);
  if (others.length > 0) kinds.push(withNotes({}, [`one of ${clip(JSON.stringify(others), 500)}`]));
  return values.includes(null) ? [...kinds, { type: "null" }] : kinds;
}

/** Gemini allows nothing beside `anyOf`, so each arm carries the description. */
function either(arms: JsonObject[], head: JsonObject, notes: string[]): JsonObject {
  const flat = arms.flatMap((arm) => (Array.isArray(arm.anyOf) ? (arm.anyOf as JsonObject[]) : [arm]));
  const described = [...new Map(flat.map((arm) => [JSON.stringify(arm), arm])).values()].map((arm) => {
    const description = [head.description, arm.description].filter(Boolean).join(" ");
    return arm.type === "null" ? arm : withNotes(description ? { ...arm, description } : arm, notes);
  });
  return described.length > 1 ? { anyOf: described } : (described[0] ?? head);
}
