// A run's events as lines, live and for `show`.
import type { RunEvent } from "../core/events.js";
import { textOf } from "../core/json.js";
import { clip, showCall } from "../core/show.js";
import { textOfReply } from "../runtime/model/reply.js";
import { showScores } from "../strategies/grounded/table.js";
import { colorsFor, oneLine, safe } from "./terminal.js";

/** `plans` says whether a plan is shown as text, which it need not be beside a live checklist. */
export function timeline(stream: NodeJS.WriteStream, plans: boolean): (event: RunEvent) => string | undefined {
  const { bold, cyan, dim, green, red, yellow } = colorsFor(stream);
  const sent = new Map<string, { tool: string; args: object; aside?: string }>();
  const short = (text: string, length = 200) => oneLine(clip(text, length));
  const block = (title: string, text: string) =>
    `${bold(title)}\n${dim(safe(clip(text.trimEnd(), 4000, "\n…\n")).replace(/^/gm, "  "))}`;

  return (event) => {
    switch (event.type) {
      case "start":
        return `${bold("Goal")} ${short(event.goal, 400)}`;
      case "reply":
        return `${bold("Reply")} ${short(event.text, 400)}`;
      case "ask": {
        const thinks = event.parts.some(({ type }) => type === "tool-call");
        const thought = thinks && textOfReply(event.parts);
        return thought ? dim(short(thought, 400)) : undefined;
      }
      case "intent":
        sent.set(event.key, event);
        return undefined;
      case "result": {
        const head = event.head ?? sent.get(event.key);
        sent.delete(event.key);
        if (head?.aside) return undefined;
        const call = head ? oneLine(showCall({ tool: head.tool, args: head.args as never })) : "The uncertain call";
        if (event.status !== "ok")
          return `${red("✗")} ${call} ${red(`${event.status === "error" ? "failed" : "refused"}: ${short(event.error ?? "")}`)}`;
        return `${green("✓")} ${call} ${dim(event.reused ? "was done before" : `→ ${short(textOf(event.value), 120)}`)}`;
      }
      case "decision":
        return `${cyan("Decided")} ${event.verdict}${event.by ? ` by ${short(event.by)}` : ""}${event.verdict === "approved" || !event.text ? "" : `: ${short(event.text)}`}`;
      case "plan":
        return plans ? block(event.revises ? "Revised plan" : "Plan", event.text) : undefined;
      case "program":
        return block("Program", event.text);
      case "step":
        return event.status === "skipped" && plans ? dim(`– ${short(event.title)} (skipped)`) : undefined;
      case "verdict":
        if (event.passed) return event.by === "audit" ? undefined : `${green("✓")} ${event.by} passed`;
        return `${yellow(`${event.by} did not pass:`)} ${short(event.reasons.join(" "), 600)}`;
      case "trial":
        return [bold(`Trial ${event.trial}`), ...event.lessons.map((lesson) => dim(`  with: ${short(lesson)}`))].join(
          "\n",
        );
      case "lesson":
        return `${cyan("Lesson")} ${short(event.text, 600)}${event.rule ? ` (rule: ${short(event.rule)})` : ""}`;
      case "scores":
        return dim(safe(showScores(event).join("\n")));
      case "choice":
        return `${cyan(`Strategy ${short(event.strategy)}:`)} ${short(event.why, 400)}`;
      case "warning":
        return yellow(short(event.text, 400));
      case "progress":
        // That of a call is shown beside the call, while it lasts.
        return event.key === "" ? dim(short(event.text)) : undefined;
      case "draft":
      case "stop":
      case "page":
      case "tell":
      case "request":
      case "undoable":
      case "settled":
      case "record":
      case "workflow":
        return undefined;
    }
  };
}
