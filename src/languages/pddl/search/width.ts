// Best-first width search (Lipovetzky and Geffner, 2017). States are grouped by the goals that they lack and by how much
// of the last relaxed plan is still to do. Those with a fact that is new to their group come first, and then those with a
// new pair. It needs a relaxed plan only where a goal was gained, so a state is cheap. It drops all other states, and so
// it can miss a plan.
import type { Budget } from "../budget.js";
import { Agendas, countMissing } from "./agenda.js";
import type { FF } from "./ff.js";
import { Heap } from "./heap.js";
import { Novelty } from "./novelty.js";
import type { Space, State } from "./space.js";
import type { Symmetry } from "./symmetry.js";
import { Tree } from "./tree.js";

/** Added to the count of missing goals, it puts a state behind every state that has a new fact. */
const ONLY_A_PAIR = 2 ** 24;

export class WidthSearch {
  /** Roughly how many numbers it has touched. */
  effort = 0;
  plan: number[] | undefined;
  private readonly space: Space;
  private readonly heuristic: FF;
  private readonly symmetry: Symmetry | undefined;
  private readonly budget: Budget;
  private readonly tree: Tree;
  private readonly novelty: Novelty;
  private readonly agendas: Agendas;
  private readonly queue: Heap;
  /** For each queued step, side by side: the node that it starts from, its operator, and the goals that this node lacks. */
  private steps: Int32Array = new Int32Array(1024);
  private used = 0;
  private readonly state: State;
  private readonly other: State;
  private readonly hasDerivedGoal: boolean;

  constructor(space: Space, heuristic: FF, budget: Budget, symmetry?: Symmetry) {
    this.space = space;
    this.heuristic = heuristic;
    this.symmetry = symmetry;
    this.budget = budget;
    this.tree = new Tree(space, budget);
    this.novelty = new Novelty(space.width, budget);
    this.agendas = new Agendas(space.blank(), budget);
    this.queue = new Heap(budget);
    this.state = space.initial();
    this.other = space.blank();
    this.hasDerivedGoal = space.task.goal.some((fact) => fact >= space.task.basicCount);
    this.tree.states.add(this.state);
    this.expand(0, 0, space.task.goal.length + 1);
  }

  /** Takes one queued step. Gives false when none is left. */
  advance(): boolean {
    if (this.queue.size === 0) return false;
    const { steps, tree } = this;
    const step = this.queue.pop();
    this.effort += 50 + 4 * this.space.width;
    if (tree.grow(steps[step]!, steps[step + 1]!, this.state))
      this.expand(tree.states.size - 1, steps[step]!, steps[step + 2]!);
    return true;
  }

  private expand(node: number, parent: number, lackedBefore: number): void {
    const { space, state, agendas, heuristic, symmetry } = this;
    this.effort += space.open(state);
    const lacking = countMissing(state, space.goal, space.goal);
    if (lacking === 0) {
      this.plan = this.tree.pathTo(node);
      return;
    }
    if (symmetry) this.effort += 20 * space.factCount;
    if (symmetry && !symmetry.addState()) return;
    if (lacking < lackedBefore) {
      const estimate = heuristic.estimate(space.facts, space.factCount);
      this.effort += heuristic.effort;
      if (estimate < 0) return;
      agendas.current.fill(0);
      heuristic.markSubgoals(agendas.current, space.task.basicCount);
    } else agendas.inherit(parent, state);
    agendas.store(node);
    this.budget.expanded++;
    let count = space.listApplicable(state);
    this.effort += 10 * count + 2 * space.tested;
    if (symmetry) count = symmetry.thinSteps(count);
    for (let at = 0; at < count; at++) this.consider(node, space.applicable[at]!, lacking);
  }

  /** Queues a step if it leads to a novel state. */
  private consider(node: number, operator: number, lackedBefore: number): void {
    const { space, state, other: next, used } = this;
    const agenda = this.agendas.current;
    space.apply(state, operator, next);
    this.effort += 40 + 6 * space.width + (this.hasDerivedGoal ? space.open(next) : 0);
    const lacking = countMissing(next, space.goal, space.goal);
    const toDo = lacking < lackedBefore ? 0 : 1 + countMissing(next, agenda, agenda);
    const group = (lacking << 16) ^ toDo;
    const hasNewPair = this.novelty.addPairs(group, next, state);
    const hasNewFact = this.novelty.addFacts(group, next) || lacking === 0;
    if (!hasNewFact && !hasNewPair) return;
    if (used + 3 > this.steps.length) this.steps = this.budget.grown(this.steps, used + 3);
    this.steps[used] = node;
    this.steps[used + 1] = operator;
    this.steps[used + 2] = lackedBefore;
    this.used = used + 3;
    // Among equals, the least still to do comes first, and then the oldest.
    this.queue.push(used, hasNewFact ? lacking : ONLY_A_PAIR + lacking, toDo + used / 2 ** 31);
  }
}
