// A session: a run that someone else's loop feeds one call at a time. session(), guard() and the gateway are built on it.

import { SurefootError } from "../../core/errors.js";
import type { RunSettings } from "../../core/events.js";
import { copyJson, type Json, type JsonObject } from "../../core/json.js";
import type { CallStatus, Outcome } from "../../core/outcome.js";
import { showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { audit } from "../audit/audit.js";
import { toOutcome } from "../audit/outcome.js";
import { failedAudit } from "../ending.js";
import { checkEdit, type Decided, decisionEntry } from "../execution/decisions.js";
import { toStop } from "../execution/drive.js";
import type { ExecutionOptions, Stop } from "../execution/execution.js";
import { denyExpired } from "../execution/expiry.js";
import { checkId, notFound } from "../execution/runs.js";
import { findApproval } from "../gate/approval.js";
import { decoded } from "../gate/arguments.js";
import { finish } from "../gate/execute.js";
import { isSameCall, type Proposal, pass, requestedCall } from "../gate/gate.js";
import { doubtKey } from "../gate/uncertain.js";
import { Run } from "../run.js";
import { type AgentConfig, rootScope } from "../scope.js";
import { within } from "../writes/call.js";
import { adopt, handBack, recordedKey } from "./adoption.js";
import { hear, recordDenials, settleDoubts } from "./catch-up.js";
import type { SessionExecution } from "./execution.js";
import { SessionQueue } from "./queue.js";

export type SessionRun = Run & { execution: SessionExecution };

export type CallResult = {
  status: CallStatus | "pending";
  value: Json;
  /** Why there is no value, in words for the model. */
  error?: string;
  /** For a call that is pending or uncertain, the id of the request to decide. */
  request?: string;
};

export type SessionCall = Pick<Proposal, "args" | "run" | "signal" | "parsed" | "demand" | "onlyAsk"> & {
  id: string;
  tool: string;
  /** Lets it take over the request of an equal call that was told to wait. */
  adopts?: boolean;
};

export type EngineOptions = ExecutionOptions & {
  id: string;
  settings: RunSettings;
  /** Asked before each piece of work, so that the tools can change. */
  agentConfig(): Promise<AgentConfig>;
};

/** The strategies in the recipes of runs that nothing but their own loop can drive. */
export const SESSION_STRATEGIES: readonly unknown[] = ["session", "guard", "gateway"];

const DECIDED: Stop = { status: "incomplete", reason: "interrupted", why: "The decision is recorded. Resume the run." };

/** A key holds none of the characters that join keys. Providers' ids are left as they are. */
export const callKey = (id: string): string => encodeURIComponent(id.toWellFormed());

export class SessionEngine {
  readonly #options: EngineOptions;
  readonly #queue: SessionQueue;

  constructor(options: EngineOptions) {
    checkId(options.id);
    this.#options = options;
    this.#queue = new SessionQueue(options.id, options);
  }

  /** Owns the run while `work` goes on. Work with a `key` overlaps other such work, and all else is alone. */
  async work<T>(
    { key, said = [] }: { key?: string; said?: readonly string[] },
    work: (run: SessionRun) => Promise<T> | T,
  ): Promise<T> {
    const agentConfig = await this.#options.agentConfig();
    return this.#queue.take(key ?? "", key !== undefined, async (execution) => {
      const { state } = execution;
      const strategy = state.settings.recipe?.strategy;
      if (state.length > 0 && !SESSION_STRATEGIES.includes(strategy)) {
        throw new SurefootError("usage", `The run "${execution.id}" is an agent's, and no session. Choose another id.`);
      }
      hear(execution, this.#options.settings, said);
      const scoped = rootScope(agentConfig, state.rounds.at(-1)?.said ?? "", "");
      const rules = [(tool: ReadyTool) => doubtRefusal(run, tool)];
      const run = new Run(execution, "", { ...scoped, require: this.#options.settings.require, rules, session: true });
      denyExpired(execution);
      recordDenials(run);
      if (state.calls.open.size > 0) await settleDoubts(run, execution, false);
      return work(run as SessionRun);
    });
  }

  call(call: SessionCall): Promise<CallResult> {
    return this.work({ key: callKey(call.id) }, async (run) => toCallResult(run, await makeCall(run, call)));
  }

  /** Records a decision, and runs nothing. */
  decide(request: string | undefined, decided: Decided): Promise<Outcome> {
    return this.work({}, async (run) => {
      await recordDecision(run, request, decided);
      return conclude(run);
    });
  }
}

/** Records a decision for someone who has only the journal. The run's own program acts on it later. */
export async function decideInJournal(
  id: string,
  options: ExecutionOptions,
  request: string | undefined,
  decided: Decided,
): Promise<Outcome> {
  const state = await new SessionQueue(id, options).take("", false, async (execution) => {
    if (execution.state.length === 0) throw notFound(id);
    const entry = decisionEntry(id, execution.state, request, decided);
    if (!entry) return execution.state;
    execution.append(entry);
    const isSession = SESSION_STRATEGIES.includes(execution.state.settings.recipe?.strategy);
    if (!isSession) execution.append({ type: "stop", ...(execution.paused ?? DECIDED) });
    return execution.state;
  });
  return toOutcome(id, state);
}

export async function recordDecision(run: SessionRun, request: string | undefined, decided: Decided): Promise<void> {
  const entry = decisionEntry(run.id, run.state, request, decided);
  await checkEdit(entry, run.state, run.toolbox);
  if (entry) run.execution.append(entry);
  recordDenials(run);
}

/** Takes a call through the gate, or finds what became of it before. Gives the key under which it is recorded. */
export async function makeCall(run: SessionRun, call: SessionCall): Promise<string> {
  const { id, tool: name, adopts, ...proposal } = call;
  const tool = run.toolbox.find(name);
  const args = tool && !call.parsed ? decoded(call.args, tool.schema.json) : call.args;
  const asked = { tool: tool?.name ?? name, args };
  const own = recordedKey(run, callKey(id));
  const approval = findApproval(run, own);
  const earlier = run.state.calls.get(own) ?? (approval && requestedCall(approval));
  if (earlier && !isSameCall(earlier, asked)) {
    const key = `${own}/reused-${run.execution.serial()}`;
    if (!call.onlyAsk) refuse(run, key, asked, `Its id was already used for ${showCall(earlier)}.`);
    return key;
  }
  const key = (!earlier && adopts && !call.onlyAsk && adopt(run, own, asked)) || own;
  const made = await run.execution.unlessWaiting(key, () => pass(run, { ...proposal, key, name, tool, byModel: true }));
  if (!made && adopts && !call.onlyAsk) handBack(run, key);
  return key;
}

export function refuse(run: Run, key: string, { tool, args }: { tool: string; args: JsonObject }, error: string): void {
  void finish(
    run,
    { key, tool, args, write: run.toolbox.find(tool)?.writes || undefined },
    { status: "refused", error },
  );
}

export function toCallResult({ state }: Run, key: string): CallResult {
  const call = state.calls.get(key);
  if (call && call.status !== "uncertain") {
    const { status, value, error, settled, noResult } = state.calls.original(call);
    // The model of a session has no other way to hear of a settlement.
    if (settled !== undefined && noResult) return { status, value: "It took effect, but its result is not known." };
    return { status, value: copyJson(value), ...(status !== "ok" && { error }) };
  }
  const waiting = [...state.undecided.values()].filter((request) => within(request.key, key));
  const request = waiting.find(({ kind }) => kind === "uncertain") ?? waiting[0];
  if (request?.kind === "uncertain") {
    const error = `It is not known whether the call took effect, so do not make it again. ${call?.error ?? ""}`.trim();
    return { status: "uncertain", value: null, error, request: request.id };
  }
  const who = request?.approver ? `the approval of a ${request.approver}` : "approval";
  const error = `It has not run: it waits for ${who}. ${request?.why ?? ""} Make the same call again once it is approved.`;
  return { status: "pending", value: null, error, request: request?.id };
}

/** An agent would pause at a write in doubt. A session's loop goes on, and its model would try again under a new id. */
function doubtRefusal({ state, execution }: Run, tool: ReadyTool): string | undefined {
  if (tool.definition.idempotent) return undefined;
  for (const call of state.calls.open) {
    if (call.tool !== tool.name || call.nested || execution.writesInFlight.has(call.key)) continue;
    if (state.decisions.get(doubtKey(call))?.verdict === "not-happened") continue;
    return `${showCall(call)} may or may not have taken effect. A person must settle that first.`;
  }
  return undefined;
}

/** Audits the run, and records that as its stop. */
export async function conclude(run: SessionRun, answer?: string): Promise<Outcome> {
  const { execution, state } = run;
  await settleDoubts(run, execution, true);
  const reasons = execution.paused ? [] : [...(await audit(run)), ...listUnfinished(run)];
  if (execution.paused) execution.append({ type: "stop", ...execution.paused, draft: answer });
  else if (reasons.length > 0) execution.append({ type: "stop", ...toStop(failedAudit(reasons, answer)) });
  else execution.append({ type: "stop", status: "done", reason: null, answer });
  return toOutcome(run.id, state);
}

function listUnfinished(run: Run): string[] {
  const { unmade, calls, round } = run.state;
  const approved = [...unmade].flatMap((key) => findApproval(run, key) ?? []);
  return [
    ...approved.map((approval) => `${showCall(requestedCall(approval))} was approved, and has not been made again.`),
    ...[...calls.open].flatMap((call) => (call.round === round ? `${showCall(call)} has not finished.` : [])),
  ];
}
