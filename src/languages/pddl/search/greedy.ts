// Lazy greedy best-first search. A step waits in the queues under its parent's estimate, and the state that it
// leads to is only made and judged when its turn comes.
import type { Budget } from "../budget.js";
import { Agendas, countMissing } from "./agenda.js";
import type { FF } from "./ff.js";
import { Frontier } from "./frontier.js";
import { Lookahead } from "./lookahead.js";
import { Novelty } from "./novelty.js";
import type { Space, State } from "./space.js";
import type { Symmetry } from "./symmetry.js";
import { Tree } from "./tree.js";

/** A leap makes a plan somewhat longer, so it is only tried while the estimate times the task's size is above this. */
const WORTH_A_LEAP = 10_000;
/** Added to a key, it puts a state behind every novel one. */
const STALE = 2 ** 28;

/** The queues, in the order of `keys`. The last two need landmarks. */
const PREFERRED_ONLY = [true, false, true, true, true];

/** Without `symmetry` it ends only once every state that is no dead end has been seen. */
export class GreedySearch {
  /** Roughly how many numbers it has touched. */
  effort = 0;
  plan: number[] | undefined;
  private readonly space: Space;
  private readonly heuristic: FF;
  private readonly symmetry: Symmetry | undefined;
  private readonly budget: Budget;
  private readonly tree: Tree;
  private readonly frontier: Frontier;
  private readonly keys = new Float64Array(PREFERRED_ONLY.length);
  private readonly novelty: Novelty;
  private readonly landmarks: Agendas | undefined;
  private readonly state: State;
  /** A leap follows a relaxed plan that only counts steps, which is no guide where their costs differ. */
  private readonly costsAlike: boolean;
  private lookahead: Lookahead | undefined;
  private first = 0;
  private best = 0x3fffffff;
  /** The parent of `state` while that is still to be judged, and otherwise -1. The start is its own parent. */
  private parent = 0;

  constructor(space: Space, heuristic: FF, budget: Budget, symmetry?: Symmetry, landmarks?: State) {
    this.space = space;
    this.heuristic = heuristic;
    this.symmetry = symmetry;
    this.budget = budget;
    this.tree = new Tree(space, budget);
    this.frontier = new Frontier(landmarks ? PREFERRED_ONLY : PREFERRED_ONLY.slice(0, -2), budget);
    this.novelty = new Novelty(space.width, budget);
    this.landmarks = landmarks && new Agendas(landmarks, budget);
    this.landmarks?.store(0);
    this.state = space.initial();
    this.costsAlike = space.task.operators.costs.every((cost, _, costs) => cost === costs[0]);
    this.tree.states.add(this.state);
  }

  /** The share of the first estimate that the best state so far has taken off. */
  get headway(): number {
    return 1 - this.best / this.first;
  }

  /** Judges one state, or takes one waiting step. Gives false when none is left. */
  advance(): boolean {
    const { space, tree, state, frontier } = this;
    if (this.parent < 0) {
      if (!frontier.pop()) return false;
      this.effort += 50 + 4 * space.width;
      if (tree.grow(frontier.parent, frontier.operator, state)) this.parent = frontier.parent;
      return true;
    }
    const node = tree.states.size - 1;
    this.effort += space.open(state);
    if (space.isGoal(state)) this.plan = tree.pathTo(node);
    else this.parent = this.expand(node) && this.leap(node) ? node : -1;
    return true;
  }

  /** Queues the steps from a state, and says whether to leap from it. */
  private expand(node: number): boolean {
    const { space, heuristic, symmetry } = this;
    if (symmetry) this.effort += 10 * space.factCount;
    if (symmetry && !symmetry.addState()) return false;
    const estimate = heuristic.estimate(space.facts, space.factCount);
    this.effort += heuristic.effort;
    if (estimate < 0) return false;
    const isBest = estimate < this.best;
    if (isBest) {
      if (node === 0) this.first = estimate;
      this.best = estimate;
      this.budget.estimate = Math.min(estimate, this.budget.estimate ?? estimate);
      this.frontier.boost();
    }
    this.budget.expanded++;
    this.rank(node, estimate);
    this.queueSteps(node);
    return isBest && this.costsAlike && estimate * heuristic.relaxed.owners.length > WORTH_A_LEAP;
  }

  /** Fills `keys`: by the estimate, with novel states first, and the same by the landmarks and goals that are missing. */
  private rank(node: number, estimate: number): void {
    const { keys, state, novelty, landmarks } = this;
    keys[0] = estimate;
    keys[1] = novelty.addFacts(estimate, state) ? estimate : STALE + estimate;
    keys[2] = keys[1];
    if (!landmarks) return;
    landmarks.inherit(this.parent, state);
    landmarks.store(node);
    const missing = countMissing(state, landmarks.current, this.space.goal);
    // The estimate, as a fraction, breaks ties.
    keys[3] = missing + estimate / (estimate + 64);
    keys[4] = novelty.addFacts(~missing, state) ? keys[3] : STALE + keys[3];
  }

  private queueSteps(node: number): void {
    const { space, heuristic, symmetry } = this;
    const { applicable } = space;
    let count = space.listApplicable(this.state);
    this.effort += 10 * count + space.tested;
    // Preferred steps move to the front, so they also stand for the steps that are symmetric to them.
    let preferred = 0;
    for (let at = 0; at < count; at++) {
      const operator = applicable[at]!;
      if (heuristic.preferred[operator] !== heuristic.round) continue;
      applicable[at] = applicable[preferred]!;
      applicable[preferred++] = operator;
    }
    if (symmetry) {
      count = symmetry.thinSteps(count);
      for (preferred = 0; preferred < count && heuristic.preferred[applicable[preferred]!] === heuristic.round; )
        preferred++;
    }
    this.frontier.push(node, applicable, count, preferred, this.keys);
  }

  /** Follows the relaxed plan from a state, and says whether that led to a new one. */
  private leap(from: number): boolean {
    const { tree, state } = this;
    const node = tree.states.size;
    this.lookahead ??= new Lookahead(this.space, this.heuristic);
    const operators = this.lookahead.leap(state);
    this.effort += 10 * this.lookahead.tests;
    if (tree.states.add(state) < node) return false;
    tree.linkFar(node, from, operators);
    return true;
  }
}
