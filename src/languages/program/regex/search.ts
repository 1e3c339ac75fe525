// A backtracking search that counts its moves. The host's cannot be stopped, and a linear-time engine has no
// lookahead and no backreferences, which models do write.
import type { Meter } from "../machine/meter.js";

/** Does one thing at the search's position, and says whether the match can go on. */
export type Move = (search: Search) => boolean;

export type Regex = {
  source: string;
  flags: string;
  moves: Move[];
  /** The start and end of each group, from the whole match on, and then the loops' counters. */
  registers: number;
  groups: number;
  names: Map<string, number>;
};

export class Search {
  readonly text: string;
  readonly meter: Meter;
  readonly registers: number[];
  position = 0;
  /** The next move. */
  at = 0;
  /** Pairs: a move and a position to go back to, or a register (below 0) and the value to give it back. */
  readonly #trail: number[] = [];

  constructor(text: string, registers: number, meter: Meter) {
    this.text = text;
    this.meter = meter;
    this.registers = new Array(registers).fill(-1);
    meter.spend(registers);
  }

  /** Notes another way to go on from here. */
  offer(at: number): void {
    this.meter.fitItems(this.#trail.push(at, this.position) >> 1);
  }

  get(register: number): number {
    return this.registers[register] as number;
  }

  set(register: number, value: number): void {
    this.meter.fitItems(this.#trail.push(~register, this.get(register)) >> 1);
    this.registers[register] = value;
  }

  /** Whether the moves match from here. On failure the registers are as they were. */
  run(moves: readonly Move[]): boolean {
    const trail = this.#trail;
    const base = trail.length;
    for (this.at = 0; this.at < moves.length; ) {
      this.meter.spend(2);
      if ((moves[this.at++] as Move)(this)) continue;
      for (;;) {
        if (trail.length === base) return false;
        const value = trail.pop() as number;
        this.at = trail.pop() as number;
        if (this.at < 0) this.registers[~this.at] = value;
        else {
          this.position = value;
          break;
        }
      }
    }
    trail.length = base;
    return true;
  }
}

/** The registers of the first match at or after `from`. */
export function find(regex: Regex, text: string, from: number, meter: Meter, sticky = false): number[] | undefined {
  const search = new Search(text, regex.registers, meter);
  for (let start = from; start <= text.length; start = after(regex, text, start)) {
    search.position = start;
    if (search.run(regex.moves)) {
      [search.registers[0], search.registers[1]] = [start, search.position];
      return search.registers;
    }
    if (sticky) break;
  }
  return undefined;
}

/** The position one character on. */
export function after({ flags }: Regex, text: string, position: number): number {
  return position + ((text.codePointAt(position) ?? 0) > 0xffff && flags.includes("u") ? 2 : 1);
}
