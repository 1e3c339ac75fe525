// A Markdown text as a tree of list items with the prose between them.
// Items nest by how far they are indented, as they look in an editor. CommonMark nests by the width of the parent's
// bullet instead, and folds an item that misses it into the text above, which would silently drop a step's condition.
import type { Problem } from "../../core/problem.js";
import { isProse, keyIn } from "./keys.js";

export type Item = {
  line: number;
  indent: number;
  /** What follows the bullet, with the lines that continue it. */
  text: string;
  /** The lines outside any list that stand above it. */
  above: string[];
  /** Later paragraphs, comments and code blocks, without the item's indentation. */
  body: string[];
  items: Item[];
};

export type Outline = { items: Item[]; closing: string[]; problems: Problem[] };

export const MAX_LEVELS = 16;

const BULLET =
  /^(?:(?:[-*+–—－]|\d{1,9}[.)])(?:\s+|$)|(?:[•◦‣▪●○·・]|[(（]?[\d０-９]{1,9}[、．）]|\(\d{1,9}\))\s*|-(?=\[.?\]))/;
const RULE = /^(?:-[- \t]{2,}|\*[* \t]{2,}|_[_ \t]{2,})$/;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const ENDS_OPEN = /[{[(,]$/;

/** `asProse` holds the lines of top-level items that are to be read as prose, with all that is indented under them. */
export function outline(text: string, asProse: ReadonlySet<number> = new Set()): Outline {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const top: Item[] = [];
  const problems: Problem[] = [];
  const open: Item[] = [];
  let prose: string[] = [];
  /** The item that the line above belongs to, while the next line could continue its text. */
  let running: Item | undefined;
  let unfinished = false;

  /** The innermost item that a line with this indentation lies in. */
  const within = (indent: number, margin: number) => {
    while (indent < (open.at(-1)?.indent ?? Number.NEGATIVE_INFINITY) + margin) open.pop();
    return open.at(-1);
  };

  for (let n = 0; n < lines.length; n++) {
    const raw = lines[n] ?? "";
    const content = raw.trim();
    const indent = measureIndent(raw);
    const blockEnd = endOfBlock(lines, n, content);
    const bullet = RULE.test(content) ? undefined : BULLET.exec(content)?.[0];
    const isKey = (text: string) => keyIn(text) !== undefined && !(indent <= (open[0]?.indent ?? 0) && isProse(text));
    const bareKey = bullet === undefined && open.length > 0 && !(running && unfinished) && isKey(content);

    if (blockEnd === lines.length) {
      problems.push({ code: "syntax", line: n + 1, message: "This is never closed, so it hides all below it." });
      break;
    }
    if (asProse.has(n + 1)) {
      prose.push(raw);
      const isUnder = (line?: string) => line !== undefined && (line.trim() === "" || measureIndent(line) > indent + 1);
      while (isUnder(lines[n + 1])) prose.push(lines[++n] as string);
      open.length = 0;
      running = undefined;
    } else if (content === "") {
      if (open.length === 0) prose.push("");
      running = undefined;
    } else if (blockEnd === undefined && (bullet !== undefined || bareKey)) {
      const rest = withoutComment(content.slice(bullet?.length));
      const parent = within(indent, isKey(rest) ? 1 : 2);
      if (open.length === MAX_LEVELS) {
        problems.push({ code: "syntax", line: n + 1, message: `Lists nest at most ${MAX_LEVELS} levels deep.` });
        break;
      }
      running = { line: n + 1, indent, text: rest, above: prose, body: [], items: [] };
      unfinished = ENDS_OPEN.test(rest);
      (parent?.items ?? top).push(running);
      open.push(running);
      prose = [];
    } else if (running && blockEnd === undefined && (unfinished || continues(running, indent, content))) {
      running.text += `\n${content}`;
      unfinished = ENDS_OPEN.test(content);
    } else {
      const block = lines.slice(n, (blockEnd ?? n) + 1);
      // A comment at the margin switches lines off without ending the list around it.
      const owner = content.startsWith("<!--") ? open.at(-1) : within(indent, 1);
      const margin = raw.length - raw.trimStart().length;
      if (owner && lines[n - 1]?.trim() === "") owner.body.push("");
      for (const line of block) {
        if (owner) owner.body.push(line.slice(Math.min(margin, line.length - line.trimStart().length)));
        else prose.push(line);
      }
      running = undefined;
      n = blockEnd ?? n;
    }
  }
  return { items: top, closing: prose, problems };
}

function continues(item: Item, indent: number, content: string): boolean {
  return indent > item.indent || /^(&&|\|\||[?:.)}\]])/.test(content);
}

function measureIndent(line: string): number {
  let columns = 0;
  for (const space of line.slice(0, line.length - line.trimStart().length)) {
    columns += space === "\t" ? 4 - (columns % 4) : space === "\u3000" ? 2 : 1;
  }
  return columns;
}

function withoutComment(text: string): string {
  const start = text.endsWith("-->") ? text.lastIndexOf(" <!--") : -1;
  return start < 0 ? text : text.slice(0, start).trimEnd();
}

/** The last line of the code block, comment or front matter that starts here, or `lines.length` if it has none. */
function endOfBlock(lines: string[], start: number, content: string): number | undefined {
  const find = (from: number, closes: (line: string) => boolean) => {
    let n = from;
    while (n < lines.length && !closes((lines[n] ?? "").trim())) n++;
    return n;
  };
  const fence = FENCE.exec(content)?.[0];
  if (fence) return find(start + 1, (line) => line.startsWith(fence) && /^(`+|~+)$/.test(line));
  if (content.startsWith("<!--")) return find(start, (line) => line.includes("-->"));
  if (content !== "---" || start !== lines.findIndex((line) => line.trim() !== "")) return undefined;
  if (!/^[\w-]+:/.test(lines[find(start + 1, (line) => line !== "")] ?? "")) return undefined;
  return find(start + 1, (line) => line === "---");
}
