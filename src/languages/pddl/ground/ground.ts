// From a problem to a ground task.
import type { Budget, Work } from "../budget.js";
import { ListsBuilder } from "../lists.js";
import { atomText, type Problem, stepCost } from "../model.js";
import type { Table } from "../table.js";
import type { Task } from "../task.js";
import { Conditions } from "./conditions.js";
import { Join, type Pattern } from "./join.js";
import { prune } from "./prune.js";
import { reach } from "./reach.js";
import type { Values } from "./relation.js";
import {
  type ActionSchema,
  type Condition,
  type EffectSchema,
  guardsOf,
  isPlain,
  partsOf,
  Schemas,
} from "./schemas.js";

/** Roughly what one number of a task costs, with its copies in the pruned task and the heuristic. */
const BYTES_A_NUMBER = 32;

/** The task, or `undefined` if the goal is out of reach even when nothing is ever deleted. */
export function* ground(problem: Problem, budget: Budget): Work<Task | undefined> {
  const schemas = new Schemas(problem, budget);
  yield* reach(schemas, budget);
  const conditions = new Conditions(schemas, budget);
  const goal: number[] = [];
  if (!conditions.ground(schemas.goal, goal)) return undefined;
  const operators = new Operators(schemas, conditions, budget);
  for (const schema of schemas.actions) yield* operators.addAll(schema);
  const derived = yield* conditions.finish();
  const init: number[] = [];
  for (const { added, deleted, firstFact, initial } of schemas.relations.values()) {
    if (added || deleted) for (let row = 0; row < initial; row++) init.push(firstFact + row);
  }
  const { factCount, basicCount } = conditions;
  const facts = { factCount, basicCount, init: new Int32Array(init), goal: new Int32Array(new Set(goal)) };
  const terms = { objectCount: schemas.objects.length, termsOf: termsOfFacts(schemas) };
  return yield* prune({ ...facts, ...terms, ...operators.build(), ...derived }, budget);
}

function termsOfFacts({ relations }: Schemas): Task["termsOf"] {
  const changing = [...relations.values()].filter(({ added, deleted }) => added || deleted);
  return (fact) => {
    const predicate = changing.findLastIndex(({ firstFact }) => firstFact <= fact);
    return termsOfRow(predicate, changing[predicate]!.table, fact - changing[predicate]!.firstFact);
  };
}

function termsOfRow(head: number, { cells, width }: Table, row: number): number[] {
  const terms = [head];
  for (let at = 0; at < width; at++) terms.push(cells[row * width + at]!);
  return terms;
}

/** What all instances of an action share, worked out once. */
type Template = {
  schema: ActionSchema;
  /** The precondition: the atoms that must be true, and all else. */
  atoms: Pattern[];
  rest: Condition | undefined;
  /** Of the plain effects. */
  adds: Pattern[];
  deletes: Pattern[];
  cost: number | (() => number | string);
};

class Operators {
  private readonly needs = new ListsBuilder();
  private readonly when = new ListsBuilder();
  private readonly adds = new ListsBuilder();
  private readonly deletes = new ListsBuilder();
  private readonly costs: number[] = [];
  private readonly firstEffect = [0];
  private readonly owners: number[] = [];
  /** Each operator's action, and its row among that action's instances. */
  private readonly actions: ActionSchema[] = [];
  private readonly rows: number[] = [];
  private readonly schemas: Schemas;
  private readonly conditions: Conditions;
  private readonly budget: Budget;
  private accounted = 0;

  constructor(schemas: Schemas, conditions: Conditions, budget: Budget) {
    this.schemas = schemas;
    this.conditions = conditions;
    this.budget = budget;
  }

  *addAll(schema: ActionSchema): Work<void> {
    const { values } = this.schemas;
    const template = this.templateOf(schema);
    const others = schema.effects.filter((effect) => !isPlain(effect));
    const joins = others.map(
      ({ unknowns, when }) => new Join(values, unknowns, unknowns.length > 0 ? guardsOf(when) : []),
    );
    for (let row = schema.instances.relation.table.size - 1; row >= 0; row--) {
      if (row % 32 === 0 && this.isDue()) yield;
      if (!this.begin(template, row)) continue;
      for (let at = 0; at < joins.length; at++) {
        joins[at]!.start();
        while (!this.addEffects(others[at]!, joins[at]!)) if (this.isDue()) yield;
      }
      this.firstEffect.push(this.owners.length);
    }
  }

