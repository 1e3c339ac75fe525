// PDDL's surface: words, nested lists, typed lists and the outer (define …).
import { PddlError, type Place } from "../model.js";

/** A word, or a list, whose `word` is empty. */
export type Node = Place & { word: string; items: Node[] };

const MAX_CHARACTERS = 20_000_000;
const MAX_NESTING = 200;
const NO_ITEMS: Node[] = [];
const START: Place = { line: 1, column: 1 };

function readLists(text: string): Node[] {
  if (text.length > MAX_CHARACTERS) throw new PddlError(START, "The text is longer than 20 million characters.");
  // A "?" starts a new word, since people write (aircraft?a).
  const token = /\r\n?|\n|;[^\r\n]*|[()]|\?[^\s();?]*|[^\s();?]+/g;
  const source = text.replace(/^\ufeff/, "").toLowerCase();
  const open: Node[] = [];
  const top: Node[] = [];
  let items = top;
  let line = 1;
  let lineStart = 0;
  for (let match = token.exec(source); match; match = token.exec(source)) {
    const word = match[0];
    const column = match.index - lineStart + 1;
    if (word === "(") {
      const list: Node = { line, column, word: "", items: [] };
      if (open.push(list) > MAX_NESTING) throw new PddlError(list, `Lists nest more than ${MAX_NESTING} deep.`);
      items.push(list);
      items = list.items;
    } else if (word === ")") {
      if (!open.pop()) throw new PddlError({ line, column }, 'This ")" closes nothing.');
      items = open[open.length - 1]?.items ?? top;
    } else if (word[0] === "\n" || word[0] === "\r") {
      line++;
      lineStart = token.lastIndex;
    } else if (word[0] !== ";") items.push({ line, column, word, items: NO_ITEMS });
  }
  const unclosed = open.pop();
  if (unclosed) throw new PddlError(unclosedSection(unclosed), 'This "(" is never closed.');
  return top;
}

/** A section that lacks a ")" swallows the next one, and is a better place to look than the (define around it. */
function unclosedSection(list: Node): Node {
  return list.items.find(({ items }) => items.some((item) => headOf(item).startsWith(":"))) ?? list;
}

/** The first word of a list, or "" if it has none. */
export function headOf(node: Node): string {
  return node.items[0]?.word ?? "";
}

/** A node as a message quotes it. */
export function quoted(node: Node): string {
  return JSON.stringify(node.word ? node.word.slice(0, 80) : `(${headOf(node).slice(0, 80)} …)`);
}

export function listOf(node: Node, what: string): Node[] {
  if (node.word) throw new PddlError(node, `Expected ${what} in parentheses, but found ${quoted(node)}.`);
  return node.items;
}

export function nameOf(node: Node | undefined, what: string, within: Place): string {
  if (!node) throw new PddlError(within, `Expected ${what} in this list.`);
  if (!/^[^?:]/.test(node.word)) throw new PddlError(node, `Expected ${what}, but found ${quoted(node)}.`);
  return node.word;
}

/** The items after a list's head, of which there must be exactly `count`. */
export function operands(node: Node, count: number): Node[] {
  const found = node.items.length - 1;
  if (found === count) return node.items.slice(1);
  throw new PddlError(node, `"${headOf(node)}" takes ${count} argument${count === 1 ? "" : "s"}, but has ${found}.`);
}

export function unsupported(node: Place, what: string): PddlError {
  return new PddlError(node, `${what} are not supported.`);
}

/** The name and sections of `(define (KIND name) …)`. */
export function readDefinition(text: string, kind: "domain" | "problem") {
  const [define, extra] = readLists(text).filter((node) => headOf(node) !== "in-package");
  const expected = `Expected "(define (${kind} NAME) …)"`;
  if (!define) throw new PddlError(START, `${expected}, but the text is empty.`);
  if (headOf(define) !== "define") throw new PddlError(define, `${expected}, but found ${quoted(define)}.`);
  const [, title = define, ...sections] = define.items;
  if (headOf(title) !== kind) throw new PddlError(title, `${expected}, but found ${quoted(title)}.`);
  if (extra) throw new PddlError(extra, `${quoted(extra)} stands after the ${kind}'s end. Is there a ")" too many?`);
  return { name: nameOf(title.items[1], "a name", title), define, sections };
}

/** `a b - t c - (either u v) d`, as each name with the words for its types. An untyped name has none. */
export function readTypedList(items: readonly Node[]): { node: Node; types: Node[] }[] {
  const entries: { node: Node; types: Node[] }[] = [];
  let untyped = 0;
  for (let at = 0; at < items.length; at++) {
    const node = items[at]!;
    if (node.word[0] !== "-") {
      entries.push({ node, types: NO_ITEMS });
      continue;
    }
    const type = node.word === "-" ? items[++at] : { ...node, word: node.word.slice(1) };
    if (!type) throw new PddlError(node, 'Expected a type after "-".');
    const types = headOf(type) === "either" ? type.items.slice(1) : [type];
    for (const one of types) nameOf(one, "a type", type);
    while (untyped < entries.length) entries[untyped++]!.types = types;
  }
  return entries;
}

/** A sentence, with a space before it, that lists the first few names that would do. */
export function choices(known: Iterable<string>): string {
  const names = [...known];
  return names.length === 0 ? "" : ` Use one of: ${names.slice(0, 20).join(", ")}${names.length > 20 ? ", …" : "."}`;
}
