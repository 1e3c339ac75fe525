// The calls that a grounded step chooses among: each tool, with its arguments filled in from what is known.
import { SurefootError } from "../../core/errors.js";
import { type FactPattern, goalFact, readFact } from "../../core/facts.js";
import { canonical, type Json, type JsonObject, textOf } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import { choicesOf, resolved, schemaProperties } from "../../core/schema.js";
import { paramNames, type ReadyTool } from "../../core/toolbox.js";
import type { Run } from "../../runtime/run.js";

/** A call, and the words by which a model knows it. */
export type Candidate = { tool: string; args: JsonObject; text: string };

export type CandidateOptions = {
  /** The known objects, by the name of the parameter that takes them. A function is asked at each step. */
  objects?: Record<string, Json[] | (() => Json[] | PromiseLike<Json[]>)>;
  /** The only calls to choose among, in place of those made from enums and objects. */
  candidates?: { tool: string; args?: JsonObject; text?: string }[];
  /** The words for each tool's calls, such as `"pick up the {item}"`. By default its name and then its arguments. */
  texts?: Record<string, string>;
};

/** Every candidate is scored at every step, so more would take too long to be of use. */
const MAX_CANDIDATES = 1000;
const BLANK = /\{([^{}]+)\}/g;

/** Refuses a slip in the options, which would otherwise only make some calls vanish. */
export function checkCandidateOptions(run: Run, { objects = {}, candidates = [], texts = {} }: CandidateOptions): void {
  const { tools } = run.toolbox;
  const known = (name: string, names: string[], what: string) => {
    if (!names.includes(name))
      throw new SurefootError("config", `grounded(): "${name}" ${what}.${suggest(name, names)}`);
  };
  const names = tools.map(({ name }) => name);
  for (const name of [...Object.keys(texts), ...candidates.map(({ tool }) => tool)]) known(name, names, "is no tool");
  const params = [...new Set(tools.flatMap(({ schema }) => paramNames(schema.json)))];
  for (const name of Object.keys(objects)) known(name, params, "in objects is no tool's parameter");
  for (const { name, schema } of tools) {
    for (const [, blank = ""] of (own(texts, name) ?? "").matchAll(BLANK)) {
      known(blank, paramNames(schema.json), `is no parameter of ${name}`);
    }
  }
}

/** It reads the journal's facts, so it belongs inside `record`. `unfilled` names what kept a tool out. */
export async function listCandidates(run: Run, options: CandidateOptions) {
  const candidates: Candidate[] = [];
  const unfilled: string[] = [];
  const objects = new Map<string, Json[]>();
  for (const [name, values] of Object.entries(options.objects ?? {})) {
    objects.set(name, typeof values === "function" ? await values() : values);
  }
  const facts = [...run.state.calls.facts, ...run.scoped.require].flatMap((text) => readFact(text) ?? []);
  for (const tool of run.tools) {
    const listed = options.candidates?.filter((one) => one.tool === tool.name);
    const valuesOf = (param: string) => objects.get(param) ?? knownValues(run, tool, param, facts);
    const calls: { args?: JsonObject; text?: string }[] = listed ?? fillings(tool, valuesOf, unfilled);
    for (const { args = {}, text = wordsFor(tool, options, args) } of calls) {
      const { issues } = await tool.schema.validate(structuredClone(args));
      if (!issues) candidates.push({ tool: tool.name, args, text: text.replace(/\s+/g, " ").trim() });
      else if (listed)
        throw new SurefootError("config", `grounded(): the arguments of "${text}" do not fit ${tool.name}.`);
    }
    mustBeFew(candidates.length);
  }
  return { candidates, unfilled };
}

/** A call's words, or with no `args` their form, with a blank for each parameter. */
export function wordsFor(tool: ReadyTool, { texts = {} }: CandidateOptions, args?: JsonObject): string {
  const name = tool.name.replace(/[._-]+|(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase();
  const form = own(texts, tool.name) ?? [name, ...paramNames(tool.schema.json).map((param) => `{${param}}`)].join(" ");
  return args ? form.replace(BLANK, (_, param) => textOf(own(args, param) ?? "")) : form;
}

/** Every way to fill the parameters. An optional one is also left out. */
function fillings(tool: ReadyTool, valuesOf: (param: string) => Json[], unfilled: string[]): { args: JsonObject }[] {
  const { json } = tool.schema;
  const required = [resolved(json, json).required].flat();
  const choices = paramNames(json).map((param) => {
    const values = [...new Map(valuesOf(param).map((value) => [canonical(value), { [param]: value }])).values()];
    if (!required.includes(param)) return [{}, ...values];
    if (values.length === 0) unfilled.push(`"${param}" of ${tool.name}`);
    return values;
  });
  const count = choices.reduce((product, { length }) => product * length, 1);
  if (count === 0) return [];
  mustBeFew(count);
  return choices
    .reduce<JsonObject[]>((all, values) => all.flatMap((args) => values.map((one) => ({ ...args, ...one }))), [{}])
    .map((args) => ({ args }));
}

/** The schema's own choices; failing those, the input of that name and what stands in its place in known facts. */
function knownValues(run: Run, tool: ReadyTool, param: string, facts: FactPattern[]): Json[] {
  const { json } = tool.schema;
  const choices = choicesOf(schemaProperties(json, json)[param], json);
  if (choices.length > 0) return choices;
  const inFacts = [...tool.requires, ...tool.ensures].flatMap(({ name, terms }) => {
    const at = terms.findIndex((term) => "path" in term && term.path.join(".") === param);
    return at < 0 ? [] : facts.filter((fact) => fact.name === name).flatMap((fact) => goalFact(fact).args[at] ?? []);
  });
  return [...[own(run.input, param) ?? []].flat(), ...inFacts];
}

function mustBeFew(count: number): void {
  if (count <= MAX_CANDIDATES) return;
  const advice = "Give fewer objects or tools, or list the calls in `candidates`.";
  throw new SurefootError("config", `grounded() takes at most ${MAX_CANDIDATES} candidates, not ${count}. ${advice}`);
}

function own<Value>(record: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
