import { type Lists, ListsBuilder, type Task } from "../task.js";

/**
 * A task in which nothing becomes false. Each effect is a move with the same number, and each rule a free move.
 * Whatever can be reached in the task can be reached here, at no greater cost, so a dead end here is a proof.
 */
export type Relaxation = {
  /** The task's facts and two more: `always`, which every state has, and `goal`. */
  factCount: number;
  always: number;
  goal: number;
  needs: Lists;
  gives: Lists;
  /** Each move's operator. A free move has the number after the last operator. */
  owners: Int32Array;
};

export function relax(task: Task): Relaxation {
  const { operators, effects, rules } = task;
  const [always, goal, free] = [task.factCount, task.factCount + 1, operators.costs.length];
  const needs = new ListsBuilder();
  const gives = new ListsBuilder();
  const owners: number[] = [];
  const negationOf = new Int32Array(task.factCount).fill(-1);
  const neededBy = new Int32Array(task.factCount + 2).fill(-1);

  function need({ starts, items }: Lists, list: number): void {
    for (let at = starts[list]!; at < starts[list + 1]!; at++) {
      if (neededBy[items[at]!] !== owners.length) needs.items.push(items[at]!);
      neededBy[items[at]!] = owners.length;
    }
  }

  function give(fact: number): void {
    if (fact >= 0 && neededBy[fact] !== owners.length) gives.items.push(fact);
  }

  function close(owner: number): void {
    if (needs.items.length === needs.starts[owners.length]) needs.items.push(always);
    needs.close();
    gives.close();
    owners.push(owner);
  }

  function addOperator(operator: number): void {
    const { conditions, adds, deletes } = effects;
    for (let effect = operators.firstEffect[operator]!; effect < operators.firstEffect[operator + 1]!; effect++) {
      need(operators.needs, operator);
      need(conditions, effect);
      for (let at = adds.starts[effect]!; at < adds.starts[effect + 1]!; at++) give(adds.items[at]!);
      for (let at = deletes.starts[effect]!; at < deletes.starts[effect + 1]!; at++)
        give(negationOf[deletes.items[at]!]!);
      close(operator);
    }
  }

  for (const { fact, of } of task.negations) negationOf[of] = fact;
  for (let operator = 0; operator < free; operator++) addOperator(operator);
  // No effect says when a derived fact stops holding, so its negation is taken for granted.
  for (const { fact, of } of task.negations) if (of >= task.basicCount) give(fact);
  close(free);
  for (let rule = 0; rule < rules.heads.length; rule++) {
    need(rules.bodies, rule);
    give(rules.heads[rule]!);
    close(free);
  }
  need({ starts: Int32Array.of(0, task.goal.length), items: task.goal }, 0);
  give(goal);
  close(free);
  return {
    factCount: goal + 1,
    always,
    goal,
    needs: needs.build(),
    gives: gives.build(),
    owners: new Int32Array(owners),
  };
}
