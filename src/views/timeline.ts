// A run as rows: what was thought, called, observed, refused and decided, and when.
import type { EventOf, JournalEvent } from "../core/events.js";
import { textOf } from "../core/json.js";
import { showCost } from "../core/prices.js";
import { clip, showCall } from "../core/show.js";
import { type Call, within } from "../runtime/writes/ledger.js";
import type { RunHistory } from "./history.js";
import { awaitedContext } from "./model-call.js";
import { type Paging, paginate } from "./paging.js";
import { callState, stopState, wasEdited } from "./states.js";
import type { Row, State, TimelineView } from "./types.js";

export type TimelineQuery = Paging & { only?: "calls" | "writes" | "problems"; scope?: string; program?: string };

/** The event that opens a row. One try of a call also has its `result`, or is `lost` if the run stopped without one. */
type Line = { id: number; event: JournalEvent; result?: EventOf<"result">; lost?: boolean };

const HIDDEN = new Set<JournalEvent["type"]>(["page", "record", "step", "undoable"]);

export function listLines({ events, running }: RunHistory): Line[] {
  const lines: Line[] = [];
  const inFlight = new Map<string, Line>();
  const lose = (line: Line | undefined) => Object.assign(line ?? {}, { lost: true });
  for (const [n, event] of events.entries()) {
    if (event.type === "stop") for (const line of inFlight.values()) lose(line);
    const begun = event.type === "result" && inFlight.get(event.key);
    if (begun) {
      begun.result = event;
      inFlight.delete(event.key);
    } else if (!HIDDEN.has(event.type)) {
      const line = { id: n + 1, event };
      lines.push(line);
      if (event.type !== "intent") continue;
      lose(inFlight.get(event.key));
      inFlight.set(event.key, line);
    }
  }
  if (!running) for (const line of inFlight.values()) lose(line);
  return lines;
}

export function viewTimeline(run: RunHistory, { only, scope, program, ...paging }: TimelineQuery): TimelineView {
  const tests = {
    calls: (line: Line) => findCall(run, line),
    writes: (line: Line) => findCall(run, line)?.write,
    problems: (line: Line) => ["failed", "refused", "uncertain"].includes(lineState(run, line) ?? ""),
  };
  let lines = listLines(run);
  if (program !== undefined) lines = underProgram(lines, program);
  if (scope !== undefined) lines = lines.filter(({ event }) => "key" in event && within(event.key, scope));
  if (only) lines = lines.filter(tests[only]);
  const { items, more } = paginate(lines, paging);
  return { items: items.flatMap((line) => toRow(run, line) ?? []), more, total: lines.length };
}

function findCall({ state }: RunHistory, { event }: Line): Call | undefined {
  return event.type === "intent" || event.type === "result" ? state.calls.get(event.key) : undefined;
}

function underProgram(lines: Line[], key: string): Line[] {
  const rest = lines.slice(lines.findIndex(({ event }) => event.type === "program" && event.key === key) + 1);
  const next = rest.findIndex(({ event }) => event.type === "program");
  return next < 0 ? rest : rest.slice(0, next);
}

function lineState(run: RunHistory, line: Line): State | undefined {
  const { event, result, lost } = line;
  const call = findCall(run, line);
  // The ledger has how a call ended. An earlier try has no result of its own.
  if (call) return callState(event.type === "result" || result ? call : { ...call, status: "uncertain" }, !lost);
  if (event.type === "verdict") return event.passed ? "done" : "failed";
  return event.type === "stop" && !event.unaudited ? stopState(event) : undefined;
}

export function toRow(run: RunHistory, line: Line): Row | undefined {
  const { id, event, result, lost } = line;
  const [kind, title = "", detail = "", tags = []] = describe(run, line) ?? [];
  if (!kind) return undefined;
  return {
    id,
    kind,
    key: "key" in event ? event.key : undefined,
    title: clip(title, 300),
    detail: clip(detail, 600),
    tags: tags.filter((tag) => typeof tag === "string"),
    state: lineState(run, line),
    hasContext:
      event.type === "ask" || (event.type === "stop" && event.reason === "model" && !!awaitedContext(run, id)),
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

function describe({ state }: RunHistory, { event, result }: Line): Words | undefined {
  switch (event.type) {
    case "intent":
    case "result": {
      const call = state.calls.get(event.key);
      const end = event.type === "result" ? event : result;
      const observed = end && (end.status === "ok" ? `→ ${textOf(end.value)}` : end.error);
      const tags = [call?.write && "write", call?.aside, call?.undoes && "undo", call?.undone && "undone"];
      return [
        "call",
        call ? showCall(call) : event.key,
        observed,
        [...tags, call && wasEdited(call) && "edited", call?.reused && "reused"],
      ];
    }
    case "ask": {
      const said = event.parts
        .flatMap((part) => ("text" in part ? [part.text] : []))
        .join(" ")
        .trim();
      const calls = event.parts.flatMap((part) => (part.type === "tool-call" ? [part.toolName] : []));
      const tags = [
        `${event.tokens[0] + event.tokens[1]} tokens`,
        event.cost !== undefined && showCost(event.cost),
        event.cutOff && "cut off",
      ];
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
      return [
        "person",
        VERDICTS[event.verdict],
        event.verdict === "approved" ? "" : event.text,
        [event.by && `by ${event.by}`, (event.args || (event.verdict === "approved" && event.text)) && "edited"],
      ];
    case "verdict":
      return ["audit", `${JUDGES[event.by]} ${event.passed ? "passed it" : "sent it back"}`, event.reasons.join(" ")];
    case "stop":
      if (event.unaudited) return ["note", "Between calls", event.why];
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
    case "shortfall":
      return [
        "note",
        "The trial failed",
        event.faults.join(" ") || "An earlier trial's failed write still counts.",
        [event.reason],
      ];
    case "lesson":
      return ["note", "Lesson", event.text, [event.rule && `rule: ${event.rule}`]];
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
      return undefined;
  }
}
