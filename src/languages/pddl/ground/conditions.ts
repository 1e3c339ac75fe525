// Turns conditions into lists of facts. What is no conjunction of basic facts becomes a derived fact with rules.
import { type Budget, Exhausted, type Work } from "../budget.js";
import { ListsBuilder } from "../lists.js";
import type { Rule } from "../model.js";
import type { Task } from "../task.js";
import { BATCH, type Join } from "./join.js";
import type { Values } from "./relation.js";
import type { Condition, Schemas } from "./schemas.js";

/** Values of quantified variables that are tried for one action, rule or goal, during which nothing can yield. */
const MAX_TRIES = 1_000_000;

type Definition = { rules: Rule[]; stratum: number; recursive: boolean };

export class Conditions {
  factCount = 0;
  readonly basicCount: number;
  private readonly bodies = new ListsBuilder();
  private readonly heads: number[] = [];
  private readonly negations = new Map<number, { fact: number; of: number; stratum: number }>();
  /** Derived facts by what they stand for, so that each is made once. */
  private readonly known = new Map<string, number>();
  private readonly definitions = new Map<string, Definition>();
  private readonly unexplained: { fact: number; name: string; negated: boolean; objects: number[] }[] = [];
  private readonly schemas: Schemas;
  private readonly values: Values;
  private readonly budget: Budget;
  private tries = 0;

  /** Numbers the basic facts, which must all have been reached. */
  constructor(schemas: Schemas, budget: Budget) {
    this.schemas = schemas;
    this.values = schemas.values;
    this.budget = budget;
    for (const relation of schemas.relations.values()) {
      relation.firstFact = this.factCount;
      if (relation.added || relation.deleted) this.factCount += relation.table.size;
    }
    this.basicCount = this.factCount;
    for (const [stratum, { rules, recursive }] of schemas.problem.domain.strata.entries()) {
      for (const rule of rules) {
        if (!this.definitions.has(rule.name)) this.definitions.set(rule.name, { rules: [], stratum, recursive });
        this.definitions.get(rule.name)!.rules.push(rule);
      }
    }
  }

  /** Pushes the facts that a condition needs, for the present values. Gives false if it can never hold. */
  ground(condition: Condition, facts: number[]): boolean {
    this.tries = 0;
    return this.collect(condition, facts);
  }

  /** Writes the rules of every derived predicate that was met, and of those that they lead to. */
  *finish(): Work<Pick<Task, "rules" | "negations">> {
    const compiled = new Map<string, ReturnType<Schemas["rule"]>[]>();
    for (const { fact, name, negated, objects } of this.unexplained) {
      const key = `${negated} ${name}`;
      if (!compiled.has(key))
        compiled.set(
          key,
          this.definitions.get(name)!.rules.map((rule) => this.schemas.rule(rule, negated)),
        );
      const bodies = compiled.get(key)!.flatMap(({ unknowns, body }) => {
        if (!unknowns.every(({ allows }, at) => allows[objects[at]!])) return [];
        for (const [at, { slot }] of unknowns.entries()) this.values[slot] = objects[at]!;
        return body;
      });
      const facts: number[] = [];
      if (this.ground({ kind: negated ? "all" : "any", parts: bodies }, facts)) this.addRule(fact, facts);
      if (this.budget.isDue()) yield;
    }
    return {
      rules: { bodies: this.bodies.build(), heads: new Int32Array(this.heads) },
      negations: [...this.negations.values()].sort((a, b) => a.stratum - b.stratum),
    };
  }

  private collect(condition: Condition, facts: number[]): boolean {
    switch (condition.kind) {
      case "basic": {
        const { relation, negated } = condition;
        const row = relation.find(this.values, condition.slots);
        if (row < 0) return negated;
        if (row < relation.initial && !relation.deleted) return !negated;
        facts.push(negated ? this.negation(relation.firstFact + row, -1) : relation.firstFact + row);
        return true;
      }
      case "all":
        for (let at = 0; at < condition.parts.length; at++)
          if (!this.collect(condition.parts[at]!, facts)) return false;
        return true;
      case "equal":
        return (this.values[condition.slots[0]!] === this.values[condition.slots[1]!]) !== condition.negated;
      case "derived":
        facts.push(
          this.derived(
            condition.name,
            condition.slots.map((slot) => this.values[slot]!),
            condition.negated,
          ),
        );
        return true;
      case "every":
        condition.join.start();
        while (this.advance(condition.join)) if (!this.collect(condition.body, facts)) return false;
        return true;
      default:
        return this.collectChoice(condition, facts);
    }
  }

  private collectChoice(condition: Condition, facts: number[]): boolean {
    const ways: number[][] = [];
    const isCertain = (part: Condition) => {
      const way: number[] = [];
      if (!this.collect(part, way)) return false;
      ways.push(way);
      return way.length === 0;
    };
    if (condition.kind === "any" && condition.parts.some(isCertain)) return true;
    if (condition.kind === "some") {
      condition.join.start();
      while (this.advance(condition.join)) if (isCertain(condition.body)) return true;
    }
    if (ways.length === 1) for (const fact of ways[0]!) facts.push(fact);
    if (ways.length <= 1) return ways.length === 1;
    facts.push(
      this.once(ways.join("|"), (fact) => {
        for (const way of ways) this.addRule(fact, way);
      }),
    );
    return true;
  }

  private advance(join: Join): boolean {
    for (;;) {
      const found = join.next();
      this.tries += found === "busy" ? BATCH : 1;
      if (this.tries > MAX_TRIES) throw new Exhausted("One condition has more than a million cases.");
      if (found !== "busy") return found === "match";
    }
  }

  /** A negation gets rules of its own where it can, since they guide the search. Through a cycle it cannot. */
  private derived(name: string, objects: number[], negated: boolean): number {
    const { recursive, stratum } = this.definitions.get(name)!;
    if (negated && recursive) return this.negation(this.derived(name, objects, false), stratum);
    return this.once(`${negated} ${name} ${objects}`, (fact) =>
      this.unexplained.push({ fact, name, negated, objects }),
    );
  }

  private negation(of: number, stratum: number): number {
    if (!this.negations.has(of)) this.negations.set(of, { fact: this.factCount++, of, stratum });
    return this.negations.get(of)!.fact;
  }

  private once(key: string, define: (fact: number) => void): number {
    if (!this.known.has(key)) {
      this.budget.take(200 + key.length);
      this.known.set(key, this.factCount);
      define(this.factCount++);
    }
    return this.known.get(key)!;
  }

  private addRule(head: number, body: number[]): void {
    this.budget.take(32 * (body.length + 2));
    for (const fact of body) this.bodies.items.push(fact);
    this.bodies.close();
    this.heads.push(head);
  }
}
