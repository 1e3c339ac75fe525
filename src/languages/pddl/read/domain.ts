import { type Action, type Domain, type Formula, PddlError, type Rule, type Stratum, TRUE } from "../model.js";
import { declare, knownTypes, readEffects, readFormula, readVariables, type Scope } from "./formula.js";
import {
  choices,
  headOf,
  listOf,
  type Node,
  nameOf,
  operands,
  quoted,
  readDefinition,
  readTypedList,
  unsupported,
} from "./syntax.js";

const SECTIONS = [":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"];
const ACTION_KEYS = [":parameters", ":precondition", ":effect"];
const MAX_DERIVED = 1000;
const UNSUPPORTED = new Map([
  [":durative-action", "Durative actions"],
  [":process", "Processes"],
  [":event", "Events"],
  [":constraints", "Constraints on trajectories"],
  [":axiom", 'Axioms in this form (write ":derived")'],
  [":task", "Hierarchical tasks"],
  [":method", "Hierarchical tasks"],
]);

/** Reads a domain, or throws a `PddlError`. What it uses counts, whatever its `:requirements` say. */
export function parseDomain(text: string): Domain {
  const { name, sections } = readDefinition(text, "domain");
  const named = sectionsByName(sections, SECTIONS);
  const itemsOf = (key: string) => named(key).flatMap(({ items }) => items.slice(1));
  const domain: Domain = {
    name,
    types: readTypes(itemsOf(":types")),
    constants: new Map(),
    undeclared: new Map(),
    predicates: new Map(),
    functions: new Map(),
    actions: new Map(),
    strata: [],
  };
  readObjects(itemsOf(":constants"), domain, domain.constants);
  const declareIn = (table: Domain["predicates"], node: Node) =>
    table.set(nameOf(listOf(node, "a declaration")[0], "a name", node), readVariables(node.items.slice(1), domain));
  for (const node of itemsOf(":predicates")) declareIn(domain.predicates, node);
  for (const { node, types } of readTypedList(itemsOf(":functions"))) {
    if (types.some(({ word }) => word !== "number")) throw unsupported(node, "Functions whose values are objects");
    declareIn(domain.functions, node);
  }

  const scope: Scope = {
    domain,
    variables: new Map(),
    checkObject(node) {
      if (domain.constants.has(node.word)) return;
      if (this.variables.has(`?${node.word}`))
        throw new PddlError(node, `There is no constant ${quoted(node)}. Did you mean "?${node.word}"?`);
      domain.undeclared.set(node.word, { line: node.line, column: node.column });
    },
  };
  const rules = readRules(named(":derived"), scope);
  domain.strata = stratify(rules);
  const derived = new Set([...rules.keys()].map((rule) => rule.name));
  for (const node of named(":action")) {
    const action = readAction(node, scope, derived);
    if (domain.actions.has(action.name)) throw new PddlError(node, `Two actions are named "${action.name}".`);
    domain.actions.set(action.name, action);
  }
  return domain;
}

/** Refuses sections that are not `known`, and finds the others in whatever order they stand. */
export function sectionsByName(sections: Node[], known: string[]): (key: string) => Node[] {
  for (const node of sections) {
    const feature = UNSUPPORTED.get(headOf(node));
    if (feature) throw unsupported(node, feature);
    if (!known.includes(headOf(node))) throw new PddlError(node, `${quoted(node)} is not a section.${choices(known)}`);
  }
  return (key) => sections.filter((node) => headOf(node) === key);
}

/** An object that is declared twice has both types. */
export function readObjects(items: Node[], domain: Domain, objects: Map<string, string[]>): void {
  for (const { node, types } of readTypedList(items)) {
    const name = nameOf(node, "an object's name", node);
    objects.set(name, [...(objects.get(name) ?? []), ...knownTypes(types, domain)]);
  }
}

function readTypes(items: Node[]): Domain["types"] {
  const parents = new Map<string, string[]>([["object", []]]);
  for (const { node, types } of readTypedList(items)) {
    const name = nameOf(node, "a type", node);
    for (const { word } of [node, ...types]) if (!parents.has(word)) parents.set(word, []);
    for (const { word } of types) parents.get(name)!.push(word);
  }
  return parents;
}

