// A ground task, in flat arrays of integers.
import type { Lists } from "./lists.js";

/**
 * Every condition is a list of facts that must all be true. A negation or a disjunction is a derived fact, which
 * `negations` or the rules work out from the basic facts, the only ones that a state stores.
 */
export type Task = {
  factCount: number;
  /** The basic facts come first. */
  basicCount: number;
  init: Int32Array;
  goal: Int32Array;
  objectCount: number;
  /** A basic fact as numbers: its predicate, and then its objects. */
  termsOf(fact: number): number[];
  operators: {
    needs: Lists;
    costs: Float64Array;
    /** Operator `n` has the effects from `firstEffect[n]` up to `firstEffect[n + 1]`. */
    firstEffect: Int32Array;
    /** As a plan writes it: `(stack a b)`. */
    nameOf(operator: number): string;
    /** Its action's number, and then its objects. */
    termsOf(operator: number): number[];
  };
  /** `owners` has each effect's operator. */
  effects: { owners: Int32Array; conditions: Lists; adds: Lists; deletes: Lists };
  rules: { bodies: Lists; heads: Int32Array };
  /** `fact` is true when `of` is not. They stand in an order in which each `of` is settled by those before it. */
  negations: { fact: number; of: number }[];
};
