// Best-first width search (Lipovetzky and Geffner, 2017). States are grouped by the goals that they lack and by how much
// of the last relaxed plan is still to do. It keeps only those with a fact, or a pair of facts, that is new to their
// group, and so it can miss a plan. It needs a relaxed plan only where a goal was gained, so a state is cheap.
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
/** A queued step is these numbers, side by side. */
const NODE = 0;
const OPERATOR = 1;
/** Of its node: the goals that it lacks, its depth, and its last estimate less the size of that estimate's agenda. */
const LACKING = 2;
const DEPTH = 3;
const OFFSET = 4;
const STEP_SIZE = 5;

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
  private steps: Int32Array = new Int32Array(1024);
  private used = 0;
  /** The step that was last taken. While a node is expanded, it is the pattern for that node's steps. */
  private readonly step = new Int32Array(STEP_SIZE);
  private readonly state: State;
  private readonly next: State;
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
    this.next = space.blank();
    this.hasDerivedGoal = space.task.goal.some((fact) => fact >= space.task.basicCount);
    this.tree.states.add(this.state);
    this.step[LACKING] = space.task.goal.length + 1;
    this.expand();
  }

  /** Takes one queued step. Gives false when none is left. */
  advance(): boolean {
    if (this.queue.size === 0) return false;
    const { steps, step } = this;
    for (let at = 0, first = this.queue.pop(); at < STEP_SIZE; at++) step[at] = steps[first + at]!;
    this.effort += 50 + 4 * this.space.width;
    if (this.tree.grow(step[NODE]!, step[OPERATOR]!, this.state)) this.expand();
    return true;
  }

  private expand(): void {
    const { space, state, step, symmetry } = this;
    const node = this.tree.states.size - 1;
    this.effort += space.open(state);
    const lacking = countMissing(state, space.goal, space.goal);
    if (lacking === 0) {
      this.plan = this.tree.pathTo(node);
      return;
    }
    if (symmetry) this.effort += 10 * space.factCount;
    if (symmetry && !symmetry.addState()) return;
    if (lacking >= step[LACKING]!) this.agendas.inherit(step[NODE]!, state);
    else if (!this.renewAgenda()) return;
    this.agendas.store(node);
    step[NODE] = node;
    step[LACKING] = lacking;
    step[DEPTH]!++;
    this.budget.expanded++;
    let count = space.listApplicable(state);
    this.effort += 10 * count + space.tested;
    if (symmetry) count = symmetry.thinSteps(count);
    for (let at = 0; at < count; at++) this.consider(space.applicable[at]!);
  }

  /** Makes the facts of a new relaxed plan the agenda. Gives false for a dead end. */
  private renewAgenda(): boolean {
    const { space, heuristic } = this;
    const agenda = this.agendas.current;
    const estimate = heuristic.estimate(space.facts, space.factCount);
    this.effort += heuristic.effort;
    if (estimate < 0) return false;
    agenda.fill(0);
    heuristic.markSubgoals(agenda, space.task.basicCount);
    this.step[OFFSET] = estimate - countMissing(this.state, agenda, agenda);
    return true;
  }

  /** Queues a step if it leads to a novel state. */
  private consider(operator: number): void {
    const { space, state, next, step, used } = this;
    const agenda = this.agendas.current;
    space.apply(state, operator, next);
    this.effort += 40 + 6 * space.width + (this.hasDerivedGoal ? space.open(next) : 0);
    const lacking = countMissing(next, space.goal, space.goal);
    const gainsGoal = lacking < step[LACKING]!;
    const toDo = gainsGoal ? -1 : countMissing(next, agenda, agenda);
    const group = (lacking << 16) ^ (toDo + 1);
    const hasNewPair = this.novelty.addPairs(group, next, state);
    const hasNewFact = this.novelty.addFacts(group, next) || lacking === 0;
    if (!hasNewFact && !hasNewPair) return;
    if (used + STEP_SIZE > this.steps.length) this.steps = this.budget.grown(this.steps, used + STEP_SIZE);
    step[OPERATOR] = operator;
    for (let at = 0; at < STEP_SIZE; at++) this.steps[used + at] = step[at]!;
    this.used = used + STEP_SIZE;
    // Among equals a gained goal comes first. Then go the steps that seem to remain, the depth, and the age.
    const remaining = gainsGoal ? -space.task.factCount : step[OFFSET]! + toDo;
    const tie = remaining + (step[DEPTH]! + used / 2 ** 28) / 2 ** 14;
    this.queue.push(used, hasNewFact ? lacking : lacking + ONLY_A_PAIR, tie);
  }
}
