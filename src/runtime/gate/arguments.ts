// Arguments as models write them, and the refusals of those that do not fit.
import { isObject, type Json, type JsonObject, parseJson } from "../../core/json.js";
import { type Issue, resolved, schemaProperties, showIssues } from "../../core/schema.js";
import { clip, showType } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { explainGarbled } from "../model/reply.js";
import type { Result } from "./result.js";

/** Decodes each string that stands where the schema wants an array or an object, as local servers send them. */
export function decoded(args: JsonObject, schema: JsonObject): JsonObject {
  return decodedAt(args, schema, schema, 8) as JsonObject;
}

function decodedAt(value: Json, node: Json | undefined, root: JsonObject, depth: number): Json {
  if (depth === 0 || node === undefined || value === null) return value;
  if (typeof value === "string") {
    const choices = /^\s*[[{]/.test(value) ? listChoices(node, root) : [];
    if (choices.length === 0 || choices.some((one) => takes(one, "string") || one.type === undefined)) return value;
    const parsed = parseJson(value);
    const fits = parsed !== undefined && choices.some((one) => takes(one, Array.isArray(parsed) ? "array" : "object"));
    return fits ? decodedAt(parsed, node, root, depth) : value;
  }
  if (typeof value !== "object" || !Object.values(value).some(mayNeedDecoding)) return value;
  const choices = listChoices(node, root);
  if (Array.isArray(value)) {
    const items = choices.find((one) => takes(one, "array"))?.items;
    return value.map((part) => decodedAt(part, items, root, depth - 1));
  }
  const properties = schemaProperties(
    choices.find((one) => isObject(one.properties)),
    root,
  );
  const parts = Object.entries(value).map(([name, part]) => [name, decodedAt(part, properties[name], root, depth - 1)]);
  return Object.fromEntries(parts);
}

const mayNeedDecoding = (part: Json) => typeof part === "string" || typeof part === "object";

function listChoices(node: Json, root: JsonObject): JsonObject[] {
  const schema = resolved(node, root);
  const choices = schema.anyOf ?? schema.oneOf;
  return Array.isArray(choices) ? choices.map((one) => resolved(one, root)) : [schema];
}

function takes({ type }: JsonObject, wanted: string): boolean {
  return Array.isArray(type) ? type.includes(wanted) : type === wanted;
}

export function argumentsRefusal(tool: ReadyTool, issues: readonly Issue[]): Result {
  const error = `The arguments do not fit (${clip(showIssues(issues), 1000)}). ${wanted(tool)}`;
  return { status: "refused", error, invalid: [...new Set(issues.flatMap(namesIn))] };
}

/** An issue with the whole object, such as unknown keys, names them in quotes. */
function namesIn({ path, message }: Issue): string[] {
  return path.length > 0 ? path.slice(0, 1) : [...message.matchAll(/["']([^"']+)["']/g)].map((found) => `${found[1]}`);
}

/** Repair would invent values, so there is none. */
export function garbledRefusal(tool: ReadyTool, written: string): Result {
  return {
    status: "refused",
    error: `${explainGarbled(written)}\n${wanted(tool)}`,
    invalid: [],
  };
}

function wanted(tool: ReadyTool): string {
  return `${tool.name} takes ${clip(showType(tool.schema.json), 1000)}.`;
}
