// The rows of a run's timeline as terminal lines, live and for `show`.
import type { JournalEvent } from "../core/events.js";
import { clip } from "../core/show.js";
import { textOfReply } from "../runtime/model/reply.js";
import { showScores } from "../strategies/grounded/table.js";
import type { RunHistory } from "../views/history.js";
import { toRow } from "../views/timeline.js";
import { colorsFor, oneLine, safe } from "./terminal.js";

/** The printed outcome covers these, or they would only be noise. */
const HIDDEN = new Set<JournalEvent["type"]>(["intent", "stop", "tell", "request", "settled", "workflow"]);

/** `plans` says whether to print a plan's text, which a live checklist makes needless. */
export function timeline(run: RunHistory, stream: NodeJS.WriteStream, plans: boolean) {
  const { bold, dim, green, red, yellow } = colorsFor(stream);
  const block = (title: string, text: string) =>
    `${bold(title)}\n${dim(safe(clip(text.trimEnd(), 4000, "\n…\n")).replace(/^/gm, "  "))}`;

  return (event: JournalEvent): string | undefined => {
    if (event.type === "step" && event.status === "skipped" && plans) return dim(`– ${oneLine(event.title)} (skipped)`);
    const row = HIDDEN.has(event.type) ? undefined : toRow(run, { id: 0, event });
    if (!row) return undefined;
    const [title, detail] = [oneLine(row.title), oneLine(row.detail)];
    const tags = row.tags.filter((tag) => tag !== "write").map((tag) => dim(` [${oneLine(tag)}]`));
    switch (event.type) {
      case "ask": {
        const thought = event.parts.some(({ type }) => type === "tool-call") && textOfReply(event.parts);
        return thought ? dim(oneLine(clip(thought, 400))) : undefined;
      }
      case "result":
        if (run.state.calls.get(event.key)?.aside) return undefined;
        if (event.status !== "ok") return `${red("✗")} ${title} ${red(`${row.state}: ${detail}`)}${tags.join("")}`;
        return `${row.state === "undone" ? yellow("↩") : green("✓")} ${title} ${dim(clip(detail, 120))}${tags.join("")}`;
      case "plan":
      case "program":
        return plans || event.type === "program" ? block(title, event.text) : undefined;
      case "scores":
        return dim(safe(showScores(event).join("\n")));
      default:
        if (event.type === "verdict" && event.by === "audit" && event.passed) return undefined;
        return `${(row.state === "failed" ? yellow : bold)(title)}${detail && ` ${detail}`}${tags.join("")}`;
    }
  };
}
