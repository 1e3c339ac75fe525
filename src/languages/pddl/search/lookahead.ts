// Tries to carry a relaxed plan out for real. Where steps hardly get in each other's way, that leaps most of the
// way to the goal for the price of one estimate.
import { includes, invert, type Lists } from "../lists.js";
import type { FF } from "./ff.js";
import { holds, type Space, type State } from "./space.js";

/** More than any count of moves, so that a planned move that does harm still beats another that does. */
const UNPLANNED = 2 ** 24;

/** A leap cannot yield, so it ends after this many steps, or this many moves tested. */
const MAX_STEPS = 500;
const MAX_TESTS = 300_000;

export class Lookahead {
  private readonly space: Space;
  private readonly heuristic: FF;
  private readonly givers: Lists;
  /** How many of the moves that are still to be made need each fact. */
  private readonly demand: Int32Array;
  tests = 0;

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
    this.tests = 0;
    this.demand.fill(0);
    for (const aim of aims) this.count(supporters[aim]!, 1);
    while (taken.length < MAX_STEPS && this.tests < MAX_TESTS && !this.space.isGoal(state)) {
      const { at, move } = this.gentlest(aims, state);
      if (at < 0) break;
      this.count(supporters[aims.splice(at, 1)[0]!]!, -1);
      if (move < 0) continue;
      this.space.take(state, relaxed.owners[move]!);
      taken.push(relaxed.owners[move]!);
    }
    return taken;
  }

  /** The aim, and a move for it, that deletes the least of what the other moves need. An aim that is met has no move. */
  private gentlest(aims: number[], state: State): { at: number; move: number } {
    const best = { at: -1, move: -1 };
    let least = 0x3fffffff;
    for (let at = 0; at < aims.length && least > 0; at++) {
      const aim = aims[at]!;
      if (has(state, aim)) return { at, move: -1 };
      const planned = this.heuristic.supporters[aim]!;
      const move = this.isReady(planned, state) ? planned : this.substitute(aim, state);
      if (move < 0) continue;
      let harm = this.harm(move, planned);
      if (harm > 0 && move !== planned) harm += UNPLANNED;
      if (harm >= least) continue;
      best.at = at;
      best.move = move;
      least = harm;
    }
    return best;
  }

  private harm(move: number, planned: number): number {
    const { starts, items } = this.space.task.effects.deletes;
    let harm = 0;
    for (let at = starts[move]!; at < starts[move + 1]!; at++) {
      harm += this.demand[items[at]!]! - Number(includes(this.heuristic.relaxed.needs, planned, items[at]!));
    }
    return harm;
  }

  /** Another move that gives the fact and can be made, or -1. */
  private substitute(fact: number, state: State): number {
    const { starts, items } = this.givers;
    for (let at = starts[fact]!; at < starts[fact + 1]!; at++) if (this.isReady(items[at]!, state)) return items[at]!;
    return -1;
  }

  private isReady(move: number, state: State): boolean {
    const { operators, effects } = this.space.task;
    this.tests++;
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
