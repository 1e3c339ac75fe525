// Gives each id of a plan the declared type of its step's result, and checks the fields that later steps read.
import type { Report } from "../../core/problem.js";
import type { Toolbox } from "../../core/toolbox.js";
import { FieldCheck, type Types } from "../program/fields.js";
import { declaredType, elementType, type ResultType } from "../program/result-types.js";
import { expressionsOf } from "./names.js";
import type { Step } from "./steps.js";

/** Gives the type of the last step's result. */
export function checkFields(steps: Step[], toolbox: Toolbox, report: Report, types: Types = { names: new Map() }) {
  let last: ResultType | undefined;
  for (const step of steps) {
    last = checkStep(step, toolbox, report, types);
    if (step.id) types.names.set(step.id, last);
  }
  return last;
}

function checkStep(step: Step, toolbox: Toolbox, report: Report, outer: Types): ResultType | undefined {
  const checkAt = (line = step.line) => new FieldCheck(report, { line });
  const types = step.for ? { names: new Map(), outer } : outer;
  if (step.for) {
    const check = checkAt(step.lines.for);
    check.bind(step.for.pattern, elementType(check.check(step.for.list.node, outer)), types);
  }
  const own = step.kind === "group" ? checkFields(step.steps, toolbox, report, types) : typeOfResult(step, toolbox);
  const withResult = { names: new Map(["result", step.id ?? "result"].map((name) => [name, own])), outer: types };
  for (const [key, { node }] of expressionsOf(step)) {
    if (key !== "for") checkAt(step.lines[key]).check(node, key === "expect" || key === "undo" ? withResult : types);
  }
  return step.for ? own && { items: own } : own;
}

function typeOfResult({ call, else: fallback, output, line }: Step, toolbox: Toolbox): ResultType | undefined {
  // A fallback may give a result of another type.
  if (fallback && fallback.tool !== call?.tool) return undefined;
  const tool = call && toolbox.find(call.tool);
  return tool ? declaredType(tool.output, tool.scriptName) : declaredType(output, `the step on line ${line}`);
}
