// What a guard does with its run when the app's loop asks whether a call waits, makes a call, or ends.
import { JOURNAL_VERSION, type RunSettings } from "../../core/events.js";
import { canonical } from "../../core/json.js";
import type { Outcome } from "../../core/outcome.js";
import { showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { NOT_BORNE_OUT } from "../../runtime/answer.js";
import { audit } from "../../runtime/audit/audit.js";
import { toOutcome } from "../../runtime/audit/outcome.js";
import { wait } from "../../runtime/execution/requests.js";
import { approvalNeeded } from "../../runtime/gate/approval.js";
import { decoded } from "../../runtime/gate/arguments.js";
import { happened, pass } from "../../runtime/gate/gate.js";
import { unmetRefusal } from "../../runtime/gate/probes.js";
import { Run } from "../../runtime/run.js";
import { type AgentConfig, narrowScope, rootScope } from "../../runtime/scope.js";
import type { Call } from "../../runtime/writes/ledger.js";
import type { Conversation } from "./messages.js";
import type { Sitting } from "./sitting.js";
import type { Live } from "./tools.js";

export type Guarded = Run & { execution: Sitting };

/** A key holds neither of the characters that join keys. Providers' ids are left as they are. */
export const keyOf = encodeURIComponent;

const NEVER_ASKED =
  "This approval answers no request in the journal. If it is genuine, give guard() the conversation's id and a journal that every process shares.";
const NOT_APPROVED = "It needs a person's approval, and none was given. Call it again by itself to ask for one.";

/** Brings the journal up to date with the conversation, and gives the run. */
export function catchUp(
  sitting: Sitting,
  agentConfig: AgentConfig,
  settings: RunSettings,
  { said, answers }: Conversation,
  by?: string,
): Guarded {
  const { state } = sitting;
  if (state.length === 0) sitting.append({ type: "start", version: JOURNAL_VERSION, goal: said[0] ?? "", settings });
  // An app may send only the end of a long conversation.
  const unheard =
    said.length > state.rounds.length
      ? said.slice(state.rounds.length)
      : said.slice(-1).filter((text) => !state.words.includes(text));
  if (unheard.length > 0 && state.stop?.why?.startsWith(NOT_BORNE_OUT)) {
    const calls = [...state.calls.unsettled].map(({ key }) => key);
    sitting.append({
      type: "settled",
      key: `told/${state.length}`,
      calls,
      by: "an earlier turn's audit, which reported it",
    });
  }
  for (const text of unheard) sitting.append({ type: "reply", text });

  const scope = narrowScope(rootScope(agentConfig, said.at(-1) ?? "", ""), "", {
    require: settings.require,
    rule: (tool) => doubtOf(run, tool),
  });
  const run = new Run(sitting, "", scope) as Guarded;
  for (const [id, { approved, reason }] of answers) {
    const key = `${keyOf(id)}/approval`;
    const request = state.requests.get(key);
    if (approved || !request || state.decisions.has(key)) continue;
    sitting.append({ type: "decision", key, verdict: "denied", text: reason, by });
    // The SDK makes no call after a denial, so the refusal is recorded here.
    const head = {
      tool: request.tool ?? "",
      args: request.args as Live["args"],
      write: agentConfig.toolbox.find(request.tool ?? "")?.writes || undefined,
    };
    sitting.append({
      type: "result",
      key: keyOf(id),
      head,
      status: "refused",
      denied: true,
      error: `The user said no${reason ? `: ${reason}` : "."}`,
    });
  }
  return run;
}

/** An agent would pause at a write in doubt. The app's loop goes on, and its model would try again under a new id. */
function doubtOf({ state }: Run, tool: ReadyTool): string | undefined {
  const doubt = state.calls.writes.find((call) => call.status === "uncertain" && call.tool === tool.name);
  if (!doubt || tool.definition.idempotent) return undefined;
  return `${showCall(doubt)} may or may not have taken effect. A person must settle that first.`;
}

/** Whether the SDK should ask the user. `own` is what the tool's own needsApproval said. */
export async function waits(
  run: Guarded,
  tool: ReadyTool,
  call: Live,
  answered: boolean,
  own: boolean,
): Promise<boolean> {
  const { key, args } = call;
  if (run.state.requests.has(`${key}/approval`)) return true;
  if (run.state.calls.get(key)) return answered;
  if (answered) {
    refuse(run, tool, call, NEVER_ASKED);
    return true;
  }
  const why = "It needs approval.";
  const request =
    (await approvalNeeded(run, tool, args)) ?? (own && ({ kind: "approval", tool: tool.name, args, why } as const));
  // Nobody is asked about a call that the gate would refuse anyway.
  if (!request || doubtOf(run, tool) || (await unmetRefusal(run, tool, args))) return false;
  await run.execution.unlessWaiting(key, () => wait(run.execution, `${key}/approval`, request));
  return true;
}

/** Takes a call through the gate, or gives what became of it before. */
export async function make(
  run: Guarded,
  tool: ReadyTool,
  call: Live,
  approval: { wanted: boolean; given: boolean; by?: string },
): Promise<Call> {
  const { execution, state } = run;
  const { key, args } = call;
  const request = `${key}/approval`;
  const earlier = state.calls.get(key) ?? state.requests.get(request);
  const spelled = (value: unknown) => canonical(decoded(value as Live["args"], tool.schema.json));
  if (earlier && (earlier.tool !== tool.name || spelled(earlier.args) !== spelled(args))) {
    const before = showCall({ tool: earlier.tool ?? "", args: earlier.args });
    return refuse(
      run,
      tool,
      { key: `${key}/reused-${execution.serial()}`, args },
      `Its id was already used for ${before}.`,
    );
  }
  if (!state.calls.get(key) && !state.decisions.has(request)) {
    if (approval.given) {
      // An app's own `toolApproval` asks the user without consulting the tool, and so without a request of ours.
      const asked = { kind: "approval", tool: tool.name, args, why: "The app asked for approval." } as const;
      await execution.unlessWaiting(key, () => wait(execution, request, asked));
      execution.append({ type: "decision", key: request, verdict: "approved", by: approval.by });
    } else if (earlier || approval.wanted) {
      return refuse(run, tool, call, (await unmetRefusal(run, tool, args)) ?? doubtOf(run, tool) ?? NOT_APPROVED);
    }
  }
  const made = await execution.unlessWaiting(key, () => pass(run, { key, name: tool.name, tool, args, byModel: true }));
  return made ?? state.calls.get(key) ?? refuse(run, tool, call, NOT_APPROVED);
}

function refuse(
  { execution, state }: Run,
  tool: ReadyTool,
  { key, args }: Pick<Live, "key" | "args">,
  error: string,
): Call {
  execution.append({
    type: "result",
    key,
    head: { tool: tool.name, args, write: tool.writes || undefined },
    status: "refused",
    error,
  });
  return state.calls.get(key) as Call;
}

/** Audits the run, and records that as its stop. */
export async function conclude(run: Guarded, answer: string | undefined): Promise<Outcome> {
  const { execution, state } = run;
  for (const call of state.calls.writes.filter(({ status }) => status === "uncertain")) {
    if ((await execution.unlessWaiting(call.key, () => happened(run, call))) !== false) continue;
    execution.append({ type: "result", key: call.key, status: "error", error: "It did not take effect." });
  }
  const reasons = execution.paused ? [] : await audit(run);
  const why = [NOT_BORNE_OUT, ...reasons].join("\n");
  if (execution.paused) execution.append({ type: "stop", ...execution.paused, draft: answer });
  else if (reasons.length > 0)
    execution.append({ type: "stop", status: "incomplete", reason: "unverified", why, draft: answer });
  else execution.append({ type: "stop", status: "done", reason: null, answer });
  return toOutcome(run.id, state);
}
