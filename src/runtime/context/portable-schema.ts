// A JSON Schema in the part of draft 2020-12 that every provider takes. The gate still checks the original.
import { canonical, isObject, type Json, type JsonObject } from "../../core/json.js";
import { resolved } from "../../core/schema.js";
import { clip, showType } from "../../core/show.js";
import { compilePattern, mapSubschemas, referenced, standardized } from "../../core/subschemas.js";

/** Every reference in the result points straight into its `$defs`. */
export function portableSchema(root: JsonObject): JsonObject {
  const names = new Map<JsonObject, string>();
  const $defs: JsonObject = {};
  const define = (reference: string, target: JsonObject) => {
    let name = names.get(target);
    if (name) return name;
    const wanted = (reference.split("/").at(-1) ?? "").replace(/\W|^_+/g, "") || "root";
    name = Object.hasOwn($defs, wanted) ? `${wanted}_${names.size}` : wanted;
    names.set(target, name);
    $defs[name] = {};
    $defs[name] = convert(target);
    return name;
  };
  const convert = (written: JsonObject): JsonObject => {
    const {
      $schema: _draft,
      $id: _id,
      id: _oldId,
      $anchor: _anchor,
      $defs: _defs,
      definitions: _old,
      ...own
    } = standardized(written);
    const schema = mapSubschemas(own, convert);
    if (typeof own.$ref === "string") {
      const target = referenced(own.$ref, root);
      if (isObject(target)) schema.$ref = `#/$defs/${define(own.$ref, target)}`;
      else delete schema.$ref;
    }
    return withItems(withPlainPattern(schema));
  };
  const schema = convert(root);
  return names.size > 0 ? { ...schema, $defs } : schema;
}

/** A tool's schema, which must be an object with `properties` and no union at its top. `note` says what that leaves out. */
export function portableArguments(written: JsonObject): { schema: JsonObject; note?: string } {
  const root = portableSchema(written);
  const top = resolved(root, root);
  const { anyOf, oneOf, not: _not, enum: _enum, const: _const, if: _if, then: _then, else: _else, ...own } = top;
  const arms = listArms({ anyOf: [anyOf, oneOf].flat().filter(isObject) }, root);
  const choices = new Map<string, Map<string, Json>>();
  for (const [name, schema] of arms.flatMap(({ properties }) =>
    isObject(properties) ? Object.entries(properties) : [],
  )) {
    choices.set(name, (choices.get(name) ?? new Map()).set(canonical(schema), schema));
  }
  const joined = [...choices].map(([name, kinds]) => [name, anyOfThese([...kinds.values()])]);
  const properties = { ...Object.fromEntries(joined), ...(isObject(own.properties) && own.properties) };
  const schema: JsonObject = { ...own, type: "object", properties };
  if (arms.length === 0) return { schema };
  const [first = [], ...others] = arms.map(requiredBy);
  const always = first.filter((name) => others.every((names) => names.includes(name)));
  schema.required = [...new Set([...requiredBy(own), ...always])];
  const shapes = arms.map((arm) => (arm.properties ? showType(root, arm) : `with ${requiredBy(arm).join(" and ")}`));
  return { schema, note: clip(`The arguments take one of these forms: ${shapes.join("; ")}.`, 1000) };
}

function listArms(node: JsonObject, root: JsonObject, depth = 4): JsonObject[] {
  const schema = resolved(node, root);
  const arms = schema.anyOf ?? schema.oneOf;
  if (!Array.isArray(arms) || depth === 0) return schema.properties || schema.required ? [schema] : [];
  return arms.filter(isObject).flatMap((arm) => listArms(arm, root, depth - 1));
}

const requiredBy = ({ required }: JsonObject) => (Array.isArray(required) ? required : []);

function anyOfThese(schemas: Json[]): Json {
  const distinct = [...new Map(schemas.map((schema) => [canonical(schema), schema])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

/** A tuple is written with `prefixItems`. OpenAI refuses an array with no `items`. */
function withItems(schema: JsonObject): JsonObject {
  const { additionalItems, items, prefixItems, ...rest } = schema;
  const [places, others] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
  if (!Array.isArray(places) || places.length === 0) {
    if (isObject(others)) return { ...rest, items: others };
    return [rest.type].flat().includes("array") ? { ...rest, items: {} } : rest;
  }
  const tuple = { ...rest, prefixItems: places, items: isObject(others) ? others : anyOfThese(places) };
  return others === false ? { ...tuple, maxItems: places.length } : tuple;
}

function withPlainPattern(schema: JsonObject): JsonObject {
  const { pattern, ...rest } = schema;
  if (typeof pattern !== "string" || compilePattern(pattern, "u")) return schema;
  return withNotes(rest, [`Must match ${pattern}`]);
}

/** Says in the description what a provider has no keyword for. */
export function withNotes(schema: JsonObject, notes: readonly string[]): JsonObject {
  if (notes.length === 0) return schema;
  return { ...schema, description: `${schema.description ?? ""} (${notes.join("; ")})`.trim() };
}
