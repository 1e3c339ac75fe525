// How far a plan has come, and that as text for a model's context. A replay builds it again from the journal.
import type { StepStatus } from "../../core/events.js";
import { type Json, textOf } from "../../core/json.js";
import { clip, showCall } from "../../core/show.js";
import { everyStep, type Plan, type Step } from "../../languages/plan/steps.js";
import { clipBytes, showObservation } from "../../runtime/context/observation.js";
import type { Call } from "../../runtime/writes/ledger.js";
import type { Frame } from "./frame.js";

/** What a step, or one round of it, came to. `call` is the call that gave its value. */
export type Finding = {
  step: Step;
  value: Json;
  call?: Call;
  why?: string;
  /** The key and the values of the step's scope. `origin` is the key of an earlier try's, from which it was kept. */
  scope: string;
  origin?: string;
  frame: Frame;
};

export class Progress {
  readonly plan: Plan;
  /** The values of the steps that have an id and stand outside any loop, with those of earlier plans. */
  readonly results: Map<string, Json>;
  readonly statuses = new Map<Step, StepStatus>();
  /** The steps outside any loop that the plan has got past. */
  readonly over = new Set<Step>();
  /** In the order in which they came, with those of earlier plans. */
  readonly findings: Finding[];
  /** The words with which each open step ended. */
  readonly answers = new Map<Step, string | null>();

  /** The open step that each of these scopes worked on. */
  readonly openScopes = new Map<string, Step>();

  /** The step that made each call to a sub-agent or a routine, by the call's key. */
  readonly delegations = new Map<string, Step>();

  /** The steps whose `when` could not be worked out. */
  readonly undecided = new Set<Step>();
  /** The steps that a `when` of their own or of a group kept from running, with those of earlier plans. */
  readonly skipped: Set<Step>;

  readonly #calls = new Set<Call | undefined>();
  #indexed = 0;

  constructor(plan: Plan, earlier?: Progress) {
    this.plan = plan;
    this.results = new Map(earlier?.results);
    this.skipped = new Set(earlier?.skipped);
    this.findings = [...(earlier?.findings ?? [])];
  }

  /** Whether a call gave one of the findings. */
  readonly isFinding = (call: Call): boolean => {
    for (; this.#indexed < this.findings.length; this.#indexed++) this.#calls.add(this.findings[this.#indexed]?.call);
    return this.#calls.has(call);
  };

  /** The keys of the calls whose steps failed. Some of them succeeded, and then missed their step's `expect`. */
  failedCalls(): Set<string> {
    return new Set(
      this.findings.flatMap(({ call, why }) => (call && why !== undefined ? (call.reused ?? call.key) : [])),
    );
  }

  /** The steps that failed or have not had their turn. */
  unfinished(): Step[] {
    const isOver = (step: Step | undefined): boolean => !!step && (this.over.has(step) || isOver(step.parent));
    return [...everyStep(this.plan.steps)].filter((step) => !isOver(step));
  }

  /** The plan with each step's true state in place of its checkbox, and the latest results, in about `bytes`. */
  show(bytes: number): string {
    const lines = this.plan.text.trimEnd().split(/\r\n?|\n/);
    for (const step of everyStep(this.plan.steps)) {
      const status = this.statuses.get(step);
      const line = (lines[step.line - 1] ?? "").replace(/\[[-~/ xX]?\]/, status === "done" ? "[x]" : "[ ]");
      lines[step.line - 1] = status ? `${line} (${status})` : line;
    }
    const plan = `The plan:\n${clipBytes(lines.join("\n"), bytes / 2)}`;
    const results = this.showFindings(bytes - Buffer.byteLength(plan));
    return results ? `${plan}\n\nResults so far:\n${results}` : plan;
  }

  /** As many of the latest findings as fit, oldest first. */
  showFindings(bytes: number): string {
    const shown: string[] = [];
    const each = Math.max(bytes / Math.max(this.findings.length, 2), 300);
    let n = this.findings.length;
    for (let left = bytes; n > 0 && left > 0; n--) {
      shown.push(describe(this.findings[n - 1] as Finding, each));
      left -= Buffer.byteLength(shown.at(-1) ?? "");
    }
    if (n > 0) shown.push(`(${n} earlier ones are left out)`);
    return shown.reverse().join("\n");
  }
}

function describe({ step, value, call, why }: Finding, bytes: number): string {
  const name = `${clip(step.title, 100)}${step.id ? ` (${step.id})` : ""}${call ? `, ${showCall(call)}` : ""}`;
  if (why !== undefined) return `- ${name} failed: ${clipBytes(why, bytes)}`;
  return `- ${name} → ${call ? showObservation({ ...call, reused: undefined }, bytes) : clipBytes(textOf(value), bytes)}`;
}
