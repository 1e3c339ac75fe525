// Tries to carry a relaxed plan out for real. Where steps hardly get in each other's way, that leaps most of the
// way to the goal for the price of one estimate.
import { invert, type Lists } from "../task.js";
import type { FF } from "./ff.js";
import { holds, type Space, type State } from "./space.js";

const REPAIR = Number(process.env.REPAIR ?? 1),
  HARM = Number(process.env.HARM ?? 1);
export class Lookahead {
  private readonly space: Space;
  private readonly heuristic: FF;
  private readonly givers: Lists;
  /** How many of the moves that are still to be made need each fact. */
  private readonly demand: Int32Array;

  constructor(space: Space, heuristic: FF) {
    const { gives, factCount } = heuristic.relaxed;
    this.space = space;
    this.heuristic = heuristic;
    this.givers = invert(gives, factCount);
    this.demand = new Int32Array(factCount);
  }

  /** Moves `state`, the one last estimated, as far as it can, and gives the operators that it took. */
  leap(state: State): number[] {
    const { supporters, relaxed } = this.heuristic;
    const aims = this.heuristic.aims();
    const taken: number[] = [];
    this.demand.fill(0);
    for (const aim of aims) this.count(supporters[aim]!, 1);
    while (aims.length > 0 && !this.space.isGoal(state)) {
      let at = this.gentlest(aims, state);
      let move = at < 0 ? -1 : supporters[aims[at]!]!;
      while (REPAIR && move < 0 && ++at < aims.length) move = this.substitute(aims[at]!, state);
      if (move < 0) break;
      const aim = aims.splice(at, 1)[0]!;
      this.count(supporters[aim]!, -1);
      if (has(state, aim)) continue;
      this.space.take(state, relaxed.owners[move]!);
      taken.push(relaxed.owners[move]!);
    }
    return taken;
  }

  /** The place of the first aim whose move can be made and deletes the least that the other moves need, or -1. */
  private gentlest(aims: number[], state: State): number {
    const { supporters } = this.heuristic;
    let best = -1;
    let least = 0x3fffffff;
    for (let at = 0; at < aims.length && least > 0; at++) {
      const move = supporters[aims[at]!]!;
      if (has(state, aims[at]!)) return at;
      if (!this.isReady(move, state)) continue;
      const harm = HARM ? this.harm(move) : 0;
      if (harm >= least) continue;
      best = at;
      least = harm;
    }
    return best;
  }

  private harm(move: number): number {
    const { starts, items } = this.space.task.effects.deletes;
    let harm = 0;
    for (let at = starts[move]!; at < starts[move + 1]!; at++) harm += Math.max(0, this.demand[items[at]!]! - 1);
    return HARM === 2 ? Math.min(harm, 1) : harm;
  }

  /** Another move that gives the fact and can be made, or -1. */
  private substitute(fact: number, state: State): number {
    const { starts, items } = this.givers;
    for (let at = starts[fact]!; at < starts[fact + 1]!; at++) if (this.isReady(items[at]!, state)) return items[at]!;
    return -1;
  }

  private isReady(move: number, state: State): boolean {
    const { operators, effects } = this.space.task;
    return (
      holds(state, operators.needs, this.heuristic.relaxed.owners[move]!) && holds(state, effects.conditions, move)
    );
  }

  private count(move: number, change: number): void {
    const { starts, items } = this.heuristic.relaxed.needs;
    for (let at = starts[move]!; at < starts[move + 1]!; at++) this.demand[items[at]!]! += change;
  }
}

function has(state: State, fact: number): boolean {
  return (state[fact >> 5]! & (1 << fact)) !== 0;
}
