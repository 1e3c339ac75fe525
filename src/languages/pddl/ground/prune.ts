// Drops the operators, effects and facts that cannot help to reach the goal.
import type { Budget, Work } from "../budget.js";
import { includes, invert, type Lists, select, sequence, singletons } from "../lists.js";
import type { Task } from "../task.js";

/** How the goal can depend on a fact: on its being true, false, or either. */
const TRUE = 1;
const FALSE = 2;
const EITHER = 3;

export function* prune(task: Task, budget: Budget): Work<Task> {
  const { wanted, useful } = yield* relevance(task, budget);
  const { operators, effects, rules } = task;
  const renamed = new Int32Array(task.factCount);
  const original = new Int32Array(task.factCount);
  let factCount = 0;
  let basicCount = 0;
  for (let fact = 0; fact < task.factCount; fact++) {
    original[factCount] = fact;
    renamed[fact] = wanted[fact] ? factCount++ : -1;
    if (fact < task.basicCount) basicCount = factCount;
  }
  const kept = keep(task, useful, wanted);
  const keptRules = sequence(rules.heads.length).filter((rule) => wanted[rules.heads[rule]!]);
  const rename = (facts: Int32Array) => facts.map((fact) => renamed[fact]!).filter((fact) => fact >= 0);
  const needs = select(operators.needs, kept.operators, renamed);
  if (budget.isDue()) yield;
  return {
    factCount,
    basicCount,
    init: rename(task.init),
    goal: rename(task.goal),
    objectCount: task.objectCount,
    termsOf: (fact) => task.termsOf(original[fact]!),
    operators: {
      needs,
      costs: kept.costs,
      firstEffect: kept.firstEffect,
      nameOf: (operator) => operators.nameOf(kept.operators[operator]!),
      termsOf: (operator) => operators.termsOf(kept.operators[operator]!),
    },
    effects: {
      owners: kept.owners,
      conditions: select(effects.conditions, kept.effects, renamed),
      adds: select(effects.adds, kept.effects, renamed),
      deletes: select(effects.deletes, kept.effects, renamed),
    },
    rules: { bodies: select(rules.bodies, keptRules, renamed), heads: rename(rules.heads) },
    negations: task.negations
      .filter(({ fact }) => wanted[fact])
      .map(({ fact, of }) => ({ fact: renamed[fact]!, of: renamed[of]! })),
  };
}

/** Works back from the goal. An operator is useful if it can give a fact a value that is wanted. */
function* relevance({ factCount, goal, operators, effects, rules, negations }: Task, budget: Budget) {
  const wanted = new Uint8Array(factCount);
  const useful = new Uint8Array(operators.costs.length);
  const adders = invert(effects.adds, factCount);
  const { owners, conditions } = effects;
  const hasConditions = conditions.items.length > 0;
  // Only a negation or an effect's condition can make the goal depend on a fact's being false.
  const deleters = hasConditions || negations.length > 0 ? invert(effects.deletes, factCount) : undefined;
  const definers = invert(singletons(rules.heads), factCount);
  const negated = new Map(negations.map(({ fact, of }) => [fact, of]));
  const changed: number[] = [];

  function want(fact: number, how: number): void {
    if ((wanted[fact]! & how) === how) return;
    wanted[fact]! |= how;
    changed.push(fact);
  }

  function wantAll({ starts, items }: Lists, list: number, how: number): void {
    for (let at = starts[list]!, end = starts[list + 1]!; at < end; at++) {
      if ((wanted[items[at]!]! & how) !== how) want(items[at]!, how);
    }
  }

  function followEffects({ starts, items }: Lists, fact: number, gives: number): void {
    for (let at = starts[fact]!, end = starts[fact + 1]!; at < end; at++) {
      const operator = owners[items[at]!]!;
      // An effect on a fact that matters may have to be brought about, or avoided.
      if (hasConditions) wantAll(conditions, items[at]!, EITHER);
      if (useful[operator] || !(wanted[fact]! & gives)) continue;
      if (gives === TRUE && includes(operators.needs, operator, fact)) continue;
      useful[operator] = 1;
      wantAll(operators.needs, operator, TRUE);
    }
  }

  for (const fact of goal) want(fact, TRUE);
  for (let fact = changed.pop(); fact !== undefined; fact = changed.pop()) {
    const how = wanted[fact]!;
    followEffects(adders, fact, TRUE);
    if (deleters) followEffects(deleters, fact, FALSE);
    for (let at = definers.starts[fact]!; at < definers.starts[fact + 1]!; at++)
      wantAll(rules.bodies, definers.items[at]!, how);
    if (negated.has(fact)) want(negated.get(fact)!, how === EITHER ? EITHER : EITHER - how);
    if (budget.isDue()) yield;
  }
  return { wanted, useful };
}

/** The useful operators, each with its effects on wanted facts. */
function keep({ operators, effects }: Task, useful: Uint8Array, wanted: Uint8Array) {
  const all = { operators: sequence(useful.length), costs: operators.costs, firstEffect: operators.firstEffect };
  // The only effect of a useful operator is sure to matter.
  if (effects.owners.length === useful.length && !useful.includes(0))
    return { ...all, effects: all.operators, owners: all.operators };
  const kept = { operators: [] as number[], costs: [] as number[], firstEffect: [0] };
  const keptEffects: number[] = [];
  const owners: number[] = [];

  function touches({ starts, items }: Lists, effect: number): boolean {
    for (let at = starts[effect]!; at < starts[effect + 1]!; at++) if (wanted[items[at]!]) return true;
    return false;
  }

  function add(operator: number): void {
    const first = operators.firstEffect[operator]!;
    const end = operators.firstEffect[operator + 1]!;
    for (let effect = first; effect < end; effect++) {
      if (end - first > 1 && !touches(effects.adds, effect) && !touches(effects.deletes, effect)) continue;
      keptEffects.push(effect);
      owners.push(kept.operators.length);
    }
    kept.operators.push(operator);
    kept.costs.push(operators.costs[operator]!);
    kept.firstEffect.push(keptEffects.length);
  }

  for (let operator = 0; operator < useful.length; operator++) if (useful[operator]) add(operator);
  return {
    operators: new Int32Array(kept.operators),
    costs: new Float64Array(kept.costs),
    firstEffect: new Int32Array(kept.firstEffect),
    effects: new Int32Array(keptEffects),
    owners: new Int32Array(owners),
  };
}
