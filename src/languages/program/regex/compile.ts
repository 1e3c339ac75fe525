// Turns a pattern into the moves of a search. What one character or class means is left to the host.
import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import type { Move, Regex, Search } from "./search.js";

const MAX_CHARACTERS = 20_000;
const MAX_NESTING = 100;
const LINE_BREAK = /[\n\r\u2028\u2029]/;

/** Throws a `SyntaxError` for a pattern that is invalid or not supported. */
export function compileRegex(pattern: string, given: string): Regex {
  if (pattern.length > MAX_CHARACTERS) throw new SyntaxError("A regular expression can have 20,000 characters at most");
  if (/[^gimsuy]/.test(given)) throw new SyntaxError("A regular expression's flags can be g, i, m, s, u and y");
  const { source, flags } = new RegExp(pattern, given);
  const tree = parse(pattern, flags.includes("u"));
  const numbers = new Map(groupsIn(tree).map((group, n) => [group, n + 1]));
  const names = new Map([...numbers].flatMap(([{ name }, n]) => (name === null ? [] : [[name, n] as const])));
  const shared = { flags, numbers, registers: 2 * (numbers.size + 1) };
  const { moves } = new Moves(shared, false).choices(tree.alternatives);
  return { source, flags, names, registers: shared.registers, groups: numbers.size, moves };
}

function parse(pattern: string, unicode: boolean): AST.Pattern {
  // The parser recurses, so the depth is checked first. Escapes and classes hold no groups.
  let depth = 0;
  for (const [token] of pattern.matchAll(/\\.|\[(?:[^\]\\]|\\.)*\]|[()]/gs)) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth > MAX_NESTING) throw new SyntaxError(`A regular expression can nest ${MAX_NESTING} groups at most`);
  }
  // Newer hosts accept more, and a program must mean the same on every host.
  return new RegExpParser({ ecmaVersion: 2023 }).parsePattern(pattern, 0, pattern.length, { unicode });
}

function groupsIn(node: AST.Node): AST.CapturingGroup[] {
  const groups: AST.CapturingGroup[] = [];
  visitRegExpAST(node, { onCapturingGroupEnter: (group) => groups.push(group) });
  return groups;
}

type Shared = Pick<Regex, "flags" | "registers"> & { numbers: Map<AST.Node, number> };

/** The moves of a pattern, or of one lookaround in it. A lookbehind reads backwards. */
class Moves {
  readonly moves: Move[] = [];
  readonly #shared: Shared;
  readonly #backward: boolean;

  constructor(shared: Shared, backward: boolean) {
    this.#shared = shared;
    this.#backward = backward;
  }

  choices(choices: AST.Alternative[]): this {
    let end = 0;
    for (const [n, { elements: terms }] of choices.entries()) {
      const last = n === choices.length - 1;
      let next = 0;
      if (!last) this.#always((search) => search.offer(next));
      for (const term of this.#backward ? terms.toReversed() : terms) this.#term(term);
      if (!last) this.#always((search) => (search.at = end));
      next = this.moves.length;
    }
    end = this.moves.length;
    return this;
  }

  #always(move: (search: Search) => unknown): void {
    this.moves.push((search) => {
      move(search);
      return true;
    });
  }

  #term(term: AST.Element): unknown {
    switch (term.type) {
      case "Assertion":
        return this.moves.push("alternatives" in term ? this.#look(term) : this.#assertion(term.raw));
      case "Backreference":
        return this.moves.push(this.#reference(term));
      case "Quantifier":
        return this.#repeat(term);
      case "Group":
        return this.choices(term.alternatives);
      case "CapturingGroup": {
        const number = this.#shared.numbers.get(term) as number;
        const opened = this.#shared.registers++;
        this.#always((search) => search.set(opened, search.position));
        this.choices(term.alternatives);
        return this.#always((search) => {
          search.set(2 * number, Math.min(search.get(opened), search.position));
          search.set(2 * number + 1, Math.max(search.get(opened), search.position));
        });
      }
      default:
        return this.moves.push(this.#character(term));
    }
  }

