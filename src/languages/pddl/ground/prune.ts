// Drops the operators, effects and facts that cannot help to reach the goal.
import type { Budget, Work } from "../budget.js";
import { includes, invert, type Lists, type Task } from "../task.js";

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
  const keptRules = [...rules.heads.keys()].filter((rule) => wanted[rules.heads[rule]!]);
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
      costs: new Float64Array(kept.costs),
      firstEffect: new Int32Array(kept.firstEffect),
      nameOf: (operator) => operators.nameOf(kept.operators[operator]!),
      termsOf: (operator) => operators.termsOf(kept.operators[operator]!),
    },
    effects: {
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
  const deleters = invert(effects.deletes, factCount);
  const definers = invert(
    { starts: Int32Array.from({ length: rules.heads.length + 1 }, (_, at) => at), items: rules.heads },
    factCount,
  );
  const negated = new Map(negations.map(({ fact, of }) => [fact, of]));
  const owners = new Int32Array(effects.adds.starts.length);
  for (let operator = 0; operator < useful.length; operator++) owners[operators.firstEffect[operator]!] = operator;
  for (let effect = 1; effect < owners.length; effect++) owners[effect] ||= owners[effect - 1]!;
  const changed: number[] = [];

  function want(fact: number, how: number): void {
    if ((wanted[fact]! & how) === how) return;
    wanted[fact]! |= how;
    changed.push(fact);
  }

  function wantAll({ starts, items }: Lists, list: number, how: number): void {
    for (let at = starts[list]!; at < starts[list + 1]!; at++) want(items[at]!, how);
  }

  function followEffects({ starts, items }: Lists, fact: number, gives: number): void {
    for (let at = starts[fact]!; at < starts[fact + 1]!; at++) {
      const operator = owners[items[at]!]!;
      // An effect on a fact that matters may have to be brought about, or avoided.
      wantAll(effects.conditions, items[at]!, EITHER);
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
    followEffects(deleters, fact, FALSE);
    for (let at = definers.starts[fact]!; at < definers.starts[fact + 1]!; at++)
      wantAll(rules.bodies, definers.items[at]!, how);
    if (negated.has(fact)) want(negated.get(fact)!, how === EITHER ? EITHER : EITHER - how);
    if (budget.isDue()) yield;
  }
  return { wanted, useful };
}

/** The useful operators, each with its effects on wanted facts. */
function keep({ operators, effects }: Task, useful: Uint8Array, wanted: Uint8Array) {
  const kept = { operators: [] as number[], costs: [] as number[], effects: [] as number[], firstEffect: [0] };
  const touches = ({ starts, items }: Lists, effect: number) => {
    for (let at = starts[effect]!; at < starts[effect + 1]!; at++) if (wanted[items[at]!]) return true;
    return false;
  };
  for (let operator = 0; operator < useful.length; operator++) {
    if (!useful[operator]) continue;
    for (let effect = operators.firstEffect[operator]!; effect < operators.firstEffect[operator + 1]!; effect++) {
      if (touches(effects.adds, effect) || touches(effects.deletes, effect)) kept.effects.push(effect);
    }
    kept.operators.push(operator);
    kept.costs.push(operators.costs[operator]!);
    kept.firstEffect.push(kept.effects.length);
  }
  return kept;
}

/** Some of the lists, with their facts renamed, each once, and without those that were dropped. */
function select({ starts, items }: Lists, lists: number[], renamed: Int32Array): Lists {
  const chosen = { starts: new Int32Array(lists.length + 1), items: new Int32Array(items.length) };
  const lastIn = new Int32Array(renamed.length).fill(-1);
  let size = 0;
  for (let list = 0; list < lists.length; list++) {
    for (let at = starts[lists[list]!]!, end = starts[lists[list]! + 1]!; at < end; at++) {
      const fact = renamed[items[at]!]!;
      if (fact < 0 || lastIn[fact] === list) continue;
      lastIn[fact] = list;
      chosen.items[size++] = fact;
    }
    chosen.starts[list + 1] = size;
  }
  return { starts: chosen.starts, items: chosen.items.subarray(0, size) };
}
