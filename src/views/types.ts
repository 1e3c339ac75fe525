// The shapes of the views. They import no runtime code, so that the browser app can use them.
import type { RunHead } from "../core/journal.js";
import type { CallStatus, NotDone, Outcome, Pending, Shortfall } from "../core/outcome.js";
import type { Paged } from "./paging.js";

/** How a step, a call or a node of a workflow stands now. A node is `possible` if the calls do not tell whether it was passed. */
export type State =
  | "todo"
  | "running"
  | "waiting"
  | "done"
  | "skipped"
  | "failed"
  | "refused"
  | "uncertain"
  | "undone"
  | "stopped"
  | "possible";

/** `uncertain` marks a run that was interrupted during a write, and so needs a user. */
export type RunRow = RunHead & { uncertain?: true };

/** `plan` marks a review whose text is a plan, which the editor can open. */
export type PendingView = Pending & { key: string; plan?: true };

/** An outcome without its list of calls, and with what there is to see of the run. */
export type RunView = Omit<Outcome, "calls" | "pending" | "notDone"> & {
  goal: string;
  /** The last thing that the user said after the goal. */
  reply: string | null;
  started: number;
  updated: number;
  /** How many events this view sums up: the place from which to follow the stream. */
  events: number;
  calls: Record<CallStatus, number>;
  pending: PendingView[];
  /** `call` is the write as the receipt spells it. */
  notDone: (NotDone & { call: string })[];
  /** Why this server could not resume the run, where the journal does not say. */
  fault: string | null;
  /** This server has handed the run to a worker, or is starting it, and it has no owner yet. */
  queued: boolean;
  /** Another program has this run's tools or its loop. This server only records decisions on it. */
  elsewhere: boolean;
  /** A session that is between calls. */
  unaudited: boolean;
  canRetry: boolean;
  waitsForModel: boolean;
  /** A `nested` plan splits one step of another. */
  plans: { key: string; revises: string | null; nested: boolean }[];
  programs: string[];
  has: { workflow: boolean; trials: boolean; scores: boolean };
};

export type GraphView = {
  /** `perhaps` is the state of a call that was made at this node or at another with the same tool. */
  nodes: { id: string; label: string; detail?: string; state?: State; perhaps?: State; line?: number }[];
  edges: { from: string; to: string; label?: string; taken?: boolean; possible?: boolean }[];
};

export type StepView = {
  line: number;
  depth: number;
  title: string;
  /** The step's keys as the plan writes them: `["call", "fridge.count({})"]`. */
  keys: [string, string][];
  state: State;
  why?: string;
  /** The prefix of its calls' keys, once it has started. */
  scope?: string;
  /** Its calls that an approver changed, with the arguments that they then had. */
  edited: string[];
  /** What its last call returned, clipped. */
  result?: string;
};

/** The graph of the turn with this `key`. `path` names the nodes that it is sure to have passed. */
export type WorkflowView = { key: string; graph: GraphView; path: string[]; turns: { key: string; said: string }[] };

/** A line of the timeline. Its texts are clipped: the events with its key hold the whole. */
export type Row = {
  /** The place of its first event in the run, from 1. */
  id: number;
  kind: "thought" | "call" | "person" | "audit" | "note";
  key?: string;
  title: string;
  detail: string;
  tags: string[];
  state?: State;
  /** Whether there is a model's context to open: a reply's, or that of a call that failed. */
  hasContext: boolean;
  start: number;
  /** `null` while it has not ended. */
  end: number | null;
};

export type TimelineView = Paged<Row> & { total: number };

export type TrialView = {
  key: string;
  trial: number;
  state: State;
  /** The lessons that it began with. */
  lessons: string[];
  reason?: Shortfall;
  faults: { by?: string; reason: string }[];
  /** The failed writes of earlier trials that still blocked it. */
  earlier: string[];
  learned: { text: string; rule?: string }[];
};
