// Formulas and effects back into PDDL text.
import { type Action, atomText, conjuncts, type Effect, type Formula, type Variable } from "./model.js";

export function formulaText(formula: Formula, binding: ReadonlyMap<string, string> = new Map()): string {
  const inner = (part: Formula) => formulaText(part, binding);
  if (formula.kind === "atom")
    return atomText(
      formula.name,
      formula.args.map((term) => binding.get(term) ?? term),
    );
  if ("parts" in formula) return atomText(formula.kind, formula.parts.map(inner));
  if (formula.kind === "not") return `(not ${inner(formula.body)})`;
  return `(${formula.kind} (${variablesText(formula.variables)}) ${inner(formula.body)})`;
}

export function typeText(types: readonly string[]): string {
  return types.length === 1 ? types[0]! : atomText("either", types);
}

function variablesText(variables: readonly Variable[]): string {
  return variables.map(({ name, types }) => `${name} - ${typeText(types)}`).join(" ");
}

export function effectsText({ effects }: Pick<Action, "effects">): string {
  return atomText("and", effects.flatMap(effectParts));
}

function effectParts({ variables, when, adds, deletes }: Effect): string[] {
  let parts = [...deletes.map((body) => formulaText({ kind: "not", body })), ...adds.map((atom) => formulaText(atom))];
  const conditions = conjuncts(when);
  if (conditions.length > 0)
    parts = [`(when ${formulaText({ kind: "and", parts: conditions })} ${atomText("and", parts)})`];
  return variables.length > 0 ? [`(forall (${variablesText(variables)}) ${atomText("and", parts)})`] : parts;
}
