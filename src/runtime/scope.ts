// What holds in one part of a run, and how a strategy narrows it for a part within.
import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { CallHead } from "../core/events.js";
import type { JsonObject } from "../core/json.js";
import type { Model } from "../core/model.js";
import type { Prices } from "../core/prices.js";
import type { Schema } from "../core/schema.js";
import type { ReadyTool, Toolbox } from "../core/toolbox.js";
import type { Call } from "./writes/call.js";

/** Gives the reason to refuse a call, which should say what would be accepted. It is never replayed. */
export type Rule = (tool: ReadyTool, args: JsonObject, key: string) => string | undefined | Promise<string | undefined>;

/** Gives what is still missing before the work is done. Its verdict is recorded. */
export type Check = () => string[] | Promise<string[]>;

export type Sampling = { temperature?: number; topP?: number; maxOutputTokens?: number; seed?: number };

/** Who does the work. An agent that is called as a tool brings its own. */
export type AgentConfig = {
  toolbox: Toolbox;
  model?: Model;
  instructions?: string;
  sampling?: Sampling;
  providerOptions?: SharedV3ProviderOptions;
  prices?: Prices;
};

/** The writes that finished in the scope `from` can stand in for those of the attempt `here`, which is within it. */
export type Reuse = {
  from: string;
  here: string;
  /** Writes whose own steps keep them. They stand in for no other, however equal the two are. */
  kept?: ReadonlySet<Call>;
  /**
   * Of the equal writes that have finished, the one that did this call's work, with any doubt of that. There is none
   * for work that the earlier attempt had left to do. By default it is the first.
   */
  match?(head: CallHead, spare: readonly [Call, ...Call[]]): { write: Call; doubt?: string } | undefined;
};

export type ScopeChanges = {
  /**
   * Makes the scope one part of the job, such as a plan's open step. It gets a context of its own that ends with this
   * text, and its audit sees only its own calls, `require`, `check` and `output`.
   */
  task?: string;
  /** Starts a context of its own. Otherwise asks carry on the enclosing scope's context. */
  fresh?: boolean;
  /** Starts a context that shows nothing that came from a tool: no results, writes, feedback or outer notes. */
  sealed?: boolean;
  /** Text for every fresh context, such as lessons, or a plan with its true state. */
  notes?: string | (() => string);
  /** The calls whose results `notes` shows, so that a context does not list them again. */
  inNotes?: (call: Call) => boolean;
  /** Why the last attempt was sent back. It is told once to each context that is used here. */
  feedback?: string;
  /** Narrows the tools that are offered and allowed. */
  tools?: (tool: ReadyTool) => boolean;
  rule?: Rule;
  check?: Check;
  /** Further tools and facts that the audit wants evidence of. */
  require?: readonly string[];
  /** The schema of the value that the work must end with. */
  output?: Schema;
  model?: Model;
  /** Its calls were approved in advance, as those of a reviewed plan are. A contract can still ask. */
  approved?: boolean;
  /** Text that counts as the user's own for `trusted` arguments: a saved plan. */
  words?: string;
  /** The key of an enclosing scope. Each write that finished there before stands in, once, for an identical one here. */
  reuse?: string;
  kept?: Reuse["kept"];
  match?: Reuse["match"];
  /** For a plan or program: whether it has a call that may equal this write. */
  willCall?: (write: Call) => boolean;
  /** Lets the model put a question to the user. */
  questions?: boolean;
};

export type Scope = AgentConfig & {
  goal: string;
  /** Whether the goal came from another agent and not from the user. */
  delegated?: boolean;
  /** Within a sub-agent, the tools of the whole run. */
  rootToolbox?: Toolbox;
  task?: string;
  page: string;
  sealed?: boolean;
  /** The key of the scope whose calls the audit looks at. */
  audited: string;
  feedback?: { key: string; text: string };
  output?: Schema;
  approved?: boolean;
  questions?: boolean;
  notes: readonly (string | (() => string))[];
  inNotes?: (call: Call) => boolean;
  filters: readonly ((tool: ReadyTool) => boolean)[];
  rules: readonly Rule[];
  checks: readonly Check[];
  require: readonly string[];
  words: readonly string[];
  reuse: readonly Reuse[];
  willCall?: (write: Call) => boolean;
  /** A routine's arguments. Its steps read them as `input`, and contracts and probes never see them. */
  arguments?: JsonObject;
  /** Those of their values that its caller did not have from the user, each with where it came from. */
  tainted?: ReadonlyMap<string, string[]>;
  /** Whether someone else's loop makes the calls. */
  session?: boolean;
  /** Ends the reads in flight here. A write is left to finish, so that it can be undone. */
  cancelsReads?: AbortSignal;
};

/** The scope of a whole job. */
export function rootScope(agentConfig: AgentConfig, goal: string, key: string): Scope {
  const lists = { notes: [], filters: [], rules: [], checks: [], require: [], words: [], reuse: [] };
  return { ...agentConfig, ...lists, goal, page: key || "main", audited: key };
}

export function narrowScope(outer: Scope, key: string, changes: ScopeChanges): Scope {
  const { task, fresh, sealed, feedback, reuse, kept, match } = changes;
  const scope = { ...outer };
  if (task !== undefined) Object.assign(scope, { task, audited: key, require: [], checks: [], output: undefined });
  if (task !== undefined || fresh || sealed) scope.page = key;
  if (sealed) Object.assign(scope, { sealed, notes: [] });
  if (feedback !== undefined) scope.feedback = { key, text: feedback };
  if (changes.notes) scope.notes = [...scope.notes, changes.notes];
  if (changes.tools) scope.filters = [...scope.filters, changes.tools];
  if (changes.rule) scope.rules = [...scope.rules, changes.rule];
  if (changes.check) scope.checks = [...scope.checks, changes.check];
  if (changes.require) scope.require = [...scope.require, ...changes.require];
  if (changes.words) scope.words = [...scope.words, changes.words];
  if (reuse !== undefined) scope.reuse = [{ from: reuse, here: key, kept, match }, ...scope.reuse];
  scope.willCall = changes.willCall ?? scope.willCall;
  scope.inNotes = changes.inNotes ?? scope.inNotes;
  scope.output = changes.output ?? scope.output;
  scope.model = changes.model ?? scope.model;
  scope.approved = changes.approved ?? scope.approved;
  scope.questions = changes.questions ?? scope.questions;
  return scope;
}