function readAction(node: Node, outer: Scope, derived: ReadonlySet<string>): Action {
  const name = nameOf(node.items[1], "the action's name", node);
  const fields = new Map<string, Node>();
  for (let at = 2; at < node.items.length; at += 2) {
    const [key, value] = [node.items[at]!, node.items[at + 1]];
    if (!ACTION_KEYS.includes(key.word))
      throw new PddlError(key, `${quoted(key)} is not part of an action.${choices(ACTION_KEYS)}`);
    if (fields.has(key.word)) throw new PddlError(key, `The action "${name}" has ${key.word} twice.`);
    if (!value) throw new PddlError(key, `Expected a list after ${key.word}.`);
    fields.set(key.word, value);
  }
  const [list, condition, effect] = ACTION_KEYS.map((key) => fields.get(key));
  const [parameters, scope] = declare(list ? listOf(list, "parameters") : [], outer);
  const precondition = condition ? readFormula(condition, scope) : TRUE;
  return {
    name,
    parameters,
    precondition,
    ...(effect ? readEffects(effect, scope, derived) : { effects: [], costs: [] }),
  };
}

/** Each rule, with the place where it stands. A derived predicate need not be listed under `:predicates`. */
function readRules(nodes: Node[], outer: Scope): Map<Rule, Node> {
  const { predicates } = outer.domain;
  const names = new Set<string>();
  const heads = nodes.map((node) => {
    const [head, body] = operands(node, 2) as [Node, Node];
    const name = nameOf(listOf(head, "a predicate")[0], "a predicate", head);
    if (names.add(name).size > MAX_DERIVED)
      throw new PddlError(node, `More than ${MAX_DERIVED} predicates are derived.`);
    const [parameters, scope] = declare(head.items.slice(1), outer);
    const declared = predicates.get(name) ?? parameters;
    if (declared.length !== parameters.length)
      throw new PddlError(
        head,
        `"${name}" is declared with ${declared.length} arguments, but has ${parameters.length}.`,
      );
    predicates.set(name, declared);
    return { node, name, parameters, body, scope };
  });
  return new Map(
    heads.map(({ node, name, parameters, body, scope }) => [
      { name, parameters, body: readFormula(body, scope) },
      node,
    ]),
  );
}

/** The predicates in a formula, and whether each stands under a negation. */
function mentions(formula: Formula, negated = false): { name: string; negated: boolean }[] {
  if (formula.kind === "atom") return [{ name: formula.name, negated }];
  if ("parts" in formula) return formula.parts.flatMap((part) => mentions(part, negated));
  return mentions(formula.body, negated !== (formula.kind === "not"));
}

function stratify(rules: Map<Rule, Node>): Stratum[] {
  const uses = new Map([...rules.keys()].map(({ name }) => [name, new Set<string>()]));
  for (const { name, body } of rules.keys()) {
    for (const used of mentions(body)) if (uses.has(used.name)) uses.get(name)!.add(used.name);
  }
  const needs = new Map<string, Set<string>>();
  for (const [name, direct] of uses) {
    const all = new Set(direct);
    for (const used of all) for (const next of uses.get(used)!) all.add(next);
    needs.set(name, all);
  }
  // A predicate needs more than any in an earlier stratum does, once it counts itself.
  const rank = (name: string) => needs.get(name)!.size + (needs.get(name)!.has(name) ? 0 : 1);
  const strata = new Map<string, Stratum>();
  for (const [rule, node] of [...rules].sort(([a], [b]) => rank(a.name) - rank(b.name))) {
    const inCycle = (name: string) => needs.get(name)?.has(rule.name) === true;
    if (mentions(rule.body).some(({ name, negated }) => negated && inCycle(name))) {
      throw new PddlError(node, `"${rule.name}" depends on its own negation, so it has no meaning.`);
    }
    const cycle = [...needs.get(rule.name)!].filter(inCycle).sort();
    const key = cycle[0] ?? rule.name;
    if (!strata.has(key)) strata.set(key, { rules: [], recursive: cycle.length > 0 });
    strata.get(key)!.rules.push(rule);
  }
  return [...strata.values()];
}
