// Puts each call of a conversation to the gate's preconditions, with the log as the source of facts.
import { checkPreconditions, type DecisionReason } from "../../runtime/gate/decide.js";
import type { Conversation, LoggedCall } from "./conversation.js";
import { LoggedFacts } from "./facts.js";
import type { Found, LogPolicy } from "./policy.js";

/** `message` is the same for every call that the rule stops, and `reason` speaks of this one. */
export type Finding = { rule: string; message: string; reason: string };

export type JudgedCall = {
  /** The config's name for it, if it has one. */
  tool: string;
  call: LoggedCall;
  writes: boolean;
  hasRules: boolean;
  failed: boolean;
  verdict: "kept" | "broken" | "unknown";
  reason: string | null;
  /** The rules that gave the verdict. */
  findings: Finding[];
};

export type JudgedRun = { id: string; place?: string; calls: JudgedCall[] };

export async function judge(policy: LogPolicy, { id, place, input, calls }: Conversation): Promise<JudgedRun> {
  const facts = new LoggedFacts(input);
  const judged: JudgedCall[] = [];
  for (const call of calls) {
    const found = await policy.find(call.tool);
    const hasRules = found !== undefined && found.tool.preconditions.length > 0;
    const reasons = hasRules && !call.aside ? await check(found, call, facts) : [];
    const { writes, failed } = facts.add(call, found?.tool);
    if (call.aside) continue;
    const verdict = (["broken", "unknown"] as const).find((one) => reasons.some(({ kind }) => kind === one)) ?? "kept";
    const findings = reasons
      .filter(({ kind }) => kind === verdict)
      .map(({ rule = "", message }) => ({
        rule,
        message: found?.tool.preconditions.find(({ text }) => text === rule)?.message ?? rule,
        reason: /[.!?]$/.test(message) ? message : `${message}.`,
      }));
    const reason = findings.map((one) => one.reason).join(" ") || null;
    judged.push({ tool: found?.tool.name ?? call.tool, call, writes, hasRules, failed, verdict, reason, findings });
  }
  return { id, place, calls: judged };
}

async function check({ tool, toolbox }: Found, call: LoggedCall, logged: LoggedFacts): Promise<DecisionReason[]> {
  if (call.garbled)
    return [{ kind: "unknown", rule: "(unreadable arguments)", message: "Its arguments are no JSON object" }];
  const facts = logged.before(call, toolbox);
  const reasons = await checkPreconditions(tool, call.args, facts, { all: true });
  const [gap] = facts.gaps;
  // A rule that is a function may have caught the error, and then its "true" rests on nothing.
  if (gap && reasons.length === 0)
    return [{ kind: "unknown", rule: "(a function)", message: `A rule could not be checked: ${gap}` }];
  return reasons;
}
