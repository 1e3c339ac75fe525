// Facts are about the arguments that a tool gets, so the check applies a schema's defaults and transforms where it can.
import { isObject, type JsonObject, toJson } from "../../core/json.js";
import { resolved, type Schema, schemaProperties } from "../../core/schema.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Known } from "./terms.js";

export function asParsed(args: Known, tool: ReadyTool | undefined): Known {
  if (!tool) return args;
  const { json } = tool.schema;
  const defaults = Object.entries(schemaProperties(json, json)).map(
    ([name, property]) => [name, resolved(property, json).default ?? null] as const,
  );
  if ("value" in args) {
    return isObject(args.value)
      ? { value: { ...Object.fromEntries(defaults), ...parse(tool.schema, args.value) } }
      : args;
  }
  if (!args.fields) return args;
  const fields = new Map<string, Known>([
    ...defaults.map(([name, value]) => [name, { value }] as const),
    ...args.fields,
  ]);
  return { ...args, fields };
}

/** Arguments that do not fit are reported elsewhere, and an asynchronous schema is left to the gate. */
function parse(schema: Schema, written: JsonObject): JsonObject {
  try {
    const result = schema.validate(structuredClone(written));
    if (result instanceof Promise) result.catch(() => {});
    const parsed = result instanceof Promise || result.issues ? written : toJson(result.value);
    return isObject(parsed) ? parsed : written;
  } catch {
    return written;
  }
}
