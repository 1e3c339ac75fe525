// From the arguments as they were written to those that the tool gets. The gate judges only the latter.
import { errorMessage } from "../../core/errors.js";
import { canonical, isObject, type Json, type JsonObject } from "../../core/json.js";
import { type Issue, resolved, type Schema, schemaProperties, type Validation } from "../../core/schema.js";
import { keepAsJson } from "./keep-as-json.js";

/** `value` is what the tool gets, and `args` is the same as JSON. */
export type Parsed = { value: unknown; args: JsonObject; issues?: undefined };
export type Parsing = Parsed | { issues: Issue[] };

const MAX_DEFAULT_DEPTH = 16;

/** Gives a promise only if the schema does, since a promise costs as much as the rest of a plain call. */
export function parseArguments(schema: Schema, written: JsonObject): Parsing | Promise<Parsing> {
  const text = JSON.stringify(written);
  // The tool gets a copy, so that it cannot change what was recorded.
  const copy: JsonObject = JSON.parse(text);
  const read = (validation: Validation): Parsing | Promise<Parsing> => {
    if (validation.issues) return validation;
    // A JSON Schema only validates, so its defaults are filled in here.
    const filled = validation.value === copy ? withDefaults(copy, schema.json, schema.json, MAX_DEFAULT_DEPTH) : copy;
    if (filled === copy) return describe(validation.value, written, text);
    // A default that breaks its own schema is left for the tool to apply.
    return Promise.resolve(schema.validate(filled)).then(({ issues }) =>
      describe(issues ? copy : filled, written, text),
    );
  };
  try {
    const validation = schema.validate(copy);
    return validation instanceof Promise ? validation.then(read).catch(toIssues) : read(validation);
  } catch (error) {
    return toIssues(error);
  }
}

/** What written arguments would come to, as far as can be told at once. It is for comparing calls, and never runs. */
export function foreseeArguments(schema: Schema, written: JsonObject): JsonObject {
  const filled = withDefaults(written, schema.json, schema.json, MAX_DEFAULT_DEPTH) as JsonObject;
  const parsing = parseArguments(schema, filled);
  return parsing instanceof Promise || parsing.issues ? filled : parsing.args;
}

/** For arguments that someone else's loop has parsed already, and that need not fit the schema a second time. */
export function alreadyParsed(value: unknown, written: JsonObject): Parsed {
  return { value, args: written };
}

function describe(value: unknown, written: JsonObject, text: string): Parsing {
  if (isUnchanged(value, written)) return { value, args: written };
  const json = keepAsJson(value);
  return { value, args: !isObject(json) || JSON.stringify(json) === text ? written : json };
}

/** The usual case, told cheaply: a plain object with the very texts, numbers and booleans that were written. */
function isUnchanged(value: unknown, written: JsonObject): boolean {
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return false;
  const keys = Object.keys(value);
  for (const key of keys) if (!Object.hasOwn(written, key) || value[key] !== written[key]) return false;
  return keys.length === Object.keys(written).length;
}

const toIssues = (error: unknown): Parsing => ({ issues: [{ path: [], message: errorMessage(error) }] });

/** Gives `value` itself if there is nothing to fill in. A `null` default is how many schemas say "left out". */
function withDefaults(value: Json, node: Json | undefined, root: JsonObject, depth: number): Json {
  if (typeof value !== "object" || value === null || node === undefined || depth === 0) return value;
  const schema = resolved(node, root);
  const within = (part: Json, of: Json | undefined) => withDefaults(part, of, root, depth - 1);
  const filled = sameValueSchemas(value, schema, root).reduce<Json>(within, value);
  if (Array.isArray(filled)) {
    const parts = filled.map((part) => within(part, schema.items));
    return parts.some((part, n) => part !== filled[n]) ? parts : filled;
  }
  const object = filled as JsonObject;
  const changes = Object.entries(schemaProperties(schema, root)).flatMap(([name, property]) => {
    const given = Object.hasOwn(object, name) ? object[name] : undefined;
    const start = given === undefined ? (structuredClone(declaredDefault(property, root)) ?? undefined) : given;
    const part = start === undefined ? start : within(start, property);
    return part === given ? [] : [[name, part]];
  });
  return changes.length > 0 ? { ...object, ...Object.fromEntries(changes) } : object;
}

/** The schemas that also apply to `value`: all of an `allOf`, and the one choice of a union that it can be. */
function sameValueSchemas(value: Json, schema: JsonObject, root: JsonObject): Json[] {
  const choices = schema.anyOf ?? schema.oneOf;
  const fits = (choice: JsonObject) =>
    Array.isArray(value)
      ? choice.items !== undefined
      : choice.properties !== undefined &&
        Object.entries(schemaProperties(choice, root)).every(([name, property]) => {
          const tag = resolved(property, root).const;
          return tag === undefined || tag === (value as JsonObject)[name];
        });
  const fitting = Array.isArray(choices) ? choices.map((one) => resolved(one, root)).filter(fits) : [];
  return [...(Array.isArray(schema.allOf) ? schema.allOf : []), ...(fitting.length === 1 ? fitting : [])];
}

function declaredDefault(node: Json | undefined, root: JsonObject): Json | undefined {
  return isObject(node) && node.default !== undefined ? node.default : resolved(node, root).default;
}

/**
 * Parses arguments that were parsed before, with each generated value, such as a new id, as it was drawn then.
 * The result still differs from `recorded` if the tool has changed.
 */
export async function withRecordedValues(
  schema: Schema,
  written: JsonObject,
  fresh: Parsed,
  recorded: JsonObject,
): Promise<Parsed> {
  const second = await parseArguments(schema, written);
  if (second.issues) return fresh;
  const field = (whole: unknown, key: string) => (isContainer(whole) ? whole[key] : undefined);

  function restore(now: unknown, again: unknown, before: unknown, given: unknown, node: Json | undefined): unknown {
    const spelled = canonical(keepAsJson(now));
    if (before === undefined || spelled === canonical(before as Json)) return now;
    // A default that a function makes is not the one that the schema was described with.
    const declared = given === undefined ? declaredDefault(node, schema.json) : undefined;
    const isDrawn = declared !== undefined && spelled !== canonical(declared);
    if (isContainer(now) && isContainer(before) && !isDrawn) {
      const inner = (key: string) =>
        Array.isArray(now) ? resolved(node, schema.json).items : schemaProperties(node, schema.json)[key];
      const parts = Object.entries(now).map(([key, part]) => [
        key,
        restore(part, field(again, key), before[key], field(given, key), inner(key)),
      ]);
      return Array.isArray(now) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
    }
    if (!isDrawn && spelled === canonical(keepAsJson(again))) return now;
    if (now instanceof Date) return new Date(String(before));
    if (typeof now === "bigint") return BigInt(String(before));
    return typeof now !== "object" || isContainer(now) ? structuredClone(before) : now;
  }

  const value = restore(fresh.value, second.value, recorded, written, schema.json);
  const args = keepAsJson(value);
  return isObject(args) ? { value, args } : fresh;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (isObject(value) && Object.getPrototypeOf(value) === Object.prototype);
}
