// Conditions and effects, with every name in them checked.
import {
  type Action,
  type Atom,
  type Domain,
  type Effect,
  type Formula,
  PddlError,
  TRUE,
  type Variable,
} from "../model.js";
import { choices, headOf, listOf, type Node, nameOf, operands, quoted, readTypedList, unsupported } from "./syntax.js";

export type Scope = {
  domain: Domain;
  /** From a variable's name as written to one that no variable around it has. */
  variables: ReadonlyMap<string, string>;
  /** Throws unless the word names an object. */
  checkObject(node: Node): void;
};

const COMPARISONS = ["<", ">", "<=", ">="];
const ASSIGNMENTS = ["increase", "decrease", "assign", "scale-up", "scale-down"];
export const NUMERIC = "Numeric fluents (other than action costs)";

export function knownTypes(types: readonly Node[], domain: Domain): string[] {
  const unknown = types.find(({ word }) => !domain.types.has(word));
  if (unknown) throw new PddlError(unknown, `There is no type ${quoted(unknown)}.${choices(domain.types.keys())}`);
  return types.length === 0 ? ["object"] : types.map(({ word }) => word);
}

export function readVariables(items: readonly Node[], domain: Domain): Variable[] {
  return readTypedList(items).map(({ node, types }) => {
    if (!/^\?./.test(node.word)) throw new PddlError(node, `Expected a variable such as ?x, not ${quoted(node)}.`);
    return { name: node.word, types: knownTypes(types, domain) };
  });
}

/** Reads new variables. One that hides another is renamed, so that nested effects can be flattened. */
export function declare(items: readonly Node[], scope: Scope): [Variable[], Scope] {
  const variables = new Map(scope.variables);
  const seen = new Set<string>();
  const declared = readVariables(items, scope.domain).map(({ name, types }) => {
    if (seen.has(name)) throw new PddlError(items[0]!, `The variable ${name} is declared twice.`);
    seen.add(name);
    const hidden = variables.get(name);
    const unique = hidden === undefined ? name : `${hidden}?`;
    variables.set(name, unique);
    return { name: unique, types };
  });
  return [declared, { ...scope, variables }];
}

function readTerm(node: Node, scope: Scope): string {
  if (!node.word) throw new PddlError(node, `Expected an object or a variable, but found ${quoted(node)}.`);
  if (node.word[0] !== "?") {
    scope.checkObject(node);
    return node.word;
  }
  const name = scope.variables.get(node.word);
  if (name) return name;
  throw new PddlError(node, `The variable ${quoted(node)} is not declared.${choices(scope.variables.keys())}`);
}

export function readAtom(node: Node, scope: Scope, kind: "predicate" | "function" = "predicate"): Atom {
  const declared = kind === "predicate" ? scope.domain.predicates : scope.domain.functions;
  const name = nameOf(listOf(node, `a ${kind}`)[0], `a ${kind}`, node);
  const parameters = declared.get(name);
  if (!parameters)
    throw new PddlError(node, `There is no ${kind} ${quoted(node.items[0]!)}.${choices(declared.keys())}`);
  return { kind: "atom", name, args: operands(node, parameters.length).map((arg) => readTerm(arg, scope)) };
}

/** A fact that is set, by an effect or at the start. */
export function readBasicAtom(node: Node, scope: Scope, derived: ReadonlySet<string>): Atom {
  const atom = readAtom(node, scope);
  if (derived.has(atom.name)) throw new PddlError(node, `"${atom.name}" is derived, so only its rules can set it.`);
  return atom;
}

export function readFormula(node: Node, scope: Scope): Formula {
  if (listOf(node, "a condition").length === 0) return TRUE;
  const head = headOf(node);
  switch (head) {
    case "and":
    case "or":
      return { kind: head, parts: node.items.slice(1).map((part) => readFormula(part, scope)) };
    case "not":
      return { kind: "not", body: readFormula(operands(node, 1)[0]!, scope) };
    case "imply": {
      const [premise, conclusion] = operands(node, 2).map((part) => readFormula(part, scope));
      return { kind: "or", parts: [{ kind: "not", body: premise! }, conclusion!] };
    }
    case "exists":
    case "forall": {
      const [list, body] = operands(node, 2);
      const [variables, inner] = declare(listOf(list!, "variables"), scope);
      return { kind: head, variables, body: readFormula(body!, inner) };
    }
    case "=":
      if (node.items.some(({ word }) => !word)) throw unsupported(node, NUMERIC);
      return { kind: "atom", name: "=", args: operands(node, 2).map((arg) => readTerm(arg, scope)) };
  }
  if (COMPARISONS.includes(head)) throw unsupported(node, NUMERIC);
  if (head === "preference" && !scope.domain.predicates.has(head)) throw unsupported(node, "Preferences");
  return readAtom(node, scope);
}

export function readCost(node: Node): number {
  const value = Number(node.word || Number.NaN);
  if (value >= 0 && value <= 1e12) return value;
  throw new PddlError(node, `A cost must be a number from 0 to 1e12, not ${quoted(node)}.`);
}

/** An action's effect, flattened: each `forall` and `when` becomes an effect of its own. */
export function readEffects(root: Node, scope: Scope, derived: ReadonlySet<string>): Pick<Action, "effects" | "costs"> {
  const effects: Effect[] = [];
  const costs: Action["costs"] = [];
  const begin = (variables: Variable[], when: Formula) =>
    effects[effects.push({ variables, when, adds: [], deletes: [] }) - 1]!;

  function read(node: Node, scope: Scope, effect: Effect): void {
    if (listOf(node, "an effect").length === 0) return;
    const head = headOf(node);
    if (head === "and") {
      for (const part of node.items.slice(1)) read(part, scope, effect);
    } else if (head === "not") {
      effect.deletes.push(readBasicAtom(operands(node, 1)[0]!, scope, derived));
    } else if (head === "forall") {
      const [list, body] = operands(node, 2);
      const [variables, inner] = declare(listOf(list!, "variables"), scope);
      read(body!, inner, begin([...effect.variables, ...variables], effect.when));
    } else if (head === "when") {
      const [condition, body] = operands(node, 2);
      read(
        body!,
        scope,
        begin(effect.variables, { kind: "and", parts: [effect.when, readFormula(condition!, scope)] }),
      );
    } else if (ASSIGNMENTS.includes(head) && !scope.domain.predicates.has(head)) {
      const [target, amount] = operands(node, 2) as [Node, Node];
      if (head !== "increase" || (target.word || headOf(target)) !== "total-cost") throw unsupported(node, NUMERIC);
      if (effect !== effects[0]) throw unsupported(node, 'Costs inside "when" or "forall"');
      if (/^([-+*/]|total-cost)$/.test(headOf(amount))) throw unsupported(amount, NUMERIC);
      costs.push(amount.word ? readCost(amount) : readAtom(amount, scope, "function"));
    } else if (head === "oneof" || head === "probabilistic") {
      throw unsupported(node, "Effects that depend on chance");
    } else effect.adds.push(readBasicAtom(node, scope, derived));
  }

  read(root, scope, begin([], TRUE));
  return { effects: effects.filter(({ adds, deletes }) => adds.length + deletes.length > 0), costs };
}
