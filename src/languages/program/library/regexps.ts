// Regular expressions, and the methods of strings that take one.
import { BYTES } from "../machine/meter.js";
import { type Builtin, Constructor } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { Callable, Cursor, type Kind, List, Thing, type Value } from "../machine/values.js";
import { compileRegex } from "../regex/compile.js";
import { after, find, type Regex } from "../regex/search.js";

class Pattern extends Thing {
  readonly regex: Regex;

  constructor(regex: Regex) {
    super();
    this.regex = regex;
    this.hidden = new Map<string, Value>().set("source", regex.source).set("flags", regex.flags).set("lastIndex", 0);
  }

  get kind(): Kind {
    return "RegExp";
  }

  has(flag: string): boolean {
    return this.regex.flags.includes(flag);
  }

  get lastIndex(): number {
    return Math.max(0, this.hidden?.get("lastIndex") as number);
  }
}

export function regExpOf(op: Operation, regex: Regex): Value {
  op.meter.spend(10);
  op.meter.allocate(2 * BYTES.thing);
  return new Pattern(regex);
}

function compiled(op: Operation, source: string, flags: string): Pattern {
  // The host takes far longer over a Unicode property than over anything else.
  op.meter.spend(500 + 100 * source.length + 50_000 * (source.split(/\\p/i).length - 1));
  op.meter.allocate(BYTES.promise * (1 + source.length));
  return new Pattern(op.host(() => compileRegex(source, flags)));
}

function patternOf(op: Operation, value: Value, flags = ""): Pattern {
  const bare = op.open(value);
  return bare instanceof Pattern ? bare : compiled(op, op.text(bare ?? ""), flags);
}

/** `parts` are the whole match and then its groups. */
type Match = { index: number; end: number; parts: (string | undefined)[]; names: Regex["names"] };

function matchFrom(op: Operation, { regex }: Pattern, text: string, from: number, sticky: boolean): Match | undefined {
  op.meter.spend(10);
  const found = find(regex, text, from, op.meter, sticky);
  if (!found) return undefined;
  const parts = Array.from({ length: regex.groups + 1 }, (_, n) =>
    found[2 * n] === -1 ? undefined : text.slice(found[2 * n], found[2 * n + 1]),
  );
  return { index: found[0] as number, end: found[1] as number, parts, names: regex.names };
}

/** One match, from where a global or sticky pattern left off. */
function next(op: Operation, pattern: Pattern, text: string): Match | undefined {
  const moves = pattern.has("g") || pattern.has("y");
  const match = matchFrom(op, pattern, text, moves ? pattern.lastIndex : 0, pattern.has("y"));
  if (moves) {
    pattern.hidden?.set("lastIndex", match?.end ?? 0);
    op.change(pattern);
  }
  return match;
}

function* every(op: Operation, pattern: Pattern, text: string, start = 0): Generator<Match> {
  for (let from = start; ; ) {
    const match = matchFrom(op, pattern, text, from, pattern.has("y"));
    if (!match) return;
    yield match;
    from = match.end > match.index ? match.end : after(pattern.regex, text, match.end);
  }
}

function* occurrences(op: Operation, text: string, wanted: string): Generator<Match> {
  op.meter.spend(searchCost(text.length, wanted.length));
  for (let index = text.indexOf(wanted); index >= 0; ) {
    op.meter.spend(10);
    yield { index, end: index + wanted.length, parts: [wanted], names: new Map() };
    const from = index + Math.max(1, wanted.length);
    index = from > text.length ? -1 : text.indexOf(wanted, from);
  }
}

/** Steps for the host's search of one string in another, at its worst. */
export const searchCost = (length: number, wanted: number) => Math.floor((length * (12 + wanted)) / 128);

function groupsOf(op: Operation, { parts, names }: Match): Value {
  return names.size === 0 ? undefined : op.dict(Object.fromEntries([...names].map(([name, n]) => [name, parts[n]])));
}

function matchArray(op: Operation, match: Match | undefined, text: string): Value {
  if (!match) return null;
  const list = op.list(match.parts);
  op.meter.allocate(2 * BYTES.thing + BYTES.text * match.parts.length);
  list.hidden = new Map<string, Value>()
    .set("index", match.index)
    .set("input", text)
    .set("groups", groupsOf(op, match));
  return list;
}

function listOf(op: Operation, texts: Iterable<string | undefined>, most = Infinity): List {
  const list = op.list([]);
  for (const text of texts) {
    if (list.length >= most) break;
    op.meter.allocate(BYTES.text);
    op.push(list.items, text);
  }
  return list;
}

function* between(text: string, matches: Iterable<Match>): Generator<string | undefined> {
  let from = 0;
  for (const { index, end, parts } of matches) {
    if (text === "") return;
    if (end === from || index === text.length) continue;
    yield text.slice(from, index);
    yield* parts.slice(1);
    from = end;
  }
  yield text.slice(from);
}

