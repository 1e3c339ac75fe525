// A domain and a problem as plain data. Every name is in lower case, and a variable starts with "?".

/** The predicate "=" is equality. */
export type Atom = { kind: "atom"; name: string; args: string[] };

/** A variable takes the objects of any of its types. */
export type Variable = { name: string; types: string[] };

export type Formula =
  | Atom
  | { kind: "not"; body: Formula }
  | { kind: "and"; parts: Formula[] }
  | { kind: "or"; parts: Formula[] }
  | { kind: "exists"; variables: Variable[]; body: Formula }
  | { kind: "forall"; variables: Variable[]; body: Formula };

/** For each value of `variables` that makes `when` true before the action. Deletes apply before adds. */
export type Effect = { variables: Variable[]; when: Formula; adds: Atom[]; deletes: Atom[] };

export type Action = {
  name: string;
  parameters: Variable[];
  precondition: Formula;
  effects: Effect[];
  /** What it adds to `total-cost`: numbers, and values of functions. */
  costs: (number | Atom)[];
};

/** A derived predicate holds wherever one of its rules does. */
export type Rule = { name: string; parameters: Variable[]; body: Formula };

/** Derived predicates that depend on one another, and otherwise only on earlier strata. */
export type Stratum = { rules: Rule[]; recursive: boolean };

export type Place = { line: number; column: number };

export type Domain = {
  name: string;
  /** Each type's parents. */
  types: Map<string, string[]>;
  /** Each constant's declared types. */
  constants: Map<string, string[]>;
  /** Objects that the domain names and leaves to the problem to declare. */
  undeclared: Map<string, Place>;
  predicates: Map<string, Variable[]>;
  functions: Map<string, Variable[]>;
  actions: Map<string, Action>;
  strata: Stratum[];
};

export type Problem = {
  name: string;
  domain: Domain;
  /** Each object, constants too, with every type that it belongs to. */
  objects: Map<string, Set<string>>;
  init: Atom[];
  /** The values of functions, by `atomText`. */
  values: Map<string, number>;
  goal: Formula;
  /** Without costs every step counts 1. */
  hasCosts: boolean;
};

/** A fault in a PDDL text. */
export class PddlError extends Error {
  override name = "PddlError";
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
  /** The message without its place. */
  readonly reason: string;

  constructor({ line, column }: Place, reason: string) {
    super(`Line ${line}, column ${column}: ${reason}`);
    this.line = line;
    this.column = column;
    this.reason = reason;
  }
}

export const TRUE: Formula = { kind: "and", parts: [] };

/** The one spelling of a fact or a step: `(on a b)`. */
export function atomText(name: string, args: readonly string[]): string {
  return args.length === 0 ? `(${name})` : `(${name} ${args.join(" ")})`;
}

export function conjuncts(formula: Formula): Formula[] {
  return formula.kind === "and" ? formula.parts.flatMap(conjuncts) : [formula];
}

export function objectsOf({ objects }: Problem, types: readonly string[]): string[] {
  return [...objects.keys()].filter((name) => types.some((type) => objects.get(name)!.has(type)));
}

/** What a plan has cost before its first step. */
export function startingCost({ values, hasCosts }: Problem): number {
  return hasCosts ? (values.get("(total-cost)") ?? 0) : 0;
}

/** The cost of a step, or the function that has no value for it, in which case the step cannot be taken. */
export function stepCost(problem: Problem, action: Action, objectOf: (term: string) => string): number | string {
  if (!problem.hasCosts) return 1;
  let sum = 0;
  for (const cost of action.costs) {
    const key = typeof cost === "number" ? cost : atomText(cost.name, cost.args.map(objectOf));
    const value = typeof key === "number" ? key : problem.values.get(key);
    if (value === undefined) return key;
    sum += value;
  }
  return sum;
}
