// A run as it happens, on standard error. A terminal also gets the plan as a checklist, and the reply as it streams.
import type { RunEvent } from "../core/events.js";
import type { Journal } from "../core/journal.js";
import { clip, showCall } from "../core/show.js";
import { MAX_STEPS } from "../languages/plan/read.js";
import { RunHistory, type StepNote } from "../views/history.js";
import { firstSteps, type PlacedStep } from "../views/plan-graph.js";
import { planText, viewSteps } from "../views/steps.js";
import type { State } from "../views/types.js";
import { colorsFor, oneLine, safe } from "./terminal.js";
import { timeline } from "./timeline.js";

const FRAME_MS = 50;
const DRAFT_LINES = 4;

/** `id` names a run that may have events already. */
export async function liveView(journal: Journal, id?: string) {
  const out = process.stderr;
  const run = new RunHistory(id ?? "", id ? await journal.read(id) : []);
  const { dim, green, red, yellow } = colorsFor(out);
  const showEvent = timeline(run, out, !out.isTTY);
  const redraw = out.isTTY && (await import("log-update")).createLogUpdate(out, { showCursor: true });
  const marks: Partial<Record<State, string>> = {
    todo: "[ ]",
    done: green("[x]"),
    failed: red("[!]"),
    skipped: dim("[-]"),
    undone: yellow("[↩]"),
    uncertain: yellow("[?]"),
  };
  const plans = new Map<string, PlacedStep[]>();
  const progress = new Map<string, string>();
  let step: Pick<StepNote, "plan" | "line"> | undefined;
  let finished: string[] = [];
  let draft = "";
  let heard = false;
  let frame: NodeJS.Timeout | undefined;

  /** The steps around the latest one, in its plan. */
  function checklist({ plan, line }: NonNullable<typeof step>, max: number): string[] {
    const all = plans.get(plan) ?? firstSteps(planText(run, plan), MAX_STEPS).steps;
    plans.set(plan, all);
    const from = Math.max(0, Math.min(all.findIndex((one) => one.line === line) - (max >> 1), all.length - max));
    const lines = viewSteps(run, plan, all.slice(from, from + max)).map(({ title, depth, state, why, edited }) => {
      const remark = state === "undone" && why ? ` (${why})` : edited.length > 0 ? " (edited)" : "";
      return `${"  ".repeat(depth)}${marks[state] ?? yellow("[>]")} ${oneLine(clip(title, 100))}${remark && yellow(remark)}`;
    });
    return all.length > max ? [...lines, dim(`… of ${all.length} steps`)] : lines;
  }

  function draw(last = false): void {
    if (!redraw) return;
    clearTimeout(frame);
    frame = undefined;
    redraw.clear();
    for (const line of finished) out.write(`${line}\n`);
    finished = [];
    const steps = step ? checklist(step, Math.max(5, (out.rows || 24) - 16)) : [];
    const calls = run.state.calls.all
      .filter(({ status, aside }) => status === "uncertain" && !aside)
      .slice(-5)
      .map((call) => yellow(`… ${oneLine(`${showCall(call, 80)} ${progress.get(call.key) ?? ""}`)}`));
    const words = draft ? safe(draft).split("\n").slice(-DRAFT_LINES).map(dim) : [];
    const lines = last ? steps : [...steps, ...calls, ...words];
    if (lines.length > 0) redraw(lines.join("\n"));
    if (last) redraw.done();
  }

  function hear(event: RunEvent): void {
    let line: string | undefined;
    if (event.type === "draft") draft = ((event.restart ? "" : draft) + event.text).slice(-400);
    else if (event.type === "progress" && event.key !== "") progress.set(event.key, clip(event.text, 60));
    else if (event.type === "progress") line = dim(oneLine(event.text));
    else {
      run.add(event);
      line = showEvent(event);
    }
    if (event.type === "ask") draft = "";
    if (event.type === "step") step = event;
    if (event.type === "plan") step = { plan: event.key, line: 0 };
    if (line && redraw) finished.push(line);
    else if (line) out.write(`${line}\n`);
    heard = true;
    if (redraw) frame ??= setTimeout(draw, FRAME_MS);
  }

  /** Leaves the terminal free for other output. */
  function end(): void {
    if (heard) draw(true);
    heard = false;
  }

  return { hear, end };
}
