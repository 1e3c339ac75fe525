// Which nodes are calls: those whose text names a tool.
import { distance } from "fastest-levenshtein";
import { suggest } from "../../core/nearest.js";
import type { Report } from "../../core/problem.js";
import type { ChartNode } from "./flowchart.js";

/** A tool's name, and the other spelling that a chart may use. */
export type ToolName = { readonly name: string; readonly scriptName?: string };

type Mention = { tool: string; marked: boolean };

/** Chinese has no spaces, so a name in Latin letters ends where they do. */
const WORD = /[\w$]+(?:[./:-][\w$]+)*/g;
const isPlainWord = (name: string) => /^(?:[A-Z]?[a-z]+|[^\0-\x7f]+)$/.test(name);

/** `calls` has the tool that each call node names, by the node's id. `mistyped` has the ids of those that name none. */
type Found = Report & { calls: Map<string, string>; mistyped: string[] };

export function findCalls(nodes: ChartNode[], tools: readonly ToolName[]): Found {
  const spellings = tools.flatMap(({ name, scriptName = name }) => [
    [scriptName, name] as const,
    [name, name] as const,
  ]);
  const known = new Map([...spellings.map(([word, name]) => [word.toLowerCase(), name] as const), ...spellings]);
  const odd = tools.map(({ name }) => name).filter((name) => name.match(WORD)?.[0] !== name);
  const mentions = new Map(nodes.map((node) => [node, mentionsIn(node.text, known, odd)]));
  // A tool called "refund" must not turn "A customer wants a refund" into a call, if the chart marks the real one.
  const marked = new Set([...mentions.values()].flat().flatMap((one) => (one.marked ? one.tool : [])));

  const found: Found = { calls: new Map(), mistyped: [], problems: [], warnings: [] };
  for (const [{ id, text, line }, all] of mentions) {
    const meant = all.filter((one) => one.marked || !isPlainWord(one.tool) || !marked.has(one.tool));
    const clear = meant.filter((one) => one.marked || !isPlainWord(one.tool));
    const [tool, other] = new Set((clear.length > 0 ? clear : meant).map((one) => one.tool));
    if (tool === undefined) {
      const message = slipIn(
        text,
        tools.map(({ name }) => name),
      );
      if (message) found.problems.push({ code: "unknown-tool", line, message });
      if (message) found.mistyped.push(id);
      continue;
    }
    found.calls.set(id, tool);
    if (other !== undefined) {
      const message = `"${text}" names both ${tool} and ${other}. Give each call a node of its own.`;
      found.problems.push({ code: "syntax", line, message });
    } else if (clear.length === 0) {
      const message = `"${text}" is taken as a call to ${tool}. Write ${tool}() in the nodes that are calls.`;
      found.warnings.push({ line, message });
    }
  }
  return found;
}

function mentionsIn(text: string, known: Map<string, string>, odd: string[]): Mention[] {
  const toolOf = (word: string) => known.get(word) ?? known.get(word.toLowerCase());
  const words = (text.match(WORD) ?? []).flatMap((word) => (toolOf(word) ? word : word.split(/[/:]/)));
  return [...words, ...odd.filter((name) => text.includes(name))].flatMap((word) => {
    const tool = toolOf(word);
    const marked = text === word || text.includes(`${word}(`) || text.includes(`\`${word}\``);
    return tool === undefined ? [] : { tool, marked };
  });
}

/** A node that was meant as a call would otherwise be read as prose, and its step would not be enforced. */
function slipIn(text: string, tools: string[]): string | undefined {
  for (const word of text.match(WORD) ?? []) {
    const isCompound = /[a-z]{2}[._][a-z]{2}/i.test(word);
    const isNear = isCompound && tools.some((tool) => distance(word.toLowerCase(), tool.toLowerCase()) <= 2);
    const isAlone = text === word && /^[a-z]\w+(?:\.[a-z]\w+)+$/.test(word);
    if (isNear || isAlone || text.includes(`${word}()`)) return `No tool "${word}".${suggest(word, tools)}`;
  }
  return undefined;
}
