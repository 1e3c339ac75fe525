import { isRuleWithMessage, type Probe, type Rule } from "./contracts.js";
import { errorMessage, SurefootError } from "./errors.js";
import { type FactPattern, parseFact, readFact, showPattern } from "./facts.js";
import type { JsonObject } from "./json.js";
import { suggest } from "./nearest.js";
import { compileSchema, type Schema, schemaProperties } from "./schema.js";
import type { Tool } from "./tool.js";

/** One entry of `requires`. It is a fact if it has `fact`, and otherwise an expression or a function. */
export type ReadyRule = {
  /** As it was written, or a function's name. */
  readonly text: string;
  readonly test: Rule;
  readonly message?: string;
  readonly fact?: FactPattern;
};

/** A tool with its schema compiled, its facts read and its names fixed. */
export type ReadyTool = {
  readonly name: string;
  /** The name that providers see. */
  readonly wireName: string;
  /** The name that plans, programs and probes call: dots stay, and other characters become `_`. */
  readonly scriptName: string;
  readonly writes: boolean;
  readonly schema: Schema;
  /** The JSON Schema of its result. */
  readonly output?: JsonObject;
  /** All that the gate tests, in order. */
  readonly preconditions: readonly ReadyRule[];
  /** The preconditions that are facts, which checkers and planners can reason about. */
  readonly requires: readonly FactPattern[];
  /** The other preconditions, which only the gate can judge. */
  readonly rules: readonly ReadyRule[];
  readonly ensures: readonly FactPattern[];
  readonly lock?: FactPattern;
  readonly definition: Tool;
};

export type ReadyProbe = {
  readonly name: string;
  readonly params: readonly string[];
  readonly test: Rule;
  readonly message?: string;
};

/** Functions that an expression can call, so `name(args)` with one of these names is no fact. */
const BUILT_IN = /^(calls|within|holds|Boolean|Number|String|isNaN|isFinite|parseInt|parseFloat)$/;

/** The tools and probes of an agent, as the gate, the checker and the planner all see them. */
export class Toolbox {
  readonly tools: readonly ReadyTool[];
  /** By the name of the fact that each answers. */
  readonly probes: ReadonlyMap<string, ReadyProbe>;
  /** Those of the agents and routines among its tools. They share its run, and so its facts. */
  readonly nested: Toolbox[] = [];
  readonly #byName = new Map<string, ReadyTool>();

  private constructor(tools: ReadyTool[], probes: ReadyProbe[]) {
    this.tools = tools;
    this.probes = new Map(probes.map((probe) => [probe.name, probe]));
    for (const kind of ["wireName", "scriptName", "name"] as const) {
      for (const one of tools) this.#byName.set(one[kind], one);
    }
  }

  /** `reserved` names are kept free on the wire, for the built-in tools. */
  static async of(tools: readonly Tool[], probes: Record<string, Probe> = {}, reserved: readonly string[] = []) {
    const taken = new Set<string>();
    for (const { name } of tools) {
      if (taken.has(name)) throw new SurefootError("config", `Two tools are named "${name}". Rename one.`);
      taken.add(name);
    }
    for (const name of reserved) taken.add(name);
    // Every spelling leads to one tool, so a name is only changed into one that nothing else has.
    const free = (wanted: string) => {
      let name = wanted;
      for (let n = 2; taken.has(name); n++) name = `${wanted.slice(0, 58)}_${n}`;
      taken.add(name);
      return name;
    };
    const readyProbes = Object.entries(probes).map(([head, probe]) => prepareProbe(head, probe));
    const declared = new Map(readyProbes.map(({ name, message }) => [name, message]));
    for (const text of tools.flatMap(({ ensures }) => ensures ?? [])) {
      const name = readFact(text)?.name ?? "";
      if (!declared.has(name)) declared.set(name, undefined);
    }
    const ready: ReadyTool[] = [];
    for (const definition of tools) {
      const { name } = definition;
      const [wire, script] = [wireSpelling(name), scriptSpelling(name)];
      const scriptName = script === name ? name : free(script);
      const keeps = (wire === name && !reserved.includes(name)) || (wire === scriptName && script !== name);
      ready.push(await prepare(definition, keeps ? wire : free(wire), scriptName, declared));
    }
    return new Toolbox(ready, readyProbes);
  }

  /** The tool with this name, in any of its three spellings. */
  find(name: string): ReadyTool | undefined {
    return this.#byName.get(name);
  }

  /** The tools whose contracts would make this fact true, or false if it is negated. */
  establishers({ name, negated }: Pick<FactPattern, "name" | "negated">): ReadyTool[] {
    return this.tools.filter(({ ensures }) => ensures.some((fact) => fact.name === name && fact.negated === negated));
  }

