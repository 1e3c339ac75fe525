// The gate and the journal for a loop that Surefoot does not run.

import { type AgentOptions, resolveAgent, type Tools } from "./agent.js";
import { type Approvals, checkApprovals } from "./core/approvals.js";
import type { Policy } from "./core/contracts.js";
import { SurefootError } from "./core/errors.js";
import type { RunEvent, RunSettings } from "./core/events.js";
import type { Journal } from "./core/journal.js";
import { isObject, type JsonObject, toJson } from "./core/json.js";
import { type Limits, resolveLimits } from "./core/limits.js";
import { memory } from "./core/memory-journal.js";
import { checkOptionNames } from "./core/options.js";
import type { Outcome, Pending } from "./core/outcome.js";
import type { Trace } from "./core/trace.js";
import { checkRequirements } from "./runtime/audit/audit.js";
import type { Decided } from "./runtime/execution/decisions.js";
import { newId, toInput } from "./runtime/execution/runner.js";
import type { AgentConfig } from "./runtime/scope.js";
import { type CallResult, conclude, SessionEngine } from "./runtime/session/engine.js";

export type { CallResult };

export type SessionOptions = Policy & {
  tools?: Tools;
  /** The conversation's id, which is the run's. A new one by default. */
  id?: string;
  /** In this process's memory by default. */
  journal?: Journal;
  /** Trusted values that rules and probes can read. A run keeps those that it began with. */
  input?: Record<string, unknown>;
  /** Tools and facts that the audit wants evidence of. */
  require?: string[];
  /** Whether each write with no `approval` of its own waits. */
  askBeforeWrites?: boolean;
  approvals?: Approvals;
  limits?: Partial<Pick<Limits, "toolSeconds" | "parallel">>;
  onEvent?: (event: RunEvent) => void;
  trace?: Trace;
};

/** A request, or its id. It may be left out when only one waits. */
type RequestRef = string | Pick<Pending, "id">;

/** Each of these records a decision, runs nothing, and audits. `by` names who decided. */
export type Decisions = {
  /** `args` edits the call. It runs when it is made again. */
  approve(request?: RequestRef, options?: { by?: string; args?: JsonObject }): Promise<Outcome>;
  deny(request?: RequestRef, options?: { by?: string; reason?: string }): Promise<Outcome>;
  /** Says whether an uncertain write took effect, and with what result. */
  settle(
    request: RequestRef,
    verdict: "happened" | "not-happened",
    options?: { by?: string; result?: unknown },
  ): Promise<Outcome>;
};

export type Session = Decisions & {
  readonly id: string;
  /** Each `id` runs once, and a repeat gets the recorded result. A pending call runs when it comes again, approved. */
  call(tool: string, args: object | undefined, options: { id: string; signal?: AbortSignal }): Promise<CallResult>;
  /** Starts a new turn with the user's words, which `trusted` arguments may then come from. */
  hear(text: string): Promise<void>;
  /** `answer` comes back only if the audit passes. */
  audit(options?: { answer?: string }): Promise<Outcome>;
};

const KEYS = "tools contracts probes id journal input require askBeforeWrites approvals limits onEvent trace".split(
  " ",
);

/** Sessions are made anew for each request, so what they remember by default has to outlive them. */
let sharedJournal: Journal | undefined;

export function session(options: SessionOptions): Session {
  checkOptionNames("A session has no option", options, KEYS);
  const { id = newId(), tools, contracts, probes, onEvent, trace } = options;
  sharedJournal ??= memory();
  const engine = new SessionEngine({
    id,
    journal: options.journal ?? sharedJournal,
    limits: resolveLimits(options.limits),
    approvals: checkApprovals(options.approvals),
    settings: sessionSettings("session", options),
    agentConfig: resolveOnce({ tools, contracts, probes }, options.require),
    onEvent,
    trace,
  });
  return {
    id,
    async call(tool, args = {}, given) {
      const json = toJson(args);
      if (!isObject(json)) throw new SurefootError("usage", `The arguments of ${tool} must be an object.`);
      return engine.call({ id: checkCallId(given?.id, "{ id }"), tool, args: json, signal: given.signal });
    },
    hear: (text) =>
      engine.work({ said: [] }, ({ execution }) => execution.append({ type: "reply", text: String(text) })),
    audit: ({ answer } = {}) => engine.work({}, (run) => conclude(run, answer)),
    ...toDecisions((request, decided) => engine.decide(request, decided)),
  };
}

export function sessionSettings(
  strategy: "session" | "guard" | "gateway",
  { input, require = [], askBeforeWrites = false }: Pick<SessionOptions, "input" | "require" | "askBeforeWrites">,
): RunSettings {
  return { input: toInput(input), require: [...require], askBeforeWrites, recipe: { strategy } };
}

export function resolveOnce(options: AgentOptions, require: readonly string[] = []): () => Promise<AgentConfig> {
  let resolved: Promise<AgentConfig> | undefined;
  return () => {
    resolved ??= resolveAgent(options).then((agentConfig) => {
      checkRequirements(require, agentConfig.toolbox);
      return agentConfig;
    });
    return resolved;
  };
}

/** Without an id, a call that is sent twice cannot be told from two calls. */
export function checkCallId(id: unknown, option: string): string {
  if (typeof id === "number" || (typeof id === "string" && id !== "")) return String(id);
  throw new SurefootError("usage", `Each call needs an id, so that it runs only once. Give ${option}.`);
}

export function toDecisions(decide: (request: string | undefined, decided: Decided) => Promise<Outcome>): Decisions {
  const record = async (
    verb: string,
    keys: string[],
    request: RequestRef | undefined,
    given: object,
    decided: Decided,
  ) => {
    checkOptionNames(`${verb} has no option`, given, ["by", ...keys]);
    return decide(typeof request === "object" ? request.id : request, decided);
  };
  return {
    approve: (request, given = {}) =>
      record("approve", ["args"], request, given, { verdict: "approved", args: given.args, by: given.by }),
    deny: (request, given = {}) =>
      record("deny", ["reason"], request, given, { verdict: "denied", text: given.reason, by: given.by }),
    settle: (request, verdict, given = {}) =>
      record("settle", ["result"], request, given, { verdict, result: given.result, by: given.by }),
  };
}
