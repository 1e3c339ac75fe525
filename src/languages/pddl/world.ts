// What a problem means, straight from its formulas. It shares nothing with the planner, so each checks the other.
import {
  type Action,
  type Atom,
  atomText,
  conjuncts,
  type Formula,
  objectsOf,
  type Problem,
  type Variable,
} from "./model.js";

/** The object that each variable stands for. */
export type Binding = Map<string, string>;

/** Facts and bindings tried in one state. */
const MAX_TESTS = 10_000_000;

/** A formula with so many quantified variables that it cannot be judged in good time. */
export class TooLargeError extends RangeError {}

export function bind(variables: readonly Variable[], objects: readonly string[]): Binding {
  return new Map(variables.map(({ name }, at) => [name, objects[at]!]));
}

export function factOf({ name, args }: Atom, binding: Binding): string {
  return atomText(
    name,
    args.map((term) => binding.get(term) ?? term),
  );
}

/** A set that counts its changes. */
class Facts extends Set<string> {
  changes = 0;

  override add(fact: string): this {
    this.changes++;
    return super.add(fact);
  }

  override delete(fact: string): boolean {
    this.changes++;
    return super.delete(fact);
  }
}

/** A state of a problem, which steps change. */
export class World {
  readonly problem: Problem;
  /** The facts that hold, by `atomText`, without the derived ones. Others may add and delete them. */
  readonly facts = new Facts();
  readonly #derivedNames: Set<string>;
  readonly #members = new Map<Variable, string[]>();
  #derived: Set<string> | undefined;
  #tests = 0;
  /** The state that those two belong to. */
  #changes = 0;

  constructor(problem: Problem) {
    this.problem = problem;
    for (const { name, args } of problem.init) this.facts.add(atomText(name, args));
    this.#derivedNames = new Set(problem.domain.strata.flatMap(({ rules }) => rules.map(({ name }) => name)));
  }

  holds(formula: Formula, binding: Binding = new Map()): boolean {
    this.#count();
    switch (formula.kind) {
      case "atom": {
        if (formula.name === "=") return new Set(formula.args.map((term) => binding.get(term) ?? term)).size === 1;
        return (this.#derivedNames.has(formula.name) ? this.#derive() : this.facts).has(factOf(formula, binding));
      }
      case "not":
        return !this.holds(formula.body, binding);
      case "and":
        return formula.parts.every((part) => this.holds(part, binding));
      case "or":
        return formula.parts.some((part) => this.holds(part, binding));
      case "exists":
        return this.witness(formula.variables, formula.body, binding) !== undefined;
      case "forall":
        return this.witness(formula.variables, { kind: "not", body: formula.body }, binding) === undefined;
    }
  }

  /** The first values of `variables` that make `formula` true. */
  witness(variables: Variable[], formula: Formula, binding: Binding): Binding | undefined {
    return this.#matches(variables, formula, binding).next().value;
  }

  /** Takes a step, whether or not its precondition holds. */
  apply({ effects }: Action, binding: Binding): void {
    const adds: string[] = [];
    const deletes: string[] = [];
    for (const effect of effects) {
      for (const match of this.#matches(effect.variables, effect.when, binding)) {
        for (const atom of effect.adds) adds.push(factOf(atom, match));
        for (const atom of effect.deletes) deletes.push(factOf(atom, match));
      }
    }
    for (const fact of deletes) this.facts.delete(fact);
    for (const fact of adds) this.facts.add(fact);
    this.#tests = 0;
  }

  /** Tests each conjunct as soon as its variables have values. The binding that it yields is reused. */
  *#matches(variables: Variable[], formula: Formula, outer: Binding): Generator<Binding, undefined> {
    const binding = new Map(outer);
    const due: Formula[][] = [[], ...variables.map(() => [])];
    for (const part of conjuncts(formula)) due[variables.findLastIndex(({ name }) => uses(part, name)) + 1]!.push(part);
    const passes = (depth: number) => due[depth]!.every((part) => this.holds(part, binding));
    if (!passes(0)) return;
    const tried = variables.map(() => 0);
    for (let depth = 0; depth >= 0; ) {
      const variable = variables[depth];
      if (!variable) yield binding;
      const object = variable && this.#objectsOf(variable)[tried[depth]!++];
      if (!variable || object === undefined) {
        tried[depth--] = 0;
        continue;
      }
      this.#count();
      binding.set(variable.name, object);
      if (passes(depth + 1)) depth++;
    }
  }

  #derive(): Set<string> {
    if (this.#derived) return this.#derived;
    const derived = new Set<string>();
    this.#derived = derived;
    for (const { rules, recursive } of this.problem.domain.strata) {
      let before: number;
      do {
        before = derived.size;
        for (const { name, parameters, body } of rules) {
          const head: Atom = { kind: "atom", name, args: parameters.map((parameter) => parameter.name) };
          const news: Formula = { kind: "and", parts: [{ kind: "not", body: head }, body] };
          for (const match of this.#matches(parameters, news, new Map())) derived.add(factOf(head, match));
        }
      } while (recursive && derived.size > before);
    }
    return derived;
  }

  #objectsOf(variable: Variable): string[] {
    if (!this.#members.has(variable)) this.#members.set(variable, objectsOf(this.problem, variable.types));
    return this.#members.get(variable)!;
  }

  #count(): void {
    if (this.#changes !== this.facts.changes)
      [this.#changes, this.#derived, this.#tests] = [this.facts.changes, undefined, 0];
    if (++this.#tests > MAX_TESTS)
      throw new TooLargeError("The problem is too large to judge: one step takes more than 10 million tests.");
  }
}

function uses(formula: Formula, variable: string): boolean {
  if (formula.kind === "atom") return formula.args.includes(variable);
  return "parts" in formula ? formula.parts.some((part) => uses(part, variable)) : uses(formula.body, variable);
}
