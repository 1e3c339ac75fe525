import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isObject, type Json, type JsonObject, toJson } from "./json.js";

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

/** The schema that `node` stands for, following references within `root`. */
export function resolved(node: Json | undefined, root: JsonObject): JsonObject {
  let at = node;
  for (let hops = 0; hops < 16 && isObject(at) && typeof at.$ref === "string" && at.$ref.startsWith("#"); hops++) {
    const steps = at.$ref.split("/").slice(1);
    at = steps.reduce<Json | undefined>(
      (parent, step) => (isObject(parent) ? parent[step.replaceAll("~1", "/").replaceAll("~0", "~")] : undefined),
      root,
    );
  }
  return isObject(at) ? at : {};
}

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
      return result instanceof Promise ? result.then(read) : read(result);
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
      return result.success ? result : { issues: [{ path: [], message: result.error.message }] };
    },
  };
}

async function fromJsonSchema(json: JsonObject): Promise<Schema> {
  const { Validator } = await import("@cfworker/json-schema");
  const draft = /draft-0[467]/.exec(String(json.$schema))?.[0];
  // The validator marks the schema that it is given, so it gets a copy. Its own test for "url" can take exponential time.
  const copy = JSON.parse(JSON.stringify(json), (key, part) => (key === "format" && part === "url" ? "uri" : part));
  const validator = new Validator(copy, draft === "draft-04" ? "4" : draft ? "7" : "2020-12", false);
  return {
    json,
    validate(value) {
      const { valid, errors } = validator.validate(value);
      return valid ? { value } : { issues: toIssues(errors) };
    },
  };
}

/** Keywords whose errors only introduce the errors beneath them. */
const INTRODUCTIONS = /^(properties|items|prefixItems|additionalProperties|patternProperties|\$ref|allOf|anyOf|if)$/;

function toIssues(errors: { keyword: string; instanceLocation: string; error: string }[]): Issue[] {
  const causes = errors.filter(({ keyword }) => !INTRODUCTIONS.test(keyword));
  // The validator also counts a known property as additional once it has failed its own schema.
  const explained = (place: string) =>
    causes.some((one) => one.keyword !== "false" && `${one.instanceLocation}/`.startsWith(`${place}/`));
  return causes
    .filter(({ keyword, instanceLocation }) => keyword !== "false" || !explained(instanceLocation))
    .map(({ keyword, instanceLocation, error }) => {
      const path = instanceLocation.split("/").slice(1).map(decodeURIComponent);
      const missing = keyword === "required" && /"(.*)"/.exec(error)?.[1];
      if (missing) return { path: [...path, missing], message: "is required" };
      const mistyped = keyword === "type" && /^Instance type "(\w+)" is invalid\. Expected (.*)\.$/.exec(error);
      if (mistyped) return { path, message: `expected ${mistyped[2]?.replaceAll('"', "")}, received ${mistyped[1]}` };
      return { path, message: keyword === "false" ? "is not expected" : error.replace(/^Instance /, "") };
    });
}
