// Which top-level list items are no steps: those under a heading such as "Out of scope" or "Notes".
import type { Item } from "./outline.js";

/** `excluded` lists work that must not be done, and `notes` what is no work at all. */
export type Section = { title: string; level: number; kind: "excluded" | "notes" };

const oneOf = (titles: string) =>
  new RegExp(
    `^(?:${titles
      .trim()
      .split(/\s*\n\s*/)
      .join("|")})$`,
    "i",
  );

const EXCLUDED = oneOf(`
  .*\\b(?:out of scope|not in scope|non ?goals?)\\b.*
  (?:what(?: is|'s| we are|'re| we're)? )?not (?:included|covered|doing|planned|needed|now|yet|to do|today)
  not (?:in |for )?this \\w+|(?:won't|will not|do not|don't)(?: do| fix| have)?
  excluded|exclusions?|left out|deferred|postponed|cancell?ed|backlog|someday|nice to haves?
  future(?: work| ideas| improvements| enhancements| considerations)?
  不在范围内?|范围之?外|非目标|暂不处理|不做`);

const NOTES = oneOf(`
  (?:(?:additional|other|general|important|implementation|closing|side) )?(?:notes?|remarks?|comments?|considerations)
  (?:assumptions?|risks?|caveats?|constraints?|limitations?)(?: (?:and|&) \\w+)?|open questions?
  background|context|overview|references?|links|see also|glossary|rationale
  备注|注意事项|说明|背景|风险|假设|参考`);

/** A heading, or a line such as "Notes:" or "**Notes**" that stands for one. */
function headingIn(line: string, next = ""): { title: string; level: number } | undefined {
  const marks = /^[#＃]{1,6}(?![#!])/.exec(line)?.[0].length;
  const isUnderlined = /^(==+|--+)$/.test(next.trim());
  const isLabel = /[:：][*_]*$|^(\*\*|__).*\1$/.test(line);
  if (!marks && !isUnderlined && !isLabel) return undefined;
  const words = line
    .slice(0, 200)
    .replaceAll("’", "'")
    .replace(/\(.*\)/, "");
  const title = words.replace(/[^\p{L}'&]+/gu, " ").trim();
  return { title, level: marks ?? (isUnderlined ? 2 : 7) };
}

/** The section that each item is in, for those that are in one. The first item's `above` must not hold the goal. */
export function findSections(items: readonly Item[]): Map<Item, Section> {
  const sections = new Map<Item, Section>();
  let section: Section | undefined;
  for (const item of items) {
    let inCode = false;
    for (const [n, raw] of item.above.entries()) {
      const line = raw.trim();
      if (/^(```|~~~)/.test(line)) inCode = !inCode;
      const heading = inCode || line === "" ? undefined : headingIn(line, item.above[n + 1]);
      if (!heading || (section && heading.level > section.level)) continue;
      const kind = EXCLUDED.test(heading.title) ? "excluded" : NOTES.test(heading.title) ? "notes" : undefined;
      section = kind && { ...heading, kind };
    }
    if (section) sections.set(item, section);
  }
  return sections;
}
