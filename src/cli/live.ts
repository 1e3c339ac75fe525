// A run as it happens, on standard error. A terminal also gets the plan as a checklist, and words as they stream.
import type { RunEvent, StepStatus } from "../core/events.js";
import { clip, showCall } from "../core/show.js";
import { readPlan, type WrittenStep } from "../languages/plan/read.js";
import { colorsFor, oneLine, safe } from "./terminal.js";
import { timeline } from "./timeline.js";

/** `end` leaves the terminal free for other output, until the next event. */
export type LiveView = { hear(event: RunEvent): void; end(): void };

type Row = { title: string; depth: number; status?: StepStatus };

const FRAME_MS = 50;
const DRAFT_LINES = 4;

export async function liveView(): Promise<LiveView> {
  const out = process.stderr;
  const lineOf = timeline(out, !out.isTTY);
  if (!out.isTTY) {
    const hear = (event: RunEvent) => {
      const line = lineOf(event);
      if (line) out.write(`${line}\n`);
    };
    return { hear, end() {} };
  }

  const redraw = (await import("log-update")).createLogUpdate(out, { showCursor: true });
  const { dim, green, red, yellow } = colorsFor(out);
  const marks = { running: yellow("[>]"), done: green("[x]"), failed: red("[!]"), skipped: dim("[-]") };
  /** The plans in view, each with its rows by line. A revision takes the place of the plan before it. */
  const plans = new Map<string, Map<number, Row>>();
  const inFlight = new Map<string, string>();
  const progress = new Map<string, string>();
  let finished: string[] = [];
  let draft = "";
  let heard = false;
  let frame: NodeJS.Timeout | undefined;

  function checklist(most: number): string[] {
    const rows = [...plans.values()].flatMap((plan) => [...plan.values()]);
    const at = rows.findLastIndex(({ status }) => status === "running" || status === "failed");
    const from = Math.max(0, Math.min(at - Math.floor(most / 2), rows.length - most));
    const lines = rows.slice(from, from + most).map(({ title, depth, status }) => {
      return `${"  ".repeat(depth)}${status ? marks[status] : "[ ]"} ${oneLine(clip(title, 100))}`;
    });
    return rows.length > most ? [...lines, dim(`… of ${rows.length} steps`)] : lines;
  }

  function draw(last = false): void {
    clearTimeout(frame);
    frame = undefined;
    redraw.clear();
    for (const line of finished) out.write(`${line}\n`);
    finished = [];
    const steps = checklist(Math.max(5, (out.rows || 24) - 16));
    const calls = [...inFlight].slice(0, 5).map(([key, call]) => yellow(`… ${call} ${progress.get(key) ?? ""}`));
    const words = draft ? safe(draft).split("\n").slice(-DRAFT_LINES).map(dim) : [];
    const lines = last ? steps : [...steps, ...calls, ...words];
    if (lines.length > 0) redraw(lines.join("\n"));
    if (last) redraw.done();
  }

  function hear(event: RunEvent): void {
    const line = lineOf(event);
    if (line) finished.push(line);
    if (event.type === "draft") draft = (draft + event.text).slice(-400);
    else if (event.type === "ask") draft = "";
    else if (event.type === "intent" && !event.aside) inFlight.set(event.key, oneLine(showCall(event, 80)));
    else if (event.type === "progress") progress.set(event.key, oneLine(clip(event.text, 60)));
    else if (event.type === "result") inFlight.delete(event.key);
    else if (event.type === "plan") {
      plans.delete(event.revises ?? "");
      plans.set(event.key, new Map(toRows(readPlan(event.text).steps, 0)));
    } else if (event.type === "step") {
      // After a resume the plan itself was heard by another process.
      const rows = plans.get(event.plan) ?? new Map<number, Row>();
      plans.set(
        event.plan,
        rows.set(event.line, { depth: 0, ...rows.get(event.line), title: event.title, status: event.status }),
      );
    }
    heard = true;
    frame ??= setTimeout(draw, FRAME_MS);
  }

  function end(): void {
    if (heard) draw(true);
    heard = false;
    draft = "";
    inFlight.clear();
  }

  return { hear, end };
}

function toRows(steps: readonly WrittenStep[], depth: number): [number, Row][] {
  return steps.flatMap((step): [number, Row][] => [
    [step.line, { title: step.title, depth }],
    ...toRows(step.steps, depth + 1),
  ]);
}
