import type { Budget } from "../budget.js";
import { Table } from "../table.js";
import type { Space, State } from "./space.js";

/** The states that a search has met, each with the step that led to it. The first is the start. */
export class Tree {
  readonly states: Table;
  /** For each state, side by side: its parent, and the operator or, below 0, one of `leaps`. */
  private links: Int32Array = new Int32Array(1024);
  private readonly leaps: number[][] = [];
  private readonly spare: State;
  private readonly space: Space;
  private readonly budget: Budget;

  constructor(space: Space, budget: Budget) {
    this.states = new Table(space.width, budget);
    this.spare = space.blank();
    this.space = space;
    this.budget = budget;
  }

  /** Takes a step from a node into `state`, and says whether that is a new state and no known dead end, which is then the last node. */
  grow(parent: number, operator: number, state: State): boolean {
    const { space, states, spare } = this;
    const node = states.size;
    if (space.readsDerived) this.open(parent, spare);
    else states.read(parent, spare);
    space.apply(spare, operator, state);
    if (space.viable && !space.viable.allows(state, spare)) return false;
    if (states.add(state) < node) return false;
    this.link(node, parent, operator);
    return true;
  }

  link(node: number, parent: number, operator: number): void {
    if (2 * node + 2 > this.links.length) this.links = this.budget.grown(this.links, 2 * node + 2);
    this.links[2 * node] = parent;
    this.links[2 * node + 1] = operator;
  }

  /** Links a node that several steps led to. The states between are not kept. */
  linkFar(node: number, parent: number, operators: number[]): void {
    this.budget.take(8 * operators.length + 64);
    this.link(node, parent, -this.leaps.push(operators));
  }

  /** Opens a node's state in `into`. */
  open(node: number, into: State): void {
    this.states.read(node, into);
    this.space.open(into);
  }

  pathTo(node: number): number[] {
    const path: number[] = [];
    for (let at = node; at !== 0; at = this.links[2 * at]!) path.push(this.links[2 * at + 1]!);
    return path.reverse().flatMap((step) => (step < 0 ? this.leaps[-step - 1]! : step));
  }
}
