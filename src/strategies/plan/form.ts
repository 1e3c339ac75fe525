// A small model writes its plan as JSON under a grammar or `response_format`, so that it cannot name a wrong tool or argument.
import { isObject, type Json, type JsonObject, parseJson, textOf } from "../../core/json.js";
import { resolved, schemaProperties } from "../../core/schema.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { type StepDraft, writePlan } from "../../languages/plan/write.js";

/** Small models add steps for as long as they are let. */
const MAX_STEPS = 8;
const MAX_DEPTH = 6;
const COMPARISONS = ["<", "<=", ">", ">=", "===", "!=="];

const object = (properties: JsonObject, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});
const NUMBER = { enum: Array.from({ length: MAX_STEPS - 1 }, (_, n) => n + 1) };
const TITLE = { type: "string", minLength: 1, maxLength: 100 };
const REFERENCE = object({ resultOf: NUMBER });
const CONDITION = object({
  resultOf: NUMBER,
  is: { enum: COMPARISONS },
  value: { type: ["number", "string", "boolean"] },
});

/** With no tools, every step is open. */
export function planSchema(tools: readonly ReadyTool[]): JsonObject {
  const calls = tools.map(({ scriptName, schema: { json } }) => {
    const params = Object.entries(schemaProperties(json, json));
    const properties = Object.fromEntries(
      params.map(([name, part]) => [name, { anyOf: [inlined(part, json), REFERENCE] }]),
    );
    const args =
      params.length > 0 ? { type: "object", properties, required: json.required ?? [] } : inlined(json, json);
    return object({ title: TITLE, tool: { const: scriptName }, args, onlyIf: CONDITION }, ["title", "tool", "args"]);
  });
  const step = { anyOf: [...calls, object({ title: TITLE })] };
  return object({ steps: { type: "array", items: step, minItems: 1, maxItems: MAX_STEPS } });
}

/** A tool's references point into its own schema, so they are followed before it becomes part of another. */
function inlined(node: Json, root: JsonObject, depth = 0): Json {
  if (Array.isArray(node)) return node.map((part) => inlined(part, root, depth));
  if (!isObject(node)) return node;
  if (typeof node.$ref === "string") return depth < MAX_DEPTH ? inlined(resolved(node, root), root, depth + 1) : {};
  const parts = Object.entries(node).filter(([key]) => node !== root || (key !== "$defs" && key !== "definitions"));
  return Object.fromEntries(parts.map(([key, part]) => [key, inlined(part, root, depth)]));
}

/** The Markdown of a plan in that form, or `undefined` if the reply is not one. `prefix` starts each id. */
export function planFromJson(reply: string, goal: string, prefix: string): string | undefined {
  const json = parseJson(reply);
  if (!isObject(json) || !Array.isArray(json.steps)) return undefined;
  const used = new Set<Json>();
  const code = (value: Json | undefined): string => {
    if (!isObject(value) || typeof value.resultOf !== "number") return JSON.stringify(value ?? null);
    used.add(value.resultOf);
    return `${prefix}${value.resultOf}`;
  };
  const steps = json.steps.filter(isObject).map(({ title, tool, args, onlyIf }): StepDraft => {
    const pairs = Object.entries(isObject(args) ? args : {}).map(
      ([name, value]) => `${/^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name)}: ${code(value)}`,
    );
    const call = typeof tool === "string" ? `${tool}({${pairs.length > 0 ? ` ${pairs.join(", ")} ` : ""}})` : undefined;
    const when = isObject(onlyIf) ? `${code(onlyIf)} ${onlyIf.is} ${JSON.stringify(onlyIf.value)}` : undefined;
    return { title: textOf(title), keys: { when, call } };
  });
  const named = steps.map((step, n) =>
    used.has(n + 1) ? { ...step, keys: { ...step.keys, id: `${prefix}${n + 1}` } } : step,
  );
  return writePlan({ goal, steps: named });
}
