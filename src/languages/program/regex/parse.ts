// The structure of a pattern that the host has found valid. What one character or class means is left to the host.

export type Term =
  /** One character: a literal, an escape, a class or the dot. */
  | { type: "character"; source: string }
  | { type: "assertion"; source: "^" | "$" | "\\b" | "\\B" }
  | { type: "reference"; group: number | string }
  | { type: "group"; number?: number; choices: Term[][] }
  | { type: "look"; behind: boolean; negated: boolean; choices: Term[][] }
  /** `groups` are the numbers from and below which each round forgets its captures. */
  | { type: "repeat"; term: Term; least: number; most: number; greedy: boolean; groups: [number, number] };

export type Parsed = { choices: Term[][]; groups: number; names: Map<string, number> };

const MAX_NESTING = 100;
const OPENING = /\((?:\?(?:[:=!]|<[=!]|<([^>]+)>))?/y;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(,(\d*))?\})(\?)?/y;
const CLASS = String.raw`\[(?:[^\]\\]|\\.)*\]`;
const ESCAPE = String.raw`\\(?:c[A-Za-z]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|[0-3][0-7]{0,2}|[4-7][0-7]?|[^c])`;
const WIDE_ESCAPE = String.raw`\\[pPu]\{[^}]*\}|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}`;
const CHARACTER = new RegExp(`${CLASS}|${ESCAPE}|.`, "sy");
const WIDE_CHARACTER = new RegExp(`${CLASS}|${WIDE_ESCAPE}|${ESCAPE}|.`, "suy");
/** Skips classes and escapes, and captures the opening of each group that has a number. */
const OPENINGS = new RegExp(String.raw`${CLASS}|\\.|(\((?!\?)|\(\?<(?![=!]))`, "gs");

export function parseRegex(pattern: string, unicode: boolean): Parsed {
  // Whether \2 and \k refer to groups depends on groups that may come later.
  const openings = [...pattern.matchAll(OPENINGS)].flatMap(([, opening]) => opening ?? []);
  const names = new Map<string, number>();
  let groups = 0;
  let at = 0;

  function take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = at;
    const found = token.exec(pattern);
    if (found) at = token.lastIndex;
    return found;
  }

  function choices(depth: number): Term[][] {
    if (depth > MAX_NESTING) throw new SyntaxError(`A regular expression can nest ${MAX_NESTING} groups at most`);
    const all: Term[][] = [[]];
    while (at < pattern.length && pattern[at] !== ")") {
      if (take(/\|/y)) all.push([]);
      else all.at(-1)?.push(repeated(depth));
    }
    at++;
    return all;
  }

  function repeated(depth: number): Term {
    const before = groups;
    const term = atom(depth);
    const quantifier = take(QUANTIFIER);
    if (!quantifier) return term;
    const [, sign, from, comma, to, lazy] = quantifier;
    const least = sign ? Number(sign === "+") : Number(from);
    const most = sign === "?" ? 1 : sign || (comma && !to) ? Infinity : Number(to ?? from);
    return { type: "repeat", term, least, most, greedy: !lazy, groups: [before + 1, groups + 1] };
  }

  function atom(depth: number): Term {
    const [opening, name] = take(OPENING) ?? [];
    if (opening !== undefined) return group(opening, name, depth + 1);
    const assertion = take(/[$^]|\\[bB]/y)?.[0];
    if (assertion) return { type: "assertion", source: assertion as "^" };
    const start = at;
    const [, number, named] = take(/\\([1-9]\d*)|\\k<([^>]+)>/y) ?? [];
    if (Number(number) <= openings.length) return { type: "reference", group: Number(number) };
    if (named && openings.some((one) => one !== "(")) return { type: "reference", group: named };
    at = start;
    const source = take(unicode ? WIDE_CHARACTER : CHARACTER)?.[0] as string;
    return { type: "character", source: source === "\\" ? "\\\\" : source };
  }

  function group(opening: string, name: string | undefined, depth: number): Term {
    if (opening === "(?:") return { type: "group", choices: choices(depth) };
    if (/[=!]$/.test(opening)) {
      return { type: "look", behind: opening.includes("<"), negated: opening.endsWith("!"), choices: choices(depth) };
    }
    // Newer hosts accept these two, and a program must mean the same on every host.
    if (pattern[at] === "?") throw new SyntaxError("Flags inside a regular expression are not supported");
    if (name && names.has(name)) throw new SyntaxError(`Two groups are named "${name}"`);
    const number = ++groups;
    if (name) names.set(name, number);
    return { type: "group", number, choices: choices(depth) };
  }

  return { choices: choices(0), groups, names };
}
