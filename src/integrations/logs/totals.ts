// The counts at the head of an audit's report.
import type { JudgedRun } from "./judge.js";

type Counts = { calls: number; conversations: number };
export type RuleTotal = { rule: string; message: string; broken: Counts; unknown: Counts };

const MAX_UNGUARDED = 50;

export class Totals {
  conversations = 0;
  calls = 0;
  writes = 0;
  readonly broken: Counts = { calls: 0, conversations: 0 };
  readonly unknown: Counts = { calls: 0, conversations: 0 };
  /** The writes that have no rule. A tool that the config names in another way shows up here. */
  readonly unguarded = new Set<string>();
  readonly #rules = new Map<string, RuleTotal>();

  add({ calls }: JudgedRun): void {
    this.conversations += 1;
    this.calls += calls.length;
    const counted = new Set<Counts>();
    for (const { tool, verdict, findings, writes, hasRules } of calls) {
      if (writes) this.writes += 1;
      if (writes && !hasRules && this.unguarded.size < MAX_UNGUARDED) this.unguarded.add(tool);
      if (verdict === "kept") continue;
      for (const counts of new Set([this[verdict], ...findings.map((one) => this.#total(one)[verdict])])) {
        counts.calls += 1;
        if (!counted.has(counts)) counts.conversations += 1;
        counted.add(counts);
      }
    }
  }

  /** The most broken first. */
  byRule(): RuleTotal[] {
    return [...this.#rules.values()].sort(
      (a, b) => b.broken.calls - a.broken.calls || b.unknown.calls - a.unknown.calls,
    );
  }

  #total({ rule, message }: { rule: string; message: string }): RuleTotal {
    const none = () => ({ calls: 0, conversations: 0 });
    const total = this.#rules.get(rule) ?? { rule, message, broken: none(), unknown: none() };
    this.#rules.set(rule, total);
    return total;
  }
}
