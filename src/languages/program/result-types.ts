// What a declared type says of a result's fields and elements.
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { resolved, schemaProperties } from "../../core/schema.js";
import { clip, showType } from "../../core/show.js";

/** A part of the schema `root`, or an array that the text builds. `of` names whose type it is, for a message. */
export type ResultType = { schemas: Json[]; root: JsonObject; of: string } | { items: ResultType };

/** `isClosed` says that the type allows no other keys. */
export type Lack = { isClosed: boolean; known: string[]; of: string; kind: string };

const MAX_VARIANTS = 200;
const MAX_SHOWN = 3000;

export function declaredType(root: JsonObject | undefined, of: string): ResultType | undefined {
  return root && { schemas: [root], root, of };
}

export function elementType(type: ResultType | undefined): ResultType | undefined {
  if (!type || "items" in type) return type?.items;
  const arrays = variants(type);
  const schemas = arrays.flatMap(({ items, prefixItems }) => (isObject(items) && !prefixItems ? [items] : []));
  return schemas.length > 0 && schemas.length === arrays.length ? { ...type, schemas } : undefined;
}

/** The type of a field, or what is lacking. `undefined` if the type does not say. */
export function fieldType(type: ResultType, name: string): ResultType | Lack | undefined {
  if ("items" in type) return name === "length" ? undefined : { isClosed: true, known: [], of: "", kind: "array" };
  const all = variants(type);
  const listed = all.map((one) => schemaProperties(one, type.root));
  const schemas = all.flatMap(({ additionalProperties: others }, n): Json[] => {
    const properties = listed[n] ?? {};
    if (Object.hasOwn(properties, name)) return [properties[name] as Json];
    return isObject(others) && Object.keys(others).length > 0 ? [others] : [];
  });
  if (schemas.length > 0) return { ...type, schemas };
  const isClosed = (one: JsonObject) =>
    (one.type !== undefined && one.type !== "object") ||
    one.additionalProperties === false ||
    one.unevaluatedProperties === false;
  const saysNothing = (one: JsonObject, n: number) =>
    one.patternProperties !== undefined ||
    (name === "length" && (one.type === "array" || one.type === "string")) ||
    (!isClosed(one) && Object.keys(listed[n] ?? {}).length === 0);
  if (all.length === 0 || all.some(saysNothing)) return undefined;
  const known = [...new Set(listed.flatMap(Object.keys))];
  return { isClosed: all.every(isClosed), known, of: type.of, kind: String(all[0]?.type ?? "object") };
}

/** The forms that a value can take, other than null. The parts of an `allOf` count as forms too. */
function variants({ schemas, root }: { schemas: Json[]; root: JsonObject }): JsonObject[] {
  const found: JsonObject[] = [];
  const pending = [...schemas];
  for (const [n, node] of pending.entries()) {
    // A union that holds itself never ends, and then the type says nothing.
    if (n > MAX_VARIANTS) return [{}];
    const schema = resolved(node, root);
    const { anyOf = [], oneOf = [], allOf = [], type } = schema;
    const parts = [anyOf, oneOf, allOf].flat().slice(0, MAX_VARIANTS + 1);
    pending.push(...parts);
    if (parts.length > 0 && !schema.properties) continue;
    for (const one of Array.isArray(type) ? type : [type]) {
      if (one !== "null") found.push(one === undefined ? schema : { ...schema, type: one });
    }
  }
  return found;
}

/** A result's type for a model, which cannot look at the result. So it goes deeper than that of arguments. */
export function showResultType(schema: JsonObject): string {
  const deep = showType(schema, schema, 7);
  return deep.length <= MAX_SHOWN ? deep : clip(showType(schema, schema, 3), MAX_SHOWN);
}
