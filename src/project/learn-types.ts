// Drafts the type of a tool's results from those in the journal. A draft is only printed, for a user to put in the
// config: its keys were written by results, and a program's writer must see nothing that a result wrote.
import type { Journal } from "../core/journal.js";
import { isObject, type Json, type JsonObject } from "../core/json.js";
import type { Toolbox } from "../core/toolbox.js";

export const MAX_RUNS = 200;
const MAX_RESULTS = 50;
const MAX_ITEMS = 1000;
const MAX_DEPTH = 8;
const MAX_FIELDS = 100;
/** Any other key, such as an id, a path or a sentence, is data and no field's name. */
const FIELD = /^(?!.*\d{3})[\p{L}_$@][\p{L}\p{N}_$-]{0,39}$/u;

/** A JSON Schema for each tool that has none, and has a result in the latest runs. */
export async function learnTypes(journal: Journal, { tools }: Toolbox): Promise<Map<string, JsonObject>> {
  const results = new Map(tools.filter(({ output }) => !output).map(({ name }) => [name, [] as Json[]]));
  for (const { id } of await journal.list({ limit: MAX_RUNS })) {
    const called = new Map<string, string>();
    for (const event of await journal.read(id)) {
      if (event.type === "intent") called.set(event.key, event.tool);
      if (event.type !== "result" || event.status !== "ok" || event.value === undefined) continue;
      const seen = results.get(event.head?.tool ?? called.get(event.key) ?? "");
      if (seen && seen.length < MAX_RESULTS) seen.push(event.value);
    }
  }
  return new Map([...results].flatMap(([name, values]) => (values.length > 0 ? [[name, inferSchema(values)]] : [])));
}

/** A schema that all of the values fit. It allows other keys, since a few results do not show every field. */
export function inferSchema(values: Json[], depth = 0): JsonObject {
  if (values.length === 0 || depth > MAX_DEPTH) return {};
  const types = [...new Set(values.map((one) => (one === null ? "null" : Array.isArray(one) ? "array" : typeof one)))];
  // A value that was always null could be anything.
  if (types.join() === "null") return {};
  const schema: JsonObject = { type: types.length > 1 ? types.sort() : (types[0] as string) };
  const inner = (parts: Json[]) => inferSchema(parts.slice(0, MAX_ITEMS), depth + 1);
  const items = values.flatMap((one) => (Array.isArray(one) ? one.slice(0, MAX_ITEMS) : []));
  if (items.length > 0) schema.items = inner(items);

  const objects = values.filter(isObject);
  const keys = [...new Set(objects.flatMap(Object.keys))];
  const fields = keys.length > MAX_FIELDS ? [] : keys.filter((key) => FIELD.test(key));
  const having = (key: string) => objects.filter((one) => Object.hasOwn(one, key));
  if (fields.length > 0) {
    schema.properties = Object.fromEntries(
      fields.map((key) => [key, inner(having(key).map((one) => one[key] ?? null))]),
    );
    const required = fields.filter((key) => having(key).length === objects.length);
    if (required.length > 0) schema.required = required;
  } else if (keys.length > 0) schema.additionalProperties = inner(objects.flatMap(Object.values));
  return schema;
}
