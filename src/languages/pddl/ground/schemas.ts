// A problem with numbers in place of names, and with every negation pushed down to an atom.
import type { Budget } from "../budget.js";
import { type Action, type Atom, type Formula, objectsOf, type Problem, type Rule, type Variable } from "../model.js";
import { Join, type Pattern, type Unknown } from "./join.js";
import { Relation, type Values } from "./relation.js";

export type Condition =
  | ({ kind: "basic"; negated: boolean } & Pattern)
  | { kind: "derived"; negated: boolean; name: string; slots: number[] }
  | { kind: "equal"; negated: boolean; slots: number[] }
  | { kind: "all" | "any"; parts: Condition[] }
  /** `join` skips the values for which `body` is sure to make no difference. */
  | { kind: "every" | "some"; join: Join; body: Condition };

export type EffectSchema = { unknowns: Unknown[]; when: Condition; adds: Pattern[]; deletes: Pattern[] };

export type ActionSchema = {
  action: Action;
  unknowns: Unknown[];
  precondition: Condition;
  effects: EffectSchema[];
  /** The arguments with which it may ever be applied. */
  instances: Pattern;
  slotOf(term: string): number;
};

type Slots = ReadonlyMap<string, number>;

export class Schemas {
  readonly problem: Problem;
  readonly objects: string[];
  readonly values: Values;
  readonly relations = new Map<string, Relation>();
  readonly actions: ActionSchema[];
  readonly goal: Condition;
  private readonly objectSlots: Slots;
  private readonly types = new Map<string, Omit<Unknown, "slot">>();
  private readonly budget: Budget;

  constructor(problem: Problem, budget: Budget) {
    this.problem = problem;
    this.budget = budget;
    this.objects = [...problem.objects.keys()];
    this.values = this.objects.map((_, slot) => slot);
    this.objectSlots = new Map(this.objects.map((name, slot) => [name, slot]));
    for (const [name, { length }] of problem.domain.predicates) this.relations.set(name, this.relation(length));
    for (const { rules } of problem.domain.strata) for (const { name } of rules) this.relations.delete(name);
    const none: Slots = new Map();
    for (const atom of problem.init) {
      const { relation, slots } = this.pattern(atom, none);
      relation.add(this.values, slots);
      relation.initial = relation.table.size;
    }
    this.actions = [...problem.domain.actions.values()].map((action) => this.action(action));
    this.goal = this.condition(problem.goal, none, false);
  }

  rule({ parameters, body }: Rule, negated: boolean): { unknowns: Unknown[]; body: Condition } {
    const [unknowns, slots] = this.declare(parameters, new Map());
    return { unknowns, body: this.condition(body, slots, negated) };
  }

  private relation(arity: number): Relation {
    return new Relation(arity, this.budget, this.objects.length);
  }

  private action(action: Action): ActionSchema {
    const [unknowns, outer] = this.declare(action.parameters, new Map());
    const effects = action.effects.map((effect): EffectSchema => {
      const [unknowns, slots] = this.declare(effect.variables, outer);
      const adds = effect.adds.map((atom) => this.pattern(atom, slots));
      const deletes = effect.deletes.map((atom) => this.pattern(atom, slots));
      for (const { relation } of adds) relation.added = true;
      for (const { relation } of deletes) relation.deleted = true;
      return { unknowns, when: this.condition(effect.when, slots, false), adds, deletes };
    });
    return {
      action,
      unknowns,
      precondition: this.condition(action.precondition, outer, false),
      effects,
      instances: { relation: new Relation(unknowns.length, this.budget), slots: unknowns.map(({ slot }) => slot) },
      slotOf: (term) => this.slotOf(term, outer),
    };
  }

  private condition(formula: Formula, slots: Slots, negated: boolean): Condition {
    switch (formula.kind) {
      case "atom": {
        const { name } = formula;
        const pattern = this.pattern(formula, slots);
        if (name === "=") return { kind: "equal", negated, slots: pattern.slots };
        if (!this.relations.has(name)) return { kind: "derived", negated, name, slots: pattern.slots };
        return { kind: "basic", negated, relation: pattern.relation, slots: pattern.slots };
      }
      case "not":
        return this.condition(formula.body, slots, !negated);
      case "and":
      case "or": {
        const kind = (formula.kind === "and") !== negated ? "all" : "any";
        const parts = formula.parts.map((part) => this.condition(part, slots, negated));
        return { kind, parts: parts.flatMap((part) => (part.kind === kind ? part.parts : part)) };
      }
      case "exists":
      case "forall": {
        const [unknowns, inner] = this.declare(formula.variables, slots);
        const body = this.condition(formula.body, inner, negated);
        const every = (formula.kind === "forall") !== negated;
        return { kind: every ? "every" : "some", join: new Join(this.values, unknowns, guardsOf(body, every)), body };
      }
    }
  }

  private pattern({ name, args }: Atom, slots: Slots): Pattern {
    return { relation: this.relations.get(name)!, slots: args.map((term) => this.slotOf(term, slots)) };
  }

  private slotOf(term: string, slots: Slots): number {
    return slots.get(term) ?? this.objectSlots.get(term)!;
  }

  private declare(variables: Variable[], outer: Slots): [Unknown[], Slots] {
    const slots = new Map(outer);
    const unknowns = variables.map(({ name, types }) => {
      const slot = this.values.push(0) - 1;
      const { members, allows } = this.type(types);
      slots.set(name, slot);
      return { slot, members, allows };
    });
    return [unknowns, slots];
  }

  private type(types: string[]): Omit<Unknown, "slot"> {
    const key = types.join(" ");
    if (!this.types.has(key)) {
      const type = { members: this.relation(1), allows: new Uint8Array(this.objects.length) };
      for (const name of objectsOf(this.problem, types)) {
        const object = this.objectSlots.get(name)!;
        type.members.add(this.values, [object]);
        type.allows[object] = 1;
      }
      this.types.set(key, type);
    }
    return this.types.get(key)!;
  }
}

/** Whether an effect happens once, whatever the state. */
export function isPlain({ unknowns, when }: EffectSchema): boolean {
  return unknowns.length === 0 && when.kind === "all" && when.parts.length === 0;
}

export function partsOf(condition: Condition): Condition[] {
  return condition.kind === "all" ? condition.parts : [condition];
}

/** The atoms without which a condition cannot be true or, with `toFail`, cannot be false. */
export function guardsOf(condition: Condition, toFail = false): Pattern[] {
  if (condition.kind === "basic") return condition.negated === toFail ? [condition] : [];
  return condition.kind === (toFail ? "any" : "all") ? condition.parts.flatMap((part) => guardsOf(part, toFail)) : [];
}
