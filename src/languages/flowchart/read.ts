import MarkdownIt from "markdown-it";
import { type Reading, unreadable } from "./flowchart.js";

const MAX_CHARACTERS = 1_000_000;

/** The first line of a chart. `graph` opens both languages, and only DOT follows it with a brace. */
const DOT = /^[ \t]*(?:strict\s+)?(?:digraph\b|graph\b[^\n{;>[(]*\{|graph\b[^\n]*\n[ \t]*\{)/im;
const MERMAID = /^[ \t]*(?:flowchart(?:-elk)?|graph)(?:[ \t]+(?:TB|TD|BT|LR|RL))?[ \t]*(?:;|%%|$)/im;

/** Whether a file is a flowchart, rather than a plan or a program. */
export function isFlowchart(text: string): boolean {
  return MERMAID.test(tidy(text)) || DOT.test(tidy(text));
}

/** Reads Mermaid or DOT, bare or in a Markdown fence. Lines are those of `source`. */
export async function readFlowchart(source: string): Promise<Reading> {
  if (source.length > MAX_CHARACTERS) {
    return unreadable(1, `A flowchart can have at most ${MAX_CHARACTERS} characters. Split it into several.`);
  }
  const whole = tidy(source);
  const [fence, second] = new MarkdownIt()
    .parse(whole, {})
    .filter(({ type, content }) => type === "fence" && isFlowchart(content))
    .map(({ map, content }) => ({ line: (map?.[0] ?? 0) + 1, content }));
  if (second) return unreadable(second.line, "This is a second flowchart. Keep one in each file.");
  const text = fence ? "\n".repeat(fence.line) + fence.content : whole;

  const [dot, mermaid] = [DOT.exec(text), MERMAID.exec(text)];
  const header = dot && (!mermaid || dot.index <= mermaid.index) ? dot : mermaid;
  if (!header) {
    return unreadable(1, 'There is no flowchart here. Start one with "flowchart TD" (Mermaid) or "digraph {" (DOT).');
  }
  // What stands above the header (a title, comments, front matter) says nothing about the walk.
  const chart = text.slice(0, header.index).replace(/[^\n]/g, "") + text.slice(header.index);
  if (header === dot) return (await import("./dot.js")).readDot(chart);
  const spelled = chart.replace(MERMAID, (line) =>
    line.toLowerCase().replace(/\b(?:tb|td|bt|lr|rl)\b/, (direction) => direction.toUpperCase()),
  );
  return (await import("./mermaid.js")).readMermaid(spelled);
}

function tidy(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[\u00A0\u3000]/g, " ");
}
