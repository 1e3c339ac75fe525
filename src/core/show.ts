// Short renderings of calls, schemas and long texts, for contexts and receipts.
import { isObject, type Json, type JsonObject } from "./json.js";
import { resolved, schemaProperties } from "./schema.js";

/** `text` within about `length` characters, keeping its head and its tail. */
export function clip(text: string, length: number, gap = "…"): string {
  if (text.length <= length) return text;
  const head = Math.ceil(length * 0.6);
  // A cut inside a surrogate pair would make text that providers reject.
  return `${text.slice(0, head).replace(/[\ud800-\udbff]$/, "")}${gap}${text.slice(text.length - length + head).replace(/^[\udc00-\udfff]/, "")}`;
}

/** A call as a plan would write it: `shopping.add({item: "milk"})`. */
export function showCall({ tool, args }: { tool: string; args: Json }, length = 200): string {
  return `${clip(tool, 100)}(${clip(literal(args), length)})`;
}

function literal(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, part]) => `${keyOf(key)}: ${literal(part)}`);
  return `{${pairs.join(", ")}}`;
}

const keyOf = (key: string) => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key));

/** A JSON Schema as a TypeScript type: `{item: string, count?: number}`. */
export function showType(root: JsonObject, node: Json | undefined = root, depth = 4): string {
  const schema = resolved(node, root);
  const inner = (part: Json | undefined) => (depth > 0 ? showType(root, part ?? {}, depth - 1) : "any");
  const choices = schema.anyOf ?? schema.oneOf;
  if (schema.const !== undefined) return literal(schema.const);
  if (Array.isArray(schema.enum)) return schema.enum.map(literal).join(" | ");
  if (Array.isArray(choices)) return choices.map(inner).join(" | ");
  if (Array.isArray(schema.type)) return schema.type.map((type) => inner({ ...schema, type })).join(" | ");
  if (schema.type === "array") return `Array<${inner(schema.items)}>`;
  if (schema.type !== "object" && !schema.properties) return typeof schema.type === "string" ? schema.type : "any";
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(schemaProperties(schema, root)).map(
    ([key, part]) => `${keyOf(key)}${required.includes(key) ? "" : "?"}: ${inner(part)}`,
  );
  return `{${fields.join(", ")}}`;
}
