// An outcome as a user reads it.
import { textOf } from "../core/json.js";
import type { NotDone, Outcome, Pending, Usage } from "../core/outcome.js";
import { showCost } from "../core/prices.js";
import { showCall } from "../core/show.js";
import type { ProjectFlags } from "../project/project.js";
import { colorsFor, oneLine, printJson, safe } from "./terminal.js";

const EXIT = { done: 0, incomplete: 1, paused: 3 };
const MAX_LISTED = 20;

/** Gives the exit code. `savedTo` is the file that a plan, which is the answer, went to. */
export function printOutcome(outcome: Outcome, flags: ProjectFlags, savedTo?: string): number {
  if (flags.json) printJson(outcome);
  else process.stdout.write(`${showOutcome(outcome, placeFlags(flags), savedTo)}\n`);
  return EXIT[outcome.status];
}

/** The flags that a suggested command needs in order to find the same run. A URL may hold a password. */
function placeFlags({ config, journal }: ProjectFlags): string {
  const flag = (name: string, value?: string) => (value ? ` --${name} ${quoted(value)}` : "");
  return flag("config", config) + flag("journal", journal?.includes("://") ? "URL" : journal);
}

function showOutcome(outcome: Outcome, place: string, savedTo?: string): string {
  const { status, reason, answer, draft, value, summary, notDone, pending, usage } = outcome;
  const { bold, dim, green, red, yellow } = colorsFor(process.stdout);
  const paint = { done: green, incomplete: red, paused: yellow }[status];
  const id = quoted(outcome.id);
  const next = (text: string) => dim(safe(text));
  return [
    answer !== null && safe(answer),
    answer === null && value !== null && safe(textOf(value)),
    draft !== null && `${red("Draft, which did not pass:")}\n${dim(indented(draft))}`,
    notDone.length > 0 && `${yellow("Not done as asked:")}\n${indented(showNotDone(notDone))}`,
    `${bold(paint(reason ? `${status} (${reason})` : status))} ${next(`run ${outcome.id}, ${showUsage(usage)}`)}\n${indented(summary)}`,
    ...pending
      .slice(0, MAX_LISTED)
      .map((one) => `${safe(showPending(one))}\n${next(commandsFor(id, one).replace(/$/gm, () => place))}`),
    pending.length > MAX_LISTED && `… and ${pending.length - MAX_LISTED} more requests`,
    (reason === "model" || reason === "interrupted") && next(`Carry on with: surefoot resume ${id}${place}`),
    savedTo !== undefined &&
      next(
        `Saved to ${savedTo}. Edit it, then: surefoot run --${/\.m?js$/.test(savedTo) ? "program" : "plan"} ${quoted(savedTo)}${place}`,
      ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function showNotDone(notDone: NotDone[]): string {
  const lines = notDone.slice(0, MAX_LISTED).map((write) => oneLine(`${showCall(write)}: ${write.why}`));
  return [...lines, ...(notDone.length > MAX_LISTED ? [`… and ${notDone.length - MAX_LISTED} more`] : [])].join("\n");
}

function showUsage({ modelCalls, inputTokens, outputTokens, cachedTokens, cost }: Usage): string {
  const calls = `${modelCalls} model call${modelCalls === 1 ? "" : "s"}`;
  const tokens = `${inputTokens + outputTokens} tokens${cachedTokens ? ` (${cachedTokens} cached)` : ""}`;
  if (modelCalls === 0) return `${calls}, ${tokens}`;
  return `${calls}, ${tokens}, ${cost === undefined ? "cost unknown" : showCost(cost)}`;
}

/** Arguments are shown whole, since a user approves just what they see. */
export function showPending({ id, kind, tool, args, why, text }: Pending): string {
  const subject = tool === null ? text : showCall({ tool, args }, Number.POSITIVE_INFINITY);
  return [`Request ${id} (${kind}): ${why}`, subject && indented(subject)].filter(Boolean).join("\n");
}

function commandsFor(run: string, { id, kind, needsResult }: Pending): string {
  if (kind === "question") return `  surefoot reply ${run} "YOUR ANSWER"`;
  if (needsResult) return `  surefoot settle ${run} ${id} happened --result JSON`;
  if (kind === "uncertain")
    return `  surefoot settle ${run} ${id} happened\n  surefoot settle ${run} ${id} not-happened`;
  return `  surefoot approve ${run} ${id}\n  surefoot deny ${run} ${id} --reason "WHY"`;
}

function indented(text: string): string {
  return safe(text.trimEnd()).replace(/^/gm, "  ");
}

/** For a shell, so that a suggested command can be pasted. */
function quoted(text: string): string {
  return /^[\w.:/@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
