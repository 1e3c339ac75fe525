// Tools as typed signatures, which say all that their definitions do in far fewer tokens than JSON Schema.

import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { addTo } from "../../core/maps.js";
import { resolved } from "../../core/schema.js";
import { showType } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { describeTool } from "../../runtime/context/offer.js";

/** A signature has a form for each of these, or they mean nothing to a caller. */
const SHAPE = "type properties required items enum const anyOf description $schema $defs definitions".split(" ");
/** These follow their type in a comment. */
const LIMITS = `title default examples format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minLength maxLength minItems maxItems uniqueItems deprecated`.split(/\s+/);
const MAX_DEPTH = 6;

type Field = { name: string; schema: JsonObject; isRequired: boolean };

/** Whether a signature can say all that the tool's schema does. Maps, tuples and schemas that hold themselves are beyond it. */
export function hasSignature({ schema: { json } }: ReadyTool): boolean {
  const isPlain = (node: Json, depth: number): boolean => {
    const { additionalProperties, ...schema } = resolved(node, json);
    const parts = listParts(schema);
    return (
      isObject(node) &&
      depth <= MAX_DEPTH &&
      !additionalProperties &&
      Object.keys(schema).every((key) => SHAPE.includes(key) || LIMITS.includes(key)) &&
      !(schema.anyOf && (schema.properties || schema.items || schema.required)) &&
      parts.every((part) => isPlain(part, depth + 1))
    );
  };
  return !json.anyOf && isPlain(json, 0);
}

function listParts({ properties, items, anyOf }: JsonObject): Json[] {
  return [
    ...Object.values(isObject(properties) ? properties : {}),
    ...(items === undefined ? [] : [items]),
    ...(Array.isArray(anyOf) ? anyOf : []),
  ];
}

function listFields({ properties, required }: JsonObject, root: JsonObject): Field[] {
  const needed = Array.isArray(required) ? required.map(String) : [];
  const all = { ...Object.fromEntries(needed.map((name) => [name, {}])), ...(isObject(properties) && properties) };
  return Object.entries(all).map(([name, node]) => ({
    name,
    schema: resolved(node, root),
    isRequired: needed.includes(name),
  }));
}

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

/** The description of each argument that several tools have, if all of them describe it alike. */
function findShared(tools: readonly ReadyTool[]): Map<string, string> {
  const seen = new Map<string, (Json | undefined)[]>();
  const visit = (node: Json, root: JsonObject) => {
    const schema = resolved(node, root);
    for (const { name, schema: field } of listFields(schema, root)) addTo(seen, name, field.description);
    for (const part of listParts(schema)) visit(part, root);
  };
  for (const { schema } of tools) visit(schema.json, schema.json);
  const shared = [...seen].filter(([, all]) => all.length > 1 && all.every((one) => one && one === all[0]));
  return new Map(shared.map(([name, [description]]) => [name, oneLine(String(description))]));
}

function showArguments(root: JsonObject, shared: ReadonlyMap<string, string>): string {
  const show = (schema: JsonObject, isDescribed = false): string => {
    const limits = LIMITS.filter((key) => (schema[key] ?? null) !== null);
    const notes = [
      ...(schema.description && !isDescribed ? [oneLine(String(schema.description))] : []),
      ...limits.map((key) => `${key} ${JSON.stringify(schema[key])}`),
    ];
    return notes.length > 0 ? `${showShape(schema)} /* ${notes.join("; ")} */` : showShape(schema);
  };
  const showShape = (schema: JsonObject): string => {
    const { type, anyOf, items } = schema;
    if (schema.enum || schema.const !== undefined) return showType(root, schema);
    if (Array.isArray(anyOf)) return anyOf.map((arm) => show(resolved(arm, root))).join(" | ");
    if (Array.isArray(type)) return type.map((one) => showShape({ ...schema, type: one })).join(" | ");
    if (type === "array" || (!type && items)) {
      const item = show(resolved(items, root));
      return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
    }
    if (type ? type !== "object" : !schema.properties) return showType(root, { type: type ?? null });
    const fields = listFields(schema, root).map(({ name, schema: field, isRequired }) => {
      const key = /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
      return `${key}${isRequired ? "" : "?"}: ${show(field, shared.has(name))}`;
    });
    return fields.length > 0 || schema.properties ? `{${fields.join(", ")}}` : "object";
  };
  return show({ type: "object", properties: {}, ...resolved(root, root) });
}

/** Every tool must pass `hasSignature`. */
export function showSignatures(tools: readonly ReadyTool[]): string {
  const shared = findShared(tools);
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [`${title}:`, ...lines] : []);
  const show = (tool: ReadyTool) =>
    `${tool.wireName}(${showArguments(tool.schema.json, shared)}) ${oneLine(describeTool(tool))}`.trim();
  return [
    ...section("Tools that read", tools.filter(({ writes }) => !writes).map(show)),
    ...section("Tools that write", tools.filter(({ writes }) => writes).map(show)),
    ...section(
      "Arguments of several tools",
      [...shared].map(([name, description]) => `${name}: ${description}`),
    ),
  ].join("\n");
}
