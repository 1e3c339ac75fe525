// The part of the gate that runs under a write's locks: decide, and then execute and record.
import { errorMessage } from "../../core/errors.js";
import type { CallHead } from "../../core/events.js";
import type { Fact } from "../../core/facts.js";
import { showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { never } from "../execution/execution.js";
import { describeUndo } from "../execution/requests.js";
import { RunScope } from "../run-scope.js";
import type { Call } from "../writes/call.js";
import type { EarlierWrite } from "../writes/reuse.js";
import { findApproval, isApproved, listDemands, requestApproval } from "./approval.js";
import { applyContract } from "./contract.js";
import { type Decision, decide, showRefusal } from "./decide.js";
import { execute, finish, type Invocation } from "./execute.js";
import { inTime, liveFacts } from "./live-facts.js";
import { conflict, covers, dependenciesOf, listLocks, takeLocks, type WriteLock } from "./locks.js";
import { getNestedWork } from "./nested.js";
import type { Uncertain } from "./result.js";
import { doubtKey, happened } from "./uncertain.js";

type Admission = {
  sources?: Record<string, string[]>;
  requires?: readonly Fact[];
  demand?: string;
  onlyAsk?: true;
  /** Whether it needs no decision, as a built-in tool or a call that has passed before. */
  passed?: boolean;
  /** An equal write of which it may be a repeat. */
  repeats?: EarlierWrite;
};

/** How often an idempotent write runs again by itself after no result came, before anyone is asked. */
const MAX_RERUNS = 2;

export async function admit(
  run: RunScope,
  invocation: Invocation,
  admission: Admission,
): Promise<Call | Uncertain | undefined> {
  const { tool, head } = invocation;
  const { passed, requires, onlyAsk, repeats } = admission;
  if (onlyAsk && passed) return undefined;
  if (!tool.writes && !onlyAsk && (passed || isPlainRead(run, tool, head, admission))) return perform(run, invocation);
  const refuse = (error: string) => (onlyAsk ? undefined : finish(run, head, { status: "refused", error }));
  // A sub-agent's call holds no lock, since its own writes take theirs.
  const needed = () =>
    tool.writes && !onlyAsk && !getNestedWork(tool) ? listLocks(run, tool, head.args, requires) : [];

  for (;;) {
    const locks = needed();
    const taking = takeLocks(run, locks);
    const release = taking instanceof Promise ? await taking : taking;
    if (run.execution.halted) return never();
    if (!release)
      return refuse(`Another write held its lock for over ${run.limits.toolSeconds} s (limits.toolSeconds).`);
    const doubt = passed ? undefined : findConflictingDoubt(run, head, locks);
    let decided: Awaited<ReturnType<typeof judge>> | undefined;
    try {
      if (passed) return await perform(run, invocation);
      decided = doubt ? undefined : await judge(run, tool, head, admission);
      // The rules looked at something that these locks do not protect.
      if (decided && !covers(locks, needed())) continue;
      if (decided?.verdict === "allow") return onlyAsk ? undefined : await perform(run, invocation);
    } finally {
      const releasing = release();
      if (releasing) await run.track(releasing);
    }
    // A session cannot pause, so its call is refused.
    if (doubt && run.scoped.session)
      return refuse(`${showCall(doubt)} may or may not have taken effect. A person must settle that first.`);
    if (doubt) await happened(run, doubt);
    if (!decided) continue;
    if (decided.verdict === "refuse") return refuse(showRefusal(decided.reasons));
    const why = describeUndo(run.state, head) + decided.reasons.map(({ message }) => message).join(" ");
    await requestApproval(run, tool, head, { why, sources: decided.sources, repeats: repeats?.write.key });
  }
}

function isPlainRead(run: RunScope, tool: ReadyTool, { key }: CallHead, { requires, demand }: Admission): boolean {
  const { approval, trusted } = tool.definition;
  return (
    tool.preconditions.length === 0 && !requires?.length && !approval && !trusted && !demand && !findApproval(run, key)
  );
}

/** The decision on a call of a live run, with the sources of its arguments that are not trusted. */
export async function judge(
  run: RunScope,
  tool: ReadyTool,
  head: CallHead,
  { sources, requires, demand, repeats }: Admission = {},
): Promise<Decision & { sources?: Record<string, string[]> }> {
  const approval = findApproval(run, head.key);
  const approved = isApproved(approval, head.args);
  const again = repeats && `${repeats.doubt} Approve to make it again, or deny to let the first one stand for it.`;
  const demands = approved ? undefined : listDemands(run, tool, head, approval, { sources, demand: again ?? demand });
  const hasRules = tool.preconditions.length > 0 || requires?.length || (!approved && tool.definition.approval);
  if (!hasRules) return { verdict: demands?.reasons.length ? "ask" : "allow", reasons: [], ...demands };
  const facts = liveFacts(run, dependenciesOf(tool, run.toolbox));
  const deciding = decide(tool, head.args, facts, { requires, approved, demands: demands?.reasons });
  const decision = await inTime(run, deciding).catch(
    (error): Decision => ({
      verdict: "refuse",
      reasons: [{ kind: "broken", message: `its rules could not be checked: ${errorMessage(error)}` }],
    }),
  );
  // A probe that was cut short says nothing of the world.
  if (run.execution.halted) return never();
  // The first write may be the very reason why a precondition fails, and the approver can still let it stand.
  if (again && demands && decision.verdict === "refuse") return { verdict: "ask", ...demands };
  return { ...decision, sources: demands?.sources };
}

/** An uncertain write has released its locks and may still land, so what it could change cannot be checked yet. */
function findConflictingDoubt(run: RunScope, head: CallHead, locks: readonly WriteLock[]): Call | undefined {
  const { calls, decisions } = run.state;
  for (const call of calls.open) {
    if (call.key === head.key || run.execution.writesInFlight.has(call.key)) continue;
    if (decisions.get(doubtKey(call))?.verdict === "not-happened") continue;
    // It may be the write of another agent in this run.
    for (const toolbox of (run.scoped.rootToolbox ?? run.toolbox).withNested()) {
      const tool = toolbox.find(call.tool);
      const scope = new RunScope(run.execution, run.key, { ...run.scoped, toolbox });
      if (tool && !getNestedWork(tool) && conflict(locks, listLocks(scope, tool, call.args))) return call;
    }
  }
  return undefined;
}

async function perform(run: RunScope, invocation: Invocation): Promise<Call | Uncertain> {
  const { tool, head } = invocation;
  const { writesInFlight } = run.execution;
  if (head.write) writesInFlight.add(head.key);
  let invoked = await execute(run, invocation);
  const mayRepeat = () => tool.definition.idempotent && !invocation.signal?.aborted;
  for (let n = 0; invoked.status === "uncertain" && n < MAX_RERUNS && mayRepeat(); n++) {
    invoked = await execute(run, invocation);
  }
  if (head.write) writesInFlight.delete(head.key);
  if (invoked.status === "uncertain") return invoked;
  const call = finish(run, head, invoked.status === "ok" ? applyContract(run, tool, head, invoked) : invoked);
  if (head.write) await run.track(run.execution.commit());
  return call;
}