/** The pieces that a replacement such as "$1-$<year>" stands for. */
function expanded(template: string, { index, end, parts, names }: Match, text: string): string[] {
  return template.split(/(\$(?:[$&`']|\d\d?|<[^>$]*>))/).map((piece, n) => {
    if (n % 2 === 0) return piece;
    const fixed = { $$: "$", "$&": parts[0], "$`": text.slice(0, index), "$'": text.slice(end) }[piece];
    if (fixed !== undefined) return fixed;
    if (piece[1] === "<") return names.size === 0 ? piece : (parts[names.get(piece.slice(2, -1)) ?? -1] ?? "");
    const digits = Number(piece.slice(1)) < parts.length ? piece.length : 2;
    const group = Number(piece.slice(1, digits));
    return group > 0 && group < parts.length ? (parts[group] ?? "") + piece.slice(digits) : piece;
  });
}

function matchesToReplace(op: Operation, text: string, wanted: Value, all: boolean): Iterable<Match | undefined> {
  const bare = op.open(wanted);
  if (!(bare instanceof Pattern)) {
    const found = occurrences(op, text, op.text(bare));
    return all ? found : [found.next().value];
  }
  if (all && !bare.has("g")) throw op.fail("type", "replaceAll needs a regular expression with the g flag");
  if (!bare.has("g")) return [next(op, bare, text)];
  bare.hidden?.set("lastIndex", 0);
  return every(op, bare, text);
}

const replacer =
  (all: boolean): Builtin =>
  (op, [wanted, replacement], self) => {
    const text = op.text(self);
    const by = op.open(replacement);
    const template = by instanceof Callable ? "" : op.text(by);
    const pieces: Value[] = [];
    let from = 0;
    for (const match of matchesToReplace(op, text, wanted, all)) {
      if (!match) break;
      op.push(pieces, text.slice(from, match.index));
      from = match.end;
      op.meter.spend(2 * template.length);
      if (by instanceof Callable) {
        const groups = match.names.size > 0 ? [groupsOf(op, match)] : [];
        const args = [...match.parts, match.index, text, ...groups].map((arg) => op.result(arg));
        op.push(pieces, op.text(op.call(by, args)));
      } else if (!template.includes("$")) op.push(pieces, template);
      else for (const piece of expanded(template, match, text)) op.push(pieces, piece);
    }
    return pieces.length === 0 ? text : op.joined(new List([...pieces, text.slice(from)]), "");
  };

export const PATTERN_METHODS: Record<string, Builtin> = {
  match(op, [wanted], self) {
    const [text, pattern] = [op.text(self), patternOf(op, wanted)];
    if (!pattern.has("g")) return matchArray(op, next(op, pattern, text), text);
    pattern.hidden?.set("lastIndex", 0);
    const list = listOf(op, wholes(every(op, pattern, text)));
    return list.length > 0 ? list : null;
  },
  matchAll(op, [wanted], self) {
    const [text, pattern] = [op.text(self), patternOf(op, wanted, "g")];
    if (!pattern.has("g")) throw op.fail("type", "matchAll needs a regular expression with the g flag");
    const all = Array.from(every(op, pattern, text, pattern.lastIndex), (match) => matchArray(op, match, text));
    return new Cursor(op.list(all).items.values());
  },
  search(op, [wanted], self) {
    const pattern = patternOf(op, wanted);
    return matchFrom(op, pattern, op.text(self), 0, pattern.has("y"))?.index ?? -1;
  },
  replace: replacer(false),
  replaceAll: replacer(true),
  split(op, [separator, limit], self) {
    const [text, bare] = [op.text(self), op.open(separator)];
    const most = op.open(limit) === undefined ? Infinity : op.number(limit) >>> 0;
    if (bare === undefined) return listOf(op, [text], most);
    const matches = bare instanceof Pattern ? every(op, bare, text) : occurrences(op, text, op.text(bare));
    return listOf(op, between(text, matches), most);
  },
};

function* wholes(matches: Iterable<Match>): Generator<string | undefined> {
  for (const { parts } of matches) yield parts[0];
}

const own = (op: Operation, self: Value) => op.as(Pattern, self, "a regular expression");

export const REGEXP_METHODS: Record<string, Builtin> = {
  test: (op, [text], self) => next(op, own(op, self), op.text(text)) !== undefined,
  exec(op, [given], self) {
    const text = op.text(given);
    return matchArray(op, next(op, own(op, self), text), text);
  },
};

export const REGEXP = new Constructor("RegExp", (op, [source, flags]) => {
  const bare = op.open(source);
  const { regex } = bare instanceof Pattern ? bare : { regex: { source: op.text(bare ?? ""), flags: "" } };
  return compiled(op, regex.source, op.text(op.open(flags) ?? regex.flags));
});
