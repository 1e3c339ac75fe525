import { errorMessage, SurefootError } from "./errors.js";
import { type FactPattern, parseFact, showPattern } from "./facts.js";
import type { JsonObject } from "./json.js";
import { suggest } from "./nearest.js";
import { compileSchema, type Schema, schemaProperties } from "./schema.js";
import type { Probe, Tool } from "./tool.js";

/** A tool with its schema compiled, its facts read and its names fixed. */
export type ReadyTool = {
  readonly name: string;
  /** The name that providers see. */
  readonly wireName: string;
  /** The name that plans, programs and probes call: dots stay, and other characters become `_`. */
  readonly scriptName: string;
  readonly writes: boolean;
  readonly schema: Schema;
  readonly requires: readonly FactPattern[];
  readonly ensures: readonly FactPattern[];
  readonly definition: Tool;
};

export type ReadyProbe = { readonly name: string; readonly params: readonly string[]; readonly test: Probe };

/** The tools and probes of an agent, as the gate, the checker and the planner all see them. */
export class Toolbox {
  readonly tools: readonly ReadyTool[];
  /** By the name of the fact that each answers. */
  readonly probes: ReadonlyMap<string, ReadyProbe>;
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
    const ready: ReadyTool[] = [];
    for (const definition of tools) {
      const { name } = definition;
      const [wire, script] = [wireSpelling(name), scriptSpelling(name)];
      const scriptName = script === name ? name : free(script);
      const keeps = (wire === name && !reserved.includes(name)) || (wire === scriptName && script !== name);
      ready.push(await prepare(definition, keeps ? wire : free(wire), scriptName));
    }
    return new Toolbox(
      ready,
      Object.entries(probes).map(([head, test]) => prepareProbe(head, test)),
    );
  }

  /** The tool with this name, in any of its three spellings. */
  find(name: string): ReadyTool | undefined {
    return this.#byName.get(name);
  }

  /** The tools whose contracts would make this fact true, or false if it is negated. */
  establishers({ name, negated }: Pick<FactPattern, "name" | "negated">): ReadyTool[] {
    return this.tools.filter(({ ensures }) => ensures.some((fact) => fact.name === name && fact.negated === negated));
  }
}

export function wireSpelling(name: string): string {
  return name
    .replace(/[^A-Za-z0-9_-]/gu, "_")
    .replace(/^(?=[0-9-])/, "_")
    .slice(0, 63);
}

function scriptSpelling(name: string): string {
  const parts = name.split(".").map((part) => part.replace(/[^\p{ID_Continue}$]/gu, "_"));
  return parts.map((part) => (/^[\p{ID_Start}$_]/u.test(part) ? part : `_${part}`)).join(".");
}

const NO_ARGUMENTS: Schema = { json: { type: "object", properties: {} }, validate: () => ({ value: {} }) };

async function prepare(definition: Tool, wireName: string, scriptName: string): Promise<ReadyTool> {
  const { name, input, effect, trusted = [] } = definition;
  try {
    const schema = input ? await compileSchema(input) : NO_ARGUMENTS;
    const requires = (definition.requires ?? []).map(parseFact);
    const ensures = (definition.ensures ?? []).map(parseFact);
    // A schema that names no property, such as a union, leaves nothing to hold the contract against.
    if (Object.keys(schemaProperties(schema.json, schema.json)).length > 0 || schema.json.properties) {
      const params = paramNames(schema.json);
      for (const fact of requires) checkNames(fact, [...params, "input"]);
      for (const fact of ensures) checkNames(fact, [...params, "input", "result"]);
      const stray = trusted.find((param) => !params.includes(param));
      if (stray !== undefined) throw new Error(`"${stray}" in trusted is not a parameter.${suggest(stray, params)}`);
    }
    return { name, wireName, scriptName, writes: effect !== "read", schema, requires, ensures, definition };
  } catch (cause) {
    throw new SurefootError("config", `The tool "${name}": ${errorMessage(cause)}`, { cause });
  }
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

function prepareProbe(head: string, test: Probe): ReadyProbe {
  const { name, terms, negated } = parseFact(head);
  const params = terms.flatMap((term) => ("path" in term && term.path.length === 1 ? term.path : []));
  if (negated || params.length < terms.length) {
    throw new SurefootError("config", `The probe "${head}" must be a fact with named parameters, such as own(id).`);
  }
  return { name, params, test };
}
