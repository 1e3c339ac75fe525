import { concat, type Lists, ListsBuilder, lengthsOf, merge, select, sequence, single, singletons } from "../lists.js";
import type { Task } from "../task.js";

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
  const { operators, effects, rules, negations } = task;
  const [always, goal, free] = [task.factCount, task.factCount + 1, operators.costs.length];
  // No effect says when a derived fact stops holding, so its negation is taken for granted.
  const granted = negations.filter(({ of }) => of >= task.basicCount).map(({ fact }) => fact);
  const needs = [needsOfEffects(task), single([]), rules.bodies, single(task.goal)];
  const gives = [givenByEffects(task), single(granted), singletons(rules.heads), single([goal])];
  const owners = new Int32Array(effects.owners.length + rules.heads.length + 2).fill(free);
  owners.set(effects.owners);
  return {
    factCount: goal + 1,
    always,
    goal,
    needs: concat(needs.map((lists) => withoutEmpty(lists, always))),
    gives: concat(gives),
    owners,
  };
}

function needsOfEffects({ operators, effects, factCount }: Task): Lists {
  const { owners, conditions } = effects;
  const names = sequence(factCount);
  const isOneEach = owners.length === operators.costs.length;
  return merge(isOneEach ? operators.needs : select(operators.needs, owners, names), conditions, factCount);
}

/** To delete a fact gives its negation. */
function givenByEffects({ effects, negations, factCount }: Task): Lists {
  if (negations.length === 0) return effects.adds;
  const negationOf = new Int32Array(factCount).fill(-1);
  for (const { fact, of } of negations) negationOf[of] = fact;
  return merge(effects.adds, select(effects.deletes, sequence(effects.owners.length), negationOf), factCount);
}

/** A move that needs nothing needs `always`. */
function withoutEmpty(lists: Lists, always: number): Lists {
  const lengths = lengthsOf(lists);
  if (!lengths.includes(0)) return lists;
  const fillers = new ListsBuilder();
  for (let list = 0; list < lengths.length; list++) {
    if (lengths[list] === 0) fillers.items.push(always);
    fillers.close();
  }
  return merge(lists, fillers.build(), always + 1);
}
