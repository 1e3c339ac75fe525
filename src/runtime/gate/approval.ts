// The reasons to ask that come from the run and not from a contract's rules, and the request that is then raised.
import type { CallHead, EventOf } from "../../core/events.js";
import { canonical, type JsonObject } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { wait } from "../execution/requests.js";
import type { RunScope } from "../run-scope.js";
import { writtenArguments } from "../writes/call.js";
import type { DecisionReason } from "./decide.js";
import { getNestedWork } from "./nested.js";
import { untrusted } from "./provenance.js";
import type { Result } from "./result.js";

export type Demands = { reasons: DecisionReason[]; sources?: Record<string, string[]> };

/** The latest request for a call's approval, and its decision if there is one. */
export type Approval = { request: EventOf<"request">; decision: EventOf<"decision"> | undefined };

export function findApproval({ state }: RunScope, key: string): Approval | undefined {
  const request = state.approvals.size > 0 ? state.approvals.get(key) : undefined;
  return request && { request, decision: state.decisions.get(request.key) };
}

/** An approval covers the arguments that were shown, or those that the approver wrote. */
export function isApproved(approval: Approval | undefined, args: JsonObject): boolean {
  if (approval?.decision?.verdict !== "approved") return false;
  const { request, decision } = approval;
  return decision.args !== undefined || request.unparsed === true || canonical(request.args) === canonical(args);
}

export function listDemands(
  run: RunScope,
  tool: ReadyTool,
  head: CallHead,
  approval: Approval | undefined,
  given: { sources?: Record<string, string[]>; demand?: string },
): Demands {
  const sources = untrusted(run, tool, head.args, given.sources, writtenArguments(head));
  const reasons = Object.entries(sources ?? {}).map(
    ([name, from]): DecisionReason => ({
      kind: "trusted",
      message: `"${name}" must come from you, but came from ${from.join(" and ")}.`,
    }),
  );
  const ask = (message: string) => reasons.push({ kind: "run", message });
  if (given.demand) ask(given.demand);
  if (isTransformedTwice(run, head)) ask("Its schema would change a value that the first write's had changed already.");
  // A call that has been put to someone goes on waiting, even if the reason has since gone away.
  if (approval) ask(approval.decision ? "Its arguments have changed since it was approved." : approval.request.why);
  if (tool.writes && run.execution.options.askEveryWrite && !getNestedWork(tool) && reasons.length === 0)
    ask("Every write needs approval here.");
  if (!tool.writes || run.scoped.approved) return { reasons, sources };
  if (run.state.deniedTools.has(tool.name)) ask(`An earlier call to ${tool.name} was denied.`);
  // A sub-agent's own writes each ask for themselves.
  const byDefault = run.asksFirst && tool.definition.approval === undefined && !getNestedWork(tool);
  if (byDefault && reasons.length === 0) ask("It is a write, and writes ask first.");
  return { reasons, sources };
}

/** An undo gets the arguments that its write really had, so dollars that became cents could be multiplied again. */
function isTransformedTwice({ state }: RunScope, head: CallHead): boolean {
  const write = head.undoes && head.written && !head.asked ? state.calls.get(head.undoes) : undefined;
  if (!write) return false;
  const changes = ({ written = {}, args }: CallHead) =>
    Object.entries(written).flatMap(([name, from]) => {
      const to = args[name];
      return typeof from !== "object" && typeof from === typeof to && from !== to ? { from, to } : [];
    });
  return changes(head).some(({ from }) => changes(write).some(({ to }) => to === from));
}

/** Never returns: once the request is decided, the call passes the gate afresh. */
export async function requestApproval(
  run: RunScope,
  tool: ReadyTool,
  head: CallHead,
  details: Pick<EventOf<"request">, "why" | "sources" | "repeats">,
): Promise<void> {
  const { execution, state } = run;
  const earlier = findApproval(run, head.key);
  if (earlier && !earlier.decision) return void (await wait(execution, earlier.request.key, earlier.request));
  const key = `${head.key}/approval${earlier ? `-${state.requests.size + 1}` : ""}`;
  const { approver } = tool.definition;
  const { args, written } = head;
  await wait(execution, key, {
    kind: "approval",
    call: head.key,
    tool: tool.name,
    args,
    ...(written && { written }),
    ...(head.write && { write: true }),
    ...(approver && { approver }),
    ...details,
  });
}

export function denial({ request, decision }: Approval): Result {
  if (decision?.expired)
    return { status: "refused", denied: true, error: "The request expired before anyone approved it." };
  const who = request.approver ? `The ${request.approver}` : "The user";
  return { status: "refused", denied: true, error: `${who} said no${decision?.text ? `: ${decision.text}` : "."}` };
}
