// Puts each call of a conversation to the gate's preconditions, with the log as the source of facts.
import { checkPreconditions, type DecisionReason } from "../../runtime/gate/decide.js";
import type { Conversation, LoggedCall } from "./conversation.js";
import { LoggedFacts } from "./facts.js";
import type { Found, LogPolicy } from "./policy.js";

/** A rule as it is written, and its message if it has one. */
export type Finding = { rule: string; message: string };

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
    const { reasons, gaps } = hasRules && !call.aside ? await check(found, call, facts) : { reasons: [], gaps: [] };
    const { writes, failed } = facts.add(call, found?.tool);
    if (call.aside) continue;
    const verdict = (["broken", "unknown"] as const).find((one) => reasons.some(({ kind }) => kind === one)) ?? "kept";
    const deciding = reasons.filter(({ kind }) => kind === verdict);
    const findings = deciding.map(({ rule = "" }) => ({
      rule,
      message: found?.tool.preconditions.find(({ text }) => text === rule)?.message ?? rule,
    }));
    // Several rules often lack the same read.
    const causes = verdict === "unknown" && gaps.length > 0 ? gaps : deciding.map(({ message }) => message);
    const reason = [...new Set(causes)].map((text) => (/[.!?]$/.test(text) ? text : `${text}.`)).join(" ") || null;
    judged.push({ tool: found?.tool.name ?? call.tool, call, writes, hasRules, failed, verdict, reason, findings });
  }
  return { id, place, calls: judged };
}

async function check({ tool, toolbox }: Found, call: LoggedCall, logged: LoggedFacts) {
  const unknown = (rule: string): DecisionReason[] => [{ kind: "unknown", rule, message: "" }];
  if (call.garbled) return { reasons: unknown("(unreadable arguments)"), gaps: ["Its arguments are no JSON object"] };
  const facts = logged.before(call, toolbox);
  const reasons = await checkPreconditions(tool, call.args, facts, { all: true });
  // A rule may have caught the error, and then its "true" rests on nothing.
  const isUnfounded = facts.gaps.length > 0 && reasons.length === 0;
  return { reasons: isUnfounded ? unknown("(a rule that went on without its read)") : reasons, gaps: facts.gaps };
}
