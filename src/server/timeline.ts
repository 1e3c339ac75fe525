// A run as rows: what was thought, called, observed, refused and decided, and when.
import { z } from "zod";
import type { EventOf, JournalEvent } from "../core/events.js";
import { textOf } from "../core/json.js";
import { clip, showCall } from "../core/show.js";
import { within } from "../runtime/writes/ledger.js";
import { paginate, paging } from "./paging.js";
import type { Reading } from "./reader.js";
import { stateAt } from "./summary.js";
import type { Row, State, TimelineView } from "./views.js";

export const timelineQuery = paging.extend({
  only: z.enum(["calls", "writes", "problems"]).optional(),
  scope: z.string().optional(),
  program: z.string().optional(),
});

/** The event that opens a row. A call also has its `result`, or is `lost` if none can come any more. */
type Line = { id: number; event: JournalEvent; result?: EventOf<"result">; lost?: boolean };

const UNSHOWN = new Set<JournalEvent["type"]>(["page", "record", "step", "undoable"]);

export function linesOf({ events, running }: Reading): Line[] {
  const lines: Line[] = [];
  const inFlight = new Map<string, Line>();
  const lose = (line: Line | undefined) => Object.assign(line ?? {}, { lost: true });
  for (const [n, event] of events.entries()) {
    if (event.type === "stop") for (const line of inFlight.values()) lose(line);
    const begun = event.type === "result" && inFlight.get(event.key);
    if (begun) {
      begun.result = event;
      inFlight.delete(event.key);
    } else if (!UNSHOWN.has(event.type)) {
      const line = { id: n + 1, event, result: event.type === "result" ? event : undefined };
      lines.push(line);
      if (event.type !== "intent") continue;
      lose(inFlight.get(event.key));
      inFlight.set(event.key, line);
    }
  }
  if (!running) for (const line of inFlight.values()) lose(line);
  return lines;
}

export function viewTimeline(reading: Reading, query: z.infer<typeof timelineQuery>): TimelineView {
  const { only, scope, program } = query;
  const callOf = ({ event }: Line) =>
    event.type === "intent" || event.type === "result" ? reading.state.calls.get(event.key) : undefined;
  const tests = {
    calls: callOf,
    writes: (line: Line) => callOf(line)?.write,
    problems: (line: Line) => ["failed", "refused", "uncertain"].includes(stateOf(line) ?? ""),
  };
  let lines = linesOf(reading);
  if (program !== undefined) lines = underProgram(lines, program);
  if (scope !== undefined) lines = lines.filter(({ event }) => "key" in event && within(event.key, scope));
  if (only) lines = lines.filter(tests[only]);
  const { items, more } = paginate(lines, query);
  return { items: items.map((line) => toRow(reading, line)), more, total: lines.length };
}

function underProgram(lines: Line[], key: string): Line[] {
  const rest = lines.slice(lines.findIndex(({ event }) => event.type === "program" && event.key === key) + 1);
  const next = rest.findIndex(({ event }) => event.type === "program");
  return next < 0 ? rest : rest.slice(0, next);
}

function stateOf({ event, result, lost }: Line): State | undefined {
  if (result) return ({ ok: "done", error: "failed", refused: "refused" } as const)[result.status];
  if (event.type === "intent") return !lost ? "running" : event.write ? "uncertain" : "stopped";
  if (event.type === "verdict") return event.passed ? "done" : "failed";
  return event.type === "stop" ? stateAt(event) : undefined;
}

function toRow(reading: Reading, line: Line): Row {
  const { id, event, result, lost } = line;
  const [kind, title, detail = "", tags = []] = wordsOf(reading, line);
  return {
    id,
    kind,
    key: "key" in event ? event.key : undefined,
    title: clip(title, 300),
    detail: clip(detail, 300),
    tags: tags.filter((tag) => typeof tag === "string"),
    state: stateOf(line),
    start: event.type === "ask" ? event.at - event.ms : event.at,
    end: event.type === "intent" && !lost ? (result?.at ?? null) : event.at,
  };
}

type Words = [kind: Row["kind"], title: string, detail?: string, tags?: (string | false | undefined)[]];

const ASKS = {
  approval: "Asked for approval",
  review: "Asked for a review",
  question: "Asked you",
  uncertain: "Asked whether it happened",
};
const VERDICTS = {
  approved: "Approved",
  denied: "Denied",
  answered: "Answered",
  happened: "Settled: it happened",
  "not-happened": "Settled: it did not happen",
};
const JUDGES = { audit: "The audit", verify: "The verifier", until: "Your check" };

function wordsOf({ state }: Reading, { event, result }: Line): Words {
  switch (event.type) {
    case "intent":
    case "result": {
      const call = state.calls.get(event.key);
      const observed = result && (result.status === "ok" ? `→ ${textOf(result.value)}` : result.error);
      const tags = [call?.write && "write", call?.aside, call?.undoes && "undo", call?.undone && "undone"];
      return [
        "call",
        call ? showCall(call) : event.key,
        observed,
        [...tags, call?.asked && "edited", call?.reused && "reused"],
      ];
    }
    case "ask": {
      const said = event.parts
        .flatMap((part) => ("text" in part ? [part.text] : []))
        .join(" ")
        .trim();
      const calls = event.parts.flatMap((part) => (part.type === "tool-call" ? [part.toolName] : []));
      const tags = [`${event.tokens[0] + event.tokens[1]} tokens`, event.cutOff && "cut off"];
      return [
        "thought",
        event.model,
        said || (calls.length > 0 ? `Calls ${calls.join(", ")}` : "An empty reply"),
        tags,
      ];
    }
    case "start":
      return ["person", "Goal", event.goal];
    case "reply":
      return ["person", "You said", event.text];
    case "request":
      return ["note", ASKS[event.kind], event.tool ? showCall({ tool: event.tool, args: event.args }) : event.why];
    case "decision":
      return ["person", VERDICTS[event.verdict], event.text, [event.by && `by ${event.by}`, event.args && "edited"]];
    case "verdict":
      return ["audit", `${JUDGES[event.by]} ${event.passed ? "passed it" : "sent it back"}`, event.reasons.join(" ")];
    case "stop":
      return [
        "note",
        { done: "Done", paused: "Paused", incomplete: "Not done" }[event.status],
        event.why,
        [event.reason ?? false],
      ];
    case "tell":
      return ["note", "Told the model", event.text];
    case "settled":
      return ["note", `Settled by ${event.by}`, event.calls.join(", ")];
    case "plan":
      return [
        "note",
        event.revises ? "Revised plan" : "Plan",
        event.text.split("\n", 1)[0]?.replace(/^#+ */, ""),
        [event.saved && "saved"],
      ];
    case "program":
      return ["note", "Program", "", [event.saved && "saved"]];
    case "workflow":
      return ["note", "Workflow"];
    case "trial":
      return ["note", `Trial ${event.trial}`, event.lessons.join(" ")];
    case "lesson":
      return ["note", "Lesson", event.text];
    case "scores":
      return ["note", "Scored the candidates", event.rows[0]?.text];
    case "choice":
      return ["note", `Chose ${event.strategy}`, event.why];
    case "warning":
      return ["note", "Warning", event.text];
    case "page":
    case "record":
    case "step":
    case "undoable":
      return ["note", event.type];
  }
}