  build(): Pick<Task, "operators" | "effects"> {
    const { actions, rows } = this;
    const { objects } = this.schemas;
    const numbers = new Map(this.schemas.actions.map((action, number) => [action, number]));
    const termsOf = (operator: number) =>
      termsOfRow(numbers.get(actions[operator]!)!, actions[operator]!.instances.relation.table, rows[operator]!);
    const nameOf = (operator: number) => {
      const [, ...args] = termsOf(operator);
      return atomText(
        actions[operator]!.action.name,
        args.map((object) => objects[object]!),
      );
    };
    const [costs, firstEffect] = [new Float64Array(this.costs), new Int32Array(this.firstEffect)];
    return {
      operators: { needs: this.needs.build(), costs, firstEffect, nameOf, termsOf },
      effects: {
        owners: new Int32Array(this.owners),
        conditions: this.when.build(),
        adds: this.adds.build(),
        deletes: this.deletes.build(),
      },
    };
  }

  private templateOf(schema: ActionSchema): Template {
    const { values, problem, objects } = this.schemas;
    const guards = guardsOf(schema.precondition);
    const parts = partsOf(schema.precondition).filter((part) => part.kind !== "basic" || part.negated);
    const plain = schema.effects.filter(isPlain);
    const objectOf = (term: string) => objects[values[schema.slotOf(term)]!]!;
    const cost = () => stepCost(problem, schema.action, objectOf);
    return {
      schema,
      // Every instance has matched the guards, so those that never change say nothing more.
      atoms: guards.filter(({ relation }) => relation.added || relation.deleted),
      rest: parts.length > 0 ? { kind: "all", parts } : undefined,
      adds: plain.flatMap(({ adds }) => adds),
      deletes: plain.flatMap(({ deletes }) => deletes),
      cost: schema.action.costs.every((term) => typeof term === "number") ? (cost() as number) : cost,
    };
  }

  /** Starts the operator for one instance of an action with its plain effects, unless it can never be applied. */
  private begin(template: Template, row: number): boolean {
    const { schema, rest } = template;
    const { values } = this.schemas;
    const { relation, slots } = schema.instances;
    const { cells } = relation.table;
    for (let at = 0; at < slots.length; at++) values[slots[at]!] = cells[row * slots.length + at]!;
    const cost = typeof template.cost === "number" ? template.cost : template.cost();
    if (typeof cost === "string" || (rest && !this.conditions.ground(rest, this.needs.items))) {
      this.needs.drop();
      return false;
    }
    addFacts(template.atoms, values, this.needs, true);
    this.when.close();
    this.owners.push(this.costs.length);
    addFacts(template.adds, values, this.adds, false);
    addFacts(template.deletes, values, this.deletes, false);
    this.costs.push(cost);
    this.actions.push(schema);
    this.rows.push(row);
    return true;
  }

  /** Adds an effect for each match of the join, for a while, and says whether it has ended. */
  private addEffects({ when, adds, deletes }: EffectSchema, join: Join): boolean {
    const { values } = this.schemas;
    for (let tries = 0; tries < 100; tries++) {
      const found = join.next();
      if (found !== "match") return found === "done";
      if (this.conditions.ground(when, this.when.items)) {
        this.when.close();
        this.owners.push(this.costs.length - 1);
        addFacts(adds, values, this.adds, false);
        addFacts(deletes, values, this.deletes, false);
      } else this.when.drop();
    }
    return false;
  }

  private isDue(): boolean {
    const facts = this.needs.items.length + this.when.items.length + this.adds.items.length + this.deletes.items.length;
    const numbers = facts + 3 * (this.costs.length + this.owners.length);
    this.budget.take((numbers - this.accounted) * BYTES_A_NUMBER);
    this.accounted = numbers;
    return this.budget.isDue();
  }
}

/** Ends a list with these facts. One that was never reached needs no deleting, and one that always holds is no need. */
function addFacts(patterns: Pattern[], values: Values, lists: ListsBuilder, areNeeds: boolean): void {
  const { items } = lists;
  for (let at = 0; at < patterns.length; at++) {
    const { relation, slots } = patterns[at]!;
    const row = relation.find(values, slots);
    if (row >= (areNeeds && !relation.deleted ? relation.initial : 0)) items.push(relation.firstFact + row);
  }
  lists.close();
}
