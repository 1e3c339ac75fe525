// Grammars in llama.cpp's GBNF. node-llama-cpp's own converter makes every property required and knows no `anyOf`,
// which would force a model to invent a value for each optional argument.
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { resolved } from "../../core/schema.js";
import { CLOSE, OPEN, spaced } from "./calls.js";

export type Allowed = {
  tools: { name: string; schema: JsonObject }[];
  /** What a reply with no call may be: any words, JSON of a schema, or nothing, so that it must call. */
  answer: "words" | { schema: JsonObject } | "none";
};

/** Small models repeat a call for as long as they are let. */
const MAX_CALLS = 8;
/** llama.cpp refuses long counted repeats, so larger bounds are left to the gate. */
const MAX_COUNTED = 200;

const JSON_RULES = String.raw`
value ::= object | array | string | number | boolean | null
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
array ::= "[" (value (", " value)*)? "]"
string ::= "\"" char* "\""
char ::= [^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"`;

/** The grammar of a whole reply. It holds names, types, choices and required keys; the gate checks the rest. */
export function replyGrammar({ tools, answer }: Allowed): string {
  const rules = new Rules();
  const starts: string[] = [];
  if (tools.length > 0) {
    const calls = tools.map(({ name, schema }) => {
      const head = literal(`{"name": ${JSON.stringify(name)}, "arguments": `);
      return `${head} ${rules.of({ ...schema, type: "object" }, schema)} "}"`;
    });
    const call = rules.add(`"\\n" (${calls.join(" | ")}) ${literal(`\n${CLOSE}`)}`);
    const all = rules.add(`${call} (${literal(`\n${OPEN}`)} ${call}){0,${MAX_CALLS - 1}}`);
    starts.push(answer === "words" ? wordsThen(all, rules) : `${literal(OPEN)} ${all}`);
  }
  if (typeof answer === "object") starts.push(rules.of(answer.schema, answer.schema));
  return `root ::= ${starts.join(" | ")}\n${rules}${JSON_RULES}\n`;
}

/** Any words, until they spell the tag that opens a call. Rule `words-n` has seen n characters of that tag. */
function wordsThen(calls: string, rules: Rules): string {
  const tag = OPEN.slice(0, -1);
  rules.add('([^<] words-0 | "<" words-1)?', "words-0");
  for (let seen = 1; seen < tag.length; seen++) {
    rules.add(`("${tag[seen]}" words-${seen + 1} | "<" words-1 | [^<${tag[seen]}] words-0)?`, `words-${seen}`);
  }
  rules.add(`">" ${calls}`, `words-${tag.length}`);
  return "words-0";
}

class Rules {
  readonly #bodies = new Map<string, string>();
  readonly #names = new Map<JsonObject, string>();

  add(body: string, name = `rule-${this.#bodies.size}`): string {
    this.#bodies.set(name, body);
    return name;
  }

  /** The rule for a schema. It is named before it is written, since a schema may refer to itself. */
  of(node: Json | undefined, root: JsonObject): string {
    const schema = resolved(node, root);
    const known = this.#names.get(schema);
    if (known) return known;
    const name = this.add("");
    this.#names.set(schema, name);
    return this.add(this.#body(schema, root), name);
  }

  toString(): string {
    return [...this.#bodies].map(([name, body]) => `${name} ::= ${body}`).join("\n");
  }

  #body(schema: JsonObject, root: JsonObject): string {
    const { type, allOf, properties } = schema;
    const values = schema.const === undefined ? schema.enum : [schema.const];
    if (isFilled(values)) return values.map((value) => literal(spaced(value))).join(" | ");
    const choices = schema.anyOf ?? schema.oneOf;
    if (isFilled(choices) && !properties) return choices.map((choice) => this.of(choice, root)).join(" | ");
    if (isFilled(allOf) && allOf.length === 1 && !properties) return this.of(allOf[0], root);
    if (isFilled(type)) return type.map((one) => this.of({ ...schema, type: one }, root)).join(" | ");
    switch (type ?? (properties && "object")) {
      case "object":
        return this.#object(schema, root);
      case "array":
        return this.#array(schema, root);
      case "string":
        return `"\\"" char${times(schema.minLength, schema.maxLength)} "\\""`;
      case "integer":
      case "number":
      case "boolean":
      case "null":
        return String(type);
      default:
        return "value";
    }
  }

  #object({ properties, required, additionalProperties }: JsonObject, root: JsonObject): string {
    const named = isObject(properties) ? Object.entries(properties) : [];
    if (named.length === 0) {
      if (additionalProperties === false || (properties && !additionalProperties)) return '"{}"';
      const pair = this.add(`string ": " ${this.of(additionalProperties, root)}`);
      return `"{" (${pair} (", " ${pair})*)? "}"`;
    }
    // Built from the last key back. `first` starts the object, and `rest` follows a key and so begins with a comma.
    let [first, rest] = ['"}"', '"}"'];
    for (const [key, part] of named.reverse()) {
      const pair = `${literal(`${JSON.stringify(key)}: `)} ${this.of(part, root)}`;
      const isRequired = Array.isArray(required) && required.includes(key);
      first = this.add(isRequired ? `${pair} ${rest}` : `${pair} ${rest} | ${first}`);
      rest = this.add(`(", " ${pair})${isRequired ? "" : "?"} ${rest}`);
    }
    return `"{" ${first}`;
  }

  #array({ items, prefixItems, minItems, maxItems }: JsonObject, root: JsonObject): string {
    const tuple = prefixItems ?? items;
    if (isFilled(tuple)) return `"[" ${tuple.map((part) => this.of(part, root)).join(' ", " ')} "]"`;
    if (maxItems === 0) return '"[]"';
    const item = this.of(items, root);
    const less = (bound: Json | undefined) => (typeof bound === "number" ? bound - 1 : undefined);
    return `"[" (${item} (", " ${item})${times(less(minItems), less(maxItems))})${minItems ? "" : "?"} "]"`;
  }
}

function isFilled(value: Json | undefined): value is Json[] {
  return Array.isArray(value) && value.length > 0;
}

function times(least: Json | undefined, most: Json | undefined): string {
  const counted = (bound: Json | undefined) => typeof bound === "number" && bound >= 0 && bound <= MAX_COUNTED;
  return `{${counted(least) ? least : 0},${counted(most) ? most : ""}}`;
}

/** JSON's escapes for quotes, backslashes and line ends are also GBNF's, and `text` holds no other control. */
function literal(text: string): string {
  return JSON.stringify(text);
}
