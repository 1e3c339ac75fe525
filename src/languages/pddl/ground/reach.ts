// Finds every fact and action that could ever come about if nothing were deleted.
import { type Budget, Exhausted, type Work } from "../budget.js";
import { Join, type Pattern, type Unknown } from "./join.js";
import type { Relation, Values } from "./relation.js";
import { type Condition, guardsOf, isPlain, partsOf, type Schemas } from "./schemas.js";

const MAX_MATCHES = 2_000_000;

/** Wherever `body` matches and `tests` may hold, the facts of `heads` may come about. */
type Clause = {
  name: string;
  unknowns: Unknown[];
  body: Pattern[];
  tests: Condition[];
  heads: Pattern[];
  /** A head that no clause reads. No match comes twice, so its rows need not be looked up. */
  list: Pattern | undefined;
  /** For each pattern of the body, how many of its rows have been joined, and the join that starts from it. */
  seen: Map<Pattern, number>;
  joins: Map<Pattern, Join>;
};

/** Fills the relations of `schemas`, and the instances of its actions. */
export function* reach(schemas: Schemas, budget: Budget): Work<void> {
  const { values } = schemas;
  const clauses = clausesOf(schemas);
  const readers = new Map<Relation, Set<Clause>>();
  for (const clause of clauses) {
    for (const { relation } of clause.body) readers.set(relation, (readers.get(relation) ?? new Set()).add(clause));
  }
  let matches = 0;

  /** Runs a join for a while, and says whether it has ended. */
  function fire({ name, tests, heads, list }: Clause, join: Join): boolean {
    for (let tries = 0; tries < 500; tries++) {
      const found = join.next();
      if (found !== "match") return found === "done";
      if (tests.length > 0 && !allMayHold(tests, values)) continue;
      if (++matches > MAX_MATCHES) {
        throw new Exhausted(`The problem has more than 2 million ground actions and effects, reached at "${name}".`);
      }
      list?.relation.append(values, list.slots);
      for (let at = 0; at < heads.length; at++) heads[at]!.relation.add(values, heads[at]!.slots);
    }
    return false;
  }

  const waiting = new Set(clauses);
  for (const clause of waiting) {
    waiting.delete(clause);
    const sizes = clause.heads.map(({ relation }) => relation.table.size);
    for (const pattern of clause.body.length === 0 ? [undefined] : clause.body) {
      const join = pattern ? joinOfNewRows(clause, pattern, values) : new Join(values, clause.unknowns, []);
      join?.start();
      for (let ended = false; join && !ended; ) {
        ended = fire(clause, join);
        if (budget.isDue()) yield;
      }
    }
    clause.heads.forEach(({ relation }, at) => {
      if (relation.table.size > sizes[at]!) for (const reader of readers.get(relation) ?? []) waiting.add(reader);
    });
  }
}

/** Joins the new rows of one pattern with the rows seen of the others, so that each match is found just once. */
function joinOfNewRows({ unknowns, body, seen, joins }: Clause, pattern: Pattern, values: Values): Join | undefined {
  const from = seen.get(pattern) ?? 0;
  const { size } = pattern.relation.table;
  if (from === size) return undefined;
  seen.set(pattern, size);
  if (seen.size < body.length) return undefined;
  if (!joins.has(pattern)) joins.set(pattern, new Join(values, unknowns, body, pattern));
  const join = joins.get(pattern)!;
  for (const step of join.steps) step.to = seen.get(step.pattern) ?? step.to;
  join.steps[0]!.from = from;
  return join;
}

function clausesOf({ actions }: Schemas): Clause[] {
  const clauses: Clause[] = [];
  for (const { action, unknowns, precondition, effects, instances } of actions) {
    const add = (unknowns: Unknown[], condition: Condition, given: Pattern[], heads: Pattern[], list?: Pattern) => {
      const guards = guardsOf(condition);
      const tests = partsOf(condition).filter(
        (part) => part.kind !== "basic" || (part.negated && !part.relation.deleted),
      );
      // Patterns that never grow come first, so no join has to start from them.
      const body = [...guards.sort((a, b) => Number(a.relation.added) - Number(b.relation.added)), ...given];
      clauses.push({ name: action.name, unknowns, body, tests, heads, list, seen: new Map(), joins: new Map() });
    };
    const plain = effects.filter(isPlain).flatMap(({ adds }) => adds);
    const conditional = effects.filter((effect) => !isPlain(effect) && effect.adds.length > 0);
    if (conditional.length === 0) add(unknowns, precondition, [], plain, instances);
    else add(unknowns, precondition, [], [instances, ...plain]);
    for (const effect of conditional) add([...unknowns, ...effect.unknowns], effect.when, [instances], effect.adds);
  }
  return clauses;
}

function allMayHold(conditions: Condition[], values: Values): boolean {
  for (let at = 0; at < conditions.length; at++) if (!mayHold(conditions[at]!, values)) return false;
  return true;
}

/** False only if what never changes rules the condition out. */
function mayHold(condition: Condition, values: Values): boolean {
  switch (condition.kind) {
    case "equal":
      return (values[condition.slots[0]!] === values[condition.slots[1]!]) !== condition.negated;
    case "basic": {
      const { relation, slots, negated } = condition;
      if (negated ? relation.deleted : relation.added) return true;
      const row = relation.find(values, slots);
      return (row >= 0 && row < relation.initial) !== negated;
    }
    case "all":
      return allMayHold(condition.parts, values);
    case "any":
      return condition.parts.some((part) => mayHold(part, values));
    default:
      return true;
  }
}
