import { ancestor } from "acorn-walk";
import { expressionsOf } from "./names.js";
import type { Step } from "./steps.js";

/** Places where a missing input is foreseen, as in `input.day ?? "monday"`. */
const TESTS = ["LogicalExpression", "ConditionalExpression", "ChainExpression"];

/** The inputs that a step cannot do without. A condition may test whether one was given. */
export function listInputs(step: Step): { name: string; line: number }[] {
  const found: { name: string; line: number }[] = [];
  if (isGuarded(step)) return found;
  for (const [key, { node, names }] of expressionsOf(step)) {
    if (!names.includes("input")) continue;
    ancestor(node, {
      MemberExpression({ object, property, computed }, _, around) {
        if (object.type !== "Identifier" || object.name !== "input" || computed || !("name" in property)) return;
        if (around.some(({ type }) => TESTS.includes(type))) return;
        found.push({ name: property.name, line: step.lines[key] ?? step.line });
      },
    });
  }
  return found;
}

/** `when: input.day` asks whether it was given, whereas `when: milk < input.least` needs it. */
function isGuarded({ when, parent }: Step): boolean {
  return (
    /(^|&&|\|\|)\s*!*input\??\.[\w$]+\s*($|&&|\|\||[!=]=)/.test(when?.source ?? "") || (!!parent && isGuarded(parent))
  );
}
