const FENCED = /^ {0,3}(`{3,}|~{3,})[ \t]*(\w*)[ \t]*$/;
const STEP = /^\s*(?:[-*+]|\d+[.)])\s/;

/** The plan in a reply: its first code block that holds a list, or else the reply from its heading on. */
export function planIn(reply: string): string {
  const lines = reply.split(/\r\n?|\n/);
  const fences = lines.flatMap((line, n) => (FENCED.test(line) ? [n] : []));
  const keyed = lines.findIndex((line) => /^\s*(?:[-*+]|\d+[.)]) (?:\[.\]|call:)/.test(line));
  for (let k = 0; k < fences.length; k += 2) {
    const from = fences[k] as number;
    if (keyed >= 0 && keyed < from) break;
    // A plan's own code blocks may stand inside the one around it. Only their opening lines name a language.
    let [to, depth] = [k + 1, 0];
    for (; to < fences.length; to++) {
      depth += FENCED.exec(lines[fences[to] as number] ?? "")?.[2] ? 1 : -1;
      if (depth < 0) break;
    }
    const inside = lines.slice(from + 1, fences[to]);
    if (inside.some((line) => STEP.test(line)) && keyed < (fences[to] ?? lines.length))
      return `${inside.join("\n").trim()}\n`;
  }
  const heading = lines.findIndex((line) => line.startsWith("# "));
  const first = keyed >= 0 ? keyed : lines.findIndex((line) => STEP.test(line));
  return `${lines
    .slice(heading >= 0 && heading < first ? heading : 0)
    .join("\n")
    .trim()}\n`;
}
