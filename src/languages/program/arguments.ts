// What is provably wrong with a call's arguments before it runs. Parts that are computed at run time are not judged.
import type { ArrayExpression, Expression, ObjectExpression, Property, SpreadElement } from "acorn";
import { isInexactNumber, isObject, type Json, type JsonObject, parseJson } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import { type Issue, resolved, schemaProperties, showIssues } from "../../core/schema.js";
import { showType } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { tooManyDigits } from "./problems.js";

/** Keywords under which one part of a value decides what another part may be. */
const CONDITIONAL = ["anyOf", "oneOf", "allOf", "if", "not", "dependencies", "dependentSchemas"];

export async function checkArguments(tool: ReadyTool, node: Expression): Promise<string | undefined> {
  const root = tool.schema.json;
  const sketch = new Sketch(root);
  const value = sketch.read(node, root, []);
  let { issues } = sketch;
  if (sketch.unknown.every((path) => path.length > 0)) {
    const isJudged = overlapping([...sketch.unknown, ...issues.map(({ path }) => path)]);
    // A schema's own code may stumble on a stand-in for a computed part, which proves nothing.
    const found = await Promise.resolve()
      .then(() => tool.schema.validate(value))
      .catch(() => undefined);
    issues = issues.concat((found?.issues ?? []).filter(({ path }) => !isJudged(path)));
  }
  if (issues.length === 0) return undefined;
  const causes = showIssues(issues).replace(/(?<!\?)$/, ".");
  return `Wrong arguments for ${tool.scriptName}: ${causes} It takes ${showType(root)}.`;
}

type Fork = { ends: boolean; ways: Map<string, Fork> };

/** Tells whether a path lies within one of these, or one of these within it. A long array gives many of both. */
function overlapping(paths: string[][]): (path: string[]) => boolean {
  const root: Fork = { ends: false, ways: new Map() };
  for (const path of paths) {
    let at = root;
    for (const step of path) {
      if (!at.ways.has(step)) at.ways.set(step, { ends: false, ways: new Map() });
      at = at.ways.get(step) as Fork;
    }
    at.ends = true;
  }
  return (path) =>
    paths.length > 0 &&
    path.reduce<Fork | undefined>((at, step) => (at?.ends ? at : at?.ways.get(step)), root) !== undefined;
}

/** The value that the source spells out, with `null` standing in for each computed part. */
class Sketch {
  readonly unknown: string[][] = [];
  readonly issues: Issue[] = [];
  readonly #root: JsonObject;

  constructor(root: JsonObject) {
    this.#root = root;
  }

  read(node: Expression | SpreadElement | null, at: Json | undefined, path: string[]): Json {
    const schema = resolved(at, this.#root);
    const before = this.unknown.length;
    const value = this.#spelled(node, schema, path);
    // The gate decodes a string where an array or an object is wanted.
    const encoded =
      typeof value === "string" && path.length > 0 && /^\s*[[{n]/.test(value) && typeof parseJson(value) === "object";
    const conditional = this.unknown.length > before && CONDITIONAL.some((keyword) => keyword in schema);
    if (value === undefined || conditional || (encoded && schema.type !== "string")) this.unknown.push(path);
    return value ?? null;
  }

  #spelled(node: Expression | SpreadElement | null, schema: JsonObject, path: string[]): Json | undefined {
    switch (node?.type) {
      case "Literal":
        if (node.regex || node.bigint) return undefined;
        if (typeof node.value === "number") this.#checkDigits(node.raw ?? "", schema, path);
        return path.length > 0 || this.#is("a single value", { type: "object" }, path)
          ? (node.value as Json)
          : undefined;
      case "UnaryExpression": {
        const { operator, argument } = node;
        const negative = operator === "-" && argument.type === "Literal" && typeof argument.value === "number";
        return negative ? -Number(argument.value) : undefined;
      }
      case "TemplateLiteral":
        if (node.expressions.length === 0) return node.quasis[0]?.value.cooked ?? "";
        if (schema.type !== "array" && schema.type !== "object") this.#is("string", schema, path);
        return undefined;
      case "ArrayExpression":
        return this.#is("array", schema, path) ? this.#array(node, schema, path) : null;
      case "ObjectExpression":
        return this.#is("object", schema, path) ? this.#object(node, schema, path) : null;
      default:
        return undefined;
    }
  }

  /** A number that would not reach the tool as it is written. A long whole number is the compiler's to report. */
  #checkDigits(written: string, { type }: JsonObject, path: string[]): void {
    if (!written.includes(".")) return;
    if (isInexactNumber(written)) this.issues.push({ path, message: tooManyDigits(written).replace(/\.$/, "") });
    else if (type === "string" && String(Number(written)) !== written) {
      this.issues.push({
        path,
        message: `expected text, and ${written} is the number ${Number(written)}. Write "${written}"`,
      });
    }
  }

  #is(kind: string, { type }: JsonObject, path: string[]): boolean {
    const types = type === undefined ? [kind] : [type].flat();
    if (!types.includes(kind)) this.issues.push({ path, message: `expected ${types.join(", ")}, received ${kind}` });
    return types.includes(kind);
  }

  #array({ elements }: ArrayExpression, schema: JsonObject, path: string[]): Json | undefined {
    if (elements.some((element) => element?.type === "SpreadElement")) return undefined;
    const items = "prefixItems" in schema ? undefined : schema.items;
    return elements.map((element, n) => this.read(element, items, [...path, String(n)]));
  }

  #object({ properties }: ObjectExpression, schema: JsonObject, path: string[]): Json | undefined {
    const listed = schemaProperties(schema, this.#root);
    const names = Object.keys(listed);
    const { additionalProperties: others } = schema;
    const describes = names.length > 0 || (path.length === 0 && isObject(schema.properties));
    const open = others || ["patternProperties", ...CONDITIONAL].some((keyword) => keyword in schema);
    const closed = describes && !open;
    // A spread or a computed key may supply any key, and replace any that stands before it.
    const lastComputed = properties.findLastIndex((one) => keyOf(one) === undefined);
    const entries: [string, Json][] = [];
    for (const [n, property] of properties.entries()) {
      const key = keyOf(property);
      if (key === undefined) continue;
      if (closed && !names.includes(key)) {
        const hint = names.length > 0 ? suggest(key, names) : "";
        this.issues.push({ path: [...path, key], message: `is not a known key.${hint}` });
      } else if (n > lastComputed) {
        entries.push([key, this.read((property as Property).value, listed[key], [...path, key])]);
      }
    }
    const value = Object.fromEntries(entries);
    if (lastComputed < 0) return value;
    const absent = names.filter((name) => !Object.hasOwn(value, name));
    this.unknown.push(...absent.map((name) => [...path, name]));
    return closed ? value : undefined;
  }
}

function keyOf(property: Property | SpreadElement): string | undefined {
  if (property.type === "SpreadElement" || property.computed) return undefined;
  return property.key.type === "Identifier" ? property.key.name : String((property.key as { value?: unknown }).value);
}