  /** Whether a code point is one that `source` stands for. The host takes constant time over one character. */
  #test(source: string): (point: number) => boolean {
    const flags = this.#shared.flags.replace(/[gmy]/g, "");
    const plain = source.charCodeAt(0);
    if (source.length === 1 && source !== "." && !flags.includes("i")) return (point) => point === plain;
    const host = new RegExp(`^(?:${source})$`, flags);
    const known = new Int8Array(128);
    return (point) => {
      if (point >= known.length) return host.test(String.fromCodePoint(point));
      known[point] ||= host.test(String.fromCharCode(point)) ? 1 : -1;
      return known[point] === 1;
    };
  }

  #character({ raw }: AST.Element): Move {
    // In a pattern such as \c1 the backslash stands for itself.
    const test = this.#test(raw === "\\" ? "\\\\" : raw);
    const unicode = this.#shared.flags.includes("u");
    const backward = this.#backward;
    return (search) => {
      const { text, position } = search;
      if (position === (backward ? 0 : text.length)) return false;
      const wide = unicode ? (text.codePointAt(backward ? position - 2 : position) ?? 0) : 0;
      const point = wide > 0xffff ? wide : text.charCodeAt(backward ? position - 1 : position);
      if (point > 127) search.meter.spend(3);
      if (!test(point)) return false;
      search.position += (backward ? -1 : 1) * (wide > 0xffff ? 2 : 1);
      return true;
    };
  }

  #assertion(source: string): Move {
    const lines = this.#shared.flags.includes("m");
    const edge = (character = "") => character === "" || (lines && LINE_BREAK.test(character));
    if (source === "^") return ({ text, position }) => edge(text[position - 1]);
    if (source === "$") return ({ text, position }) => edge(text[position]);
    const test = this.#test("\\w");
    const word = (text: string, at: number) => at >= 0 && at < text.length && test(text.charCodeAt(at));
    return ({ text, position }) => (word(text, position - 1) !== word(text, position)) === (source === "\\b");
  }

  #reference({ resolved }: AST.Backreference): Move {
    const number = this.#shared.numbers.get(resolved as AST.CapturingGroup) as number;
    const fold = (text: string) => (this.#shared.flags.includes("i") ? text.toUpperCase() : text);
    return (search) => {
      const [from, to] = [search.get(2 * number), search.get(2 * number + 1)];
      const start = this.#backward ? search.position - (to - from) : search.position;
      search.meter.spend((to - from) >> 2);
      const here = search.text.slice(start, start + to - from);
      if (start < 0 || fold(here) !== fold(search.text.slice(from, to))) return false;
      search.position = this.#backward ? start : start + to - from;
      return true;
    };
  }

  #look({ kind, negate: negated, alternatives }: AST.LookaroundAssertion): Move {
    const { moves } = new Moves(this.#shared, kind === "lookbehind").choices(alternatives);
    return (search) => {
      const { at, position, registers } = search;
      const before = [...registers];
      search.meter.spend(registers.length);
      const found = search.run(moves);
      // The inner search leaves no trail, so what it captured is set again, in a way that can be taken back.
      for (const [n, old] of before.entries()) {
        const value = search.get(n);
        registers[n] = old;
        if (value !== old && !negated) search.set(n, value);
      }
      [search.at, search.position] = [at, position];
      return found !== negated;
    };
  }

  #repeat({ element: term, min: least, max: most, greedy }: AST.Quantifier): void {
    if (term.type.startsWith("Character") && greedy) {
      const character = this.#character(term);
      this.moves.push((search) => {
        for (let count = 0; count < most; count++) {
          search.meter.spend(1);
          if (count >= least) search.offer(search.at);
          if (!character(search)) return false;
        }
        return true;
      });
      return;
    }
    const groups = groupsIn(term).map((group) => this.#shared.numbers.get(group) as number);
    const [rounds, began] = [this.#shared.registers++, this.#shared.registers++];
    this.#always((search) => search.set(rounds, 0));
    const head = this.moves.length;
    let end = 0;
    this.#always((search) => {
      if (search.get(rounds) < least) return;
      if (search.get(rounds) < most) search.offer(greedy ? end : head + 1);
      if (search.get(rounds) >= most || !greedy) search.at = end;
    });
    this.#always((search) => {
      search.set(began, search.position);
      search.meter.spend(groups.length);
      // Each round forgets what the one before it captured.
      for (const group of groups) {
        search.set(2 * group, -1);
        search.set(2 * group + 1, -1);
      }
    });
    this.#term(term);
    this.moves.push((search) => {
      // A further round that matches nothing would go on for ever.
      if (search.get(rounds) >= least && search.get(began) === search.position) return false;
      search.set(rounds, search.get(rounds) + 1);
      search.at = head;
      return true;
    });
    end = this.moves.length;
  }
}
