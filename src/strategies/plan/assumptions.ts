// A model that reads while it plans may copy what it read into the plan, which is then right only while that is so.
import { simple } from "acorn-walk";
import { digest } from "../../core/digest.js";
import type { JsonObject } from "../../core/json.js";
import { listLeaves } from "../../core/leaves.js";
import { expressionsOf } from "../../languages/plan/names.js";
import { readPlan } from "../../languages/plan/read.js";
import { everyStep, parsePlan, type Step } from "../../languages/plan/steps.js";
import { writeCall, writePlan } from "../../languages/plan/write.js";
import { findCopied } from "../../runtime/copied.js";
import { standsIn } from "../../runtime/gate/provenance.js";
import { type Call, callSignature, writtenArguments } from "../../runtime/writes/call.js";
import { feeding } from "./feeding.js";

export type Planning = {
  /** The reads that succeeded before the plan was written. */
  reads: readonly Call[];
  /** What the user wrote, and the run's input. A value that is there was not copied from a read. */
  words: readonly string[];
  input: JsonObject;
  /** The name by which a plan calls a tool, and whether that tool may write. */
  describe(tool: string): { scriptName: string; writes: boolean };
};

/** The plan with a first step for each read that supplied one of its writes' values. It fails if that read has changed. */
export function withAssumptions(text: string, { reads, words, input, describe }: Planning): string {
  const steps = [...everyStep(parsePlan(text).steps)];
  const writes = (step: Step) =>
    step.kind === "open" || [step.call, step.else].some((one) => one && describe(one.tool).writes);
  const given = [...words, ...listLeaves(input).map(String)];
  const literals = [...feeding(steps.filter(writes))].flatMap(listLiterals);
  const isOwn = (value: string) => given.some((said) => standsIn(value, said));
  const latest = new Map(reads.map((read) => [callSignature(read), read]));
  const assumed = [...latest.values()].filter(({ value }) =>
    literals.some((literal) => !isOwn(String(literal)) && findCopied(literal, value).some((one) => !isOwn(one))),
  );
  if (assumed.length === 0) return text;
  const checks = assumed.map((read) => ({
    title: `Check that ${read.tool} gives what it gave when this plan was written`,
    keys: { call: writeCall(describe(read.tool).scriptName, writtenArguments(read)), digest: digest(read.value) },
    notes: "- Note: values below were copied from that result. Delete this step to use them whatever it now gives.",
  }));
  const plan = readPlan(text);
  // The prose above the first step stays above all of them.
  const [first, ...rest] = plan.steps;
  const [check, ...others] = checks;
  if (!first || !check) return text;
  return writePlan({
    ...plan,
    steps: [{ ...check, above: first.above }, ...others, { ...first, above: undefined }, ...rest],
  });
}

function listLiterals(step: Step): (string | number)[] {
  const found: (string | number)[] = step.kind === "open" ? [`${step.title}\n${step.notes ?? ""}`] : [];
  for (const [key, { node }] of expressionsOf(step)) {
    if (key !== "call" && key !== "else" && key !== "for") continue;
    simple(node, {
      Literal: ({ value }) => void (typeof value === "string" || typeof value === "number" ? found.push(value) : 0),
      TemplateElement: ({ value }) => void found.push(value.cooked ?? ""),
    });
  }
  return found;
}
