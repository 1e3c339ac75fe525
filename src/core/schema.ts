import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isInexactNumber, isObject, type Json, type JsonObject, toJson } from "./json.js";
import { mergeSchemas, referenced } from "./subschemas.js";

/** A Standard Schema (Zod, Valibot, ArkType, …), a JSON Schema, or what the AI SDK's `jsonSchema()` makes. */
export type SchemaInput<T = unknown> = StandardSchemaV1<unknown, T> | object;

export type Issue = { path: string[]; message: string };
export type Validation = { value: unknown; issues?: undefined } | { issues: Issue[] };

export type Schema = {
  json: JsonObject;
  validate(value: Json): Validation | Promise<Validation>;
};

export async function compileSchema(input: SchemaInput): Promise<Schema> {
  if ("~standard" in input) return fromStandard(input as StandardSchemaV1);
  if (typeof input === "function" || Symbol.for("vercel.ai.schema") in input) return fromAiSdk(input);
  return fromJsonSchema(toJson(input) as JsonObject);
}

export function showIssues(issues: readonly Issue[]): string {
  const shown = issues
    .slice(0, 8)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
  return shown.map((text) => text.replace(/\.$/, "")).join("; ");
}

/** The schema that `node` stands for, following references within `root` and joining the parts of an `allOf`. */
export function resolved(node: Json | undefined, root: JsonObject): JsonObject {
  if (!isObject(node)) return {};
  if (node.$ref === undefined && node.allOf === undefined) return node;
  const visited = new Set<Json>();
  const join = (part: Json | undefined): JsonObject => {
    if (!isObject(part) || visited.has(part)) return {};
    visited.add(part);
    const { $ref, allOf, ...own } = part;
    const parts = [
      typeof $ref === "string" ? referenced($ref, root) : undefined,
      ...(Array.isArray(allOf) ? allOf : []),
    ];
    return [...parts.map(join), own].reduce(mergeSchemas);
  };
  // Kept, because the gate asks again on every call.
  const known = joined.get(node) ?? join(node);
  joined.set(node, known);
  return known;
}

const joined = new WeakMap<JsonObject, JsonObject>();

/** The schema of each named property. */
export function schemaProperties(node: Json | undefined, root: JsonObject): JsonObject {
  const { properties } = resolved(node, root);
  return isObject(properties) ? properties : {};
}

/** The values that a schema lists. */
export function choicesOf(node: Json | undefined, root: JsonObject, depth = 4): Json[] {
  const schema = resolved(node, root);
  const options = schema.anyOf ?? schema.oneOf;
  if (schema.const !== undefined) return [schema.const];
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.type === "boolean") return [true, false];
  return Array.isArray(options) && depth > 0 ? options.flatMap((one) => choicesOf(one, root, depth - 1)) : [];
}

async function fromStandard(schema: StandardSchemaV1): Promise<Schema> {
  const standard = schema["~standard"];
  const read = (result: StandardSchemaV1.Result<unknown>): Validation => {
    if (!result.issues) return result;
    const issues = result.issues.map(({ path = [], message }) => ({
      path: path.map((step) => String(typeof step === "object" ? step.key : step)),
      message,
    }));
    return { issues };
  };
  return {
    json: await describe(schema),
    validate(value) {
      const result = standard.validate(value);
      const finish = (found: StandardSchemaV1.Result<unknown>) => guardNumbers(value, read(found));
      return result instanceof Promise ? result.then(finish) : finish(result);
    },
  };
}

async function describe(schema: StandardSchemaV1): Promise<JsonObject> {
  const { jsonSchema, vendor } = schema["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  if (jsonSchema) {
    return toJson(jsonSchema.input({ target: "draft-07", libraryOptions: { unrepresentable: "any" } })) as JsonObject;
  }
  // Older Zod cannot describe itself. Any other such schema still guards the call, and its refusals teach the model.
  return vendor === "zod" ? (await fromAiSdk(schema)).json : { type: "object" };
}

async function fromAiSdk(input: object): Promise<Schema> {
  const { asSchema } = await import("@ai-sdk/provider-utils");
  const { jsonSchema, validate } = asSchema(input as Parameters<typeof asSchema>[0]);
  const json = toJson(await jsonSchema) as JsonObject;
  if (!validate) return fromJsonSchema(json);
  return {
    json,
    async validate(value) {
      const result = await validate(value);
      return result.success ? guardNumbers(value, result) : { issues: [{ path: [], message: result.error.message }] };
    },
  };
}

async function fromJsonSchema(json: JsonObject): Promise<Schema> {
  const { validate } = (await import("./schema-validator.js")).fromJsonSchema(json);
  return { json, validate: (value) => guardNumbers(value, validate(value) as Validation) };
}

const TOO_MANY_DIGITS = "has more digits than a number can hold exactly";

/** A long number travels as a string. This refuses one that a schema rounded, and explains one that it did not take. */
function guardNumbers(given: Json, result: Validation): Validation {
  if (!result.issues) {
    const path = result.value === given ? undefined : findRounded(given, result.value);
    return path ? { issues: [{ path, message: TOO_MANY_DIGITS }] } : result;
  }
  const issues = result.issues.map(({ path, message }) => {
    const value = path.reduce<unknown>((parent, step) => Object(parent)[step], given);
    const isLong = typeof value === "string" && isInexactNumber(value) && /number|int/.test(message);
    return { path, message: isLong ? `${TOO_MANY_DIGITS}, and is not taken as a string` : message };
  });
  return { issues };
}

function findRounded(given: Json | undefined, parsed: unknown): string[] | undefined {
  if (typeof given === "string") return typeof parsed === "number" && isInexactNumber(given) ? [] : undefined;
  if (typeof given !== "object" || typeof parsed !== "object" || !given || !parsed) return undefined;
  for (const key in given) {
    const path = findRounded((given as JsonObject)[key], (parsed as JsonObject)[key]);
    if (path) return [key, ...path];
  }
  return undefined;
}
