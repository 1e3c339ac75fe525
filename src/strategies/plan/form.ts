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
const CONDITION = {
  anyOf: [
    object({ resultOf: NUMBER, is: { enum: COMPARISONS }, value: { type: "number" } }),
    object({ resultOf: NUMBER, is: { enum: ["===", "!=="] }, value: { type: ["string", "boolean"] } }),
  ],
};

const CONCESSION = object({ title: TITLE, tool: { const: "concede" }, args: object({ answer: TITLE }) });

/** With no tools, every step is open. Without `mayConcede`, a model that wants to give up is forced to name a real tool. */
export function planSchema(tools: readonly ReadyTool[], mayConcede = false): JsonObject {
  const calls = tools.map(({ scriptName, schema: { json } }) => {
    const params = Object.entries(schemaProperties(json, json));
    const properties = Object.fromEntries(
      params.map(([name, part]) => [name, { anyOf: [inlined(part, json), REFERENCE] }]),
    );
    const args =
      params.length > 0 ? { type: "object", properties, required: json.required ?? [] } : inlined(json, json);
    return object({ title: TITLE, tool: { const: scriptName }, args, onlyIf: CONDITION }, ["title", "tool", "args"]);
  });
  const step = { anyOf: [...calls, ...(mayConcede ? [CONCESSION] : []), object({ title: TITLE })] };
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

export type FormStep = {
  /** Its place in the reply, by which other steps refer to it. */
  number: number;
  title: string;
  tool?: string;
  args: JsonObject;
  onlyIf?: JsonObject;
  /** Whether a model makes the call when the step is reached. */
  isOpen?: boolean;
};

export function referenceIn(value: Json | undefined): number | undefined {
  return isObject(value) && typeof value.resultOf === "number" ? value.resultOf : undefined;
}

/** The steps of a plan in that form, or `undefined` if the reply is not one. */
export function readSteps(reply: string): FormStep[] | undefined {
  const json = parseJson(reply);
  if (!isObject(json) || !Array.isArray(json.steps)) return undefined;
  return json.steps.filter(isObject).map(({ title, tool, args, onlyIf }, n) => ({
    number: n + 1,
    title: textOf(title),
    tool: typeof tool === "string" ? tool : undefined,
    args: isObject(args) ? args : {},
    onlyIf: isObject(onlyIf) ? onlyIf : undefined,
  }));
}

/** The Markdown of those steps. */
export function writeSteps(steps: readonly FormStep[], goal: string): string {
  const used = new Set<number>();
  const code = (value: Json): string => {
    const number = referenceIn(value);
    if (number === undefined) return JSON.stringify(value);
    used.add(number);
    return `step${number}`;
  };
  const drafts = steps.map(({ number, title, tool, args, onlyIf, isOpen }) => {
    const pairs = Object.entries(args).map(
      ([name, value]) => `${/^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name)}: ${code(value)}`,
    );
    const call = tool === undefined ? undefined : `${tool}({${pairs.length > 0 ? ` ${pairs.join(", ")} ` : ""}})`;
    const when = onlyIf && `${code(onlyIf)} ${onlyIf.is} ${JSON.stringify(onlyIf.value)}`;
    return { number, title, keys: isOpen ? { when, tools: tool } : { when, call } };
  });
  const named = drafts.map(
    ({ number, title, keys }): StepDraft => ({
      title,
      keys: used.has(number) ? { ...keys, id: `step${number}` } : keys,
    }),
  );
  return writePlan({ goal, steps: named });
}