  /** This one and all that are nested in it. */
  withNested(): Toolbox[] {
    return [this, ...this.nested.flatMap((one) => one.withNested())];
  }
}

export function wireSpelling(name: string): string {
  return name
    .replace(/[^A-Za-z0-9_-]/gu, "_")
    .replace(/^(?=[0-9-])/, "_")
    .slice(0, 63);
}

export function scriptSpelling(name: string): string {
  const parts = name.split(".").map((part) => part.replace(/[^\p{ID_Continue}$]/gu, "_"));
  return parts.map((part) => (/^[\p{ID_Start}$_]/u.test(part) ? part : `_${part}`)).join(".");
}

const NO_ARGUMENTS: Schema = { json: { type: "object", properties: {} }, validate: () => ({ value: {} }) };

/** The facts that a probe or an `ensures` names, each with its probe's message. */
type DeclaredFacts = ReadonlyMap<string, string | undefined>;

async function prepare(
  definition: Tool,
  wireName: string,
  scriptName: string,
  declared: DeclaredFacts,
): Promise<ReadyTool> {
  const { name, input, effect, trusted = [] } = definition;
  try {
    const schema = input ? await compileSchema(input) : NO_ARGUMENTS;
    const params = paramNames(schema.json);
    const preconditions = (definition.requires ?? []).map((one) =>
      prepareRule(typeof one === "object" ? one : { rule: one }, declared, params),
    );
    const requires = preconditions.flatMap(({ fact }) => fact ?? []);
    const ensures = (definition.ensures ?? []).map(parseFact);
    const lock = definition.lock ? parseFact(definition.lock) : undefined;
    // A schema that names no property, such as a union, leaves nothing to hold the contract against.
    if (params.length > 0 || schema.json.properties) {
      for (const fact of lock ? [...requires, lock] : requires) checkNames(fact, [...params, "input"]);
      for (const fact of ensures) checkNames(fact, [...params, "input", "result"]);
      const stray = trusted.find((param) => !params.includes(param));
      if (stray !== undefined) throw new Error(`"${stray}" in trusted is not a parameter.${suggest(stray, params)}`);
    }
    const output = definition.output && (await compileSchema(definition.output)).json;
    const contract = { preconditions, requires, rules: preconditions.filter(({ fact }) => !fact), ensures, lock };
    return { name, wireName, scriptName, writes: effect !== "read", schema, output, ...contract, definition };
  } catch (cause) {
    throw new SurefootError("config", `The tool "${name}": ${errorMessage(cause)}`, { cause });
  }
}

function prepareRule(
  { rule: test, message }: { rule: Rule; message?: string },
  declared: DeclaredFacts,
  params: readonly string[],
): ReadyRule {
  // A function that is written in place takes the name of the key that holds it.
  if (typeof test === "function") return { text: test.name.replace(/^(rule)?$/, "a function"), test, message };
  const fact = readFact(test);
  const isName = (path: string[]) => params.includes(path[0] ?? "") || /^[\p{L}\p{N}_$.-]+$/u.test(path.join("."));
  const isFact =
    fact?.terms.every((term) => "value" in term || isName(term.path)) &&
    (declared.has(fact.name) || !(fact.name.includes(".") || BUILT_IN.test(fact.name)));
  if (!fact || !isFact) return { text: test.trim(), test, message };
  return { text: test.trim(), test, message: message ?? declared.get(fact.name), fact };
}

export function paramNames(schema: JsonObject): string[] {
  return Object.keys(schemaProperties(schema, schema));
}

function checkNames(fact: FactPattern, known: string[]): void {
  for (const term of fact.terms) {
    const root = "path" in term ? term.path[0] : undefined;
    if (root === undefined || known.includes(root)) continue;
    throw new Error(`"${root}" in ${showPattern(fact)} is not a parameter.${suggest(root, known)} Quote a literal.`);
  }
}

function prepareProbe(head: string, probe: Probe): ReadyProbe {
  const { name, terms, negated } = parseFact(head);
  const params = terms.flatMap((term) => ("path" in term && term.path.length === 1 ? term.path : []));
  if (negated || params.length < terms.length) {
    throw new SurefootError("config", `The probe "${head}" must be a fact with named parameters, such as own(id).`);
  }
  if (!isRuleWithMessage(probe, "test")) {
    throw new SurefootError("config", `The probe "${head}" must be an expression, a function or { test, message }.`);
  }
  return typeof probe === "object" ? { name, params, ...probe } : { name, params, test: probe };
}

/** A tool's preconditions as a model reads them. A function with no message says nothing to it. */
export function showPreconditions({ preconditions }: ReadyTool): string[] {
  return preconditions.flatMap(({ text, test, message, fact }) => {
    if (typeof test === "function") return message ?? [];
    const rule = fact ? showPattern(fact) : text;
    return message ? `${rule} (${message})` : rule;
  });
}
