// A tool's contract as something that a planner can choose: which arguments it may vary, and which are settled.
import { type FactPattern, ground, type Term } from "../../core/facts.js";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { choicesOf, resolved, schemaProperties } from "../../core/schema.js";
import type { ReadyTool } from "../../core/toolbox.js";

/** A known value, or a part of what a tool is going to return. */
export type Thing = { value: Json } | { from: string; path: string[] };

export type Claim = { name: string; args: (Thing | { param: string })[]; negated: boolean };

export type Move = {
  tool: ReadyTool;
  /** The parameters that its facts name, with their schemas. */
  params: Map<string, JsonObject>;
  /** Values for the required parameters that no fact names. */
  fixed: JsonObject;
  requires: Claim[];
  ensures: Claim[];
};

/** The move, or why the planner cannot call the tool. It never makes an argument up. */
export function toMove(tool: ReadyTool, input: JsonObject): Move | string {
  const root = tool.schema.json;
  const properties = schemaProperties(root, root);
  const params: Move["params"] = new Map();
  let partial: string | undefined;

  function argOf(term: Term): Claim["args"][number] {
    if ("value" in term) return term;
    const [head = "", ...path] = term.path;
    if (head === "result") return { from: tool.name, path };
    if (head === "input" && !Object.hasOwn(properties, head)) {
      return { value: ground({ name: "", terms: [term], negated: false }, { input }).args[0] ?? null };
    }
    if (path.length > 0) partial = term.path.join(".");
    params.set(head, resolved(properties[head], root));
    return { param: head };
  }

  const claimOf = ({ name, terms, negated }: FactPattern): Claim => ({ name, negated, args: terms.map(argOf) });
  const [requires, ensures] = [tool.requires.map(claimOf), tool.ensures.map(claimOf)];
  if (partial) return `${tool.name} was left out, because its contract names ${partial}, a part of an argument.`;
  const { required } = resolved(root, root);
  const fixed: JsonObject = {};
  for (const name of Array.isArray(required) ? required.map(String) : []) {
    if (params.has(name)) continue;
    const choices = choicesOf(properties[name], root);
    const value = Object.hasOwn(input, name) ? input[name] : choices.length === 1 ? choices[0] : undefined;
    if (value === undefined)
      return `${tool.name} was left out, because no fact names its "${name}". Give that as an input.`;
    fixed[name] = value;
  }
  return { tool, params, fixed, requires, ensures };
}

/** A value and all that it holds. */
export function partsOf(value: Json): Json[] {
  return Array.isArray(value) || isObject(value) ? [value, ...Object.values(value).flatMap(partsOf)] : [value];
}

export const isResult = (arg: Claim["args"][number]): arg is Extract<Thing, { from: string }> => "from" in arg;
