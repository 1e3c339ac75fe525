// The values that a plan's expressions see.
import { errorMessage } from "../../core/errors.js";
import { isObject, type Json, type JsonObject, textOf } from "../../core/json.js";
import { clip } from "../../core/show.js";
import type { Step, Call as WrittenCall } from "../../languages/plan/steps.js";
import type { Expression } from "../../languages/program/expression.js";
import type { Call } from "../../runtime/writes/call.js";

/** The values of the whole plan's names, or of one round's. */
export type Frame = { values: Map<string, Json>; outer?: Frame };

/** `final` says that another try could not help, and `wrote` that the step changed the world, so that it would harm. */
export type Fault = { why: string; call?: Call; final?: boolean; wrote?: boolean; limit?: boolean };

export function withResult({ id = "result" }: Step, value: Json, outer: Frame): Frame {
  return { values: new Map([id, "result"].map((name) => [name, value])), outer };
}

export function valueIn({ values, outer }: Frame, name: string): Json | undefined {
  return values.has(name) ? values.get(name) : outer && valueIn(outer, name);
}

export function evaluate(expression: Expression, frame: Frame): { value: Json } | Fault {
  try {
    return { value: expression.evaluate((name) => valueIn(frame, name)) };
  } catch (error) {
    return { why: `${clip(expression.source, 200)} gave: ${errorMessage(error)}`, final: true };
  }
}

export function evaluateArguments({ tool, args }: WrittenCall, frame: Frame): { value: JsonObject } | Fault {
  const given = evaluate(args, frame);
  if ("why" in given) return given;
  if (isObject(given.value)) return { value: given.value };
  return { why: `${tool} takes an object, but ${args.source} is ${clip(textOf(given.value), 200)}`, final: true };
}

/** The names that one round of a step's `for` gives. */
export function bindElement(step: Step, element: Json): Map<string, Json> | Fault {
  try {
    return step.for?.bind(element) ?? new Map();
  } catch (error) {
    const why = `${clip(JSON.stringify(element), 200)} does not fit ${step.for?.name}: ${errorMessage(error)}`;
    return { why, final: true };
  }
}
