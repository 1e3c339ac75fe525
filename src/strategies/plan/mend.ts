// Puts right the slips that a small model makes in a JSON plan and repeats when told of them. The plan is still checked.
import { type FactPattern, factKey, ground } from "../../core/facts.js";
import { canonical, type Json } from "../../core/json.js";
import { resolved, schemaProperties } from "../../core/schema.js";
import type { RunScope } from "../../runtime/run-scope.js";
import { type FormStep, referenceIn } from "./form.js";

export function mendSteps(steps: readonly FormStep[], run: RunScope): FormStep[] {
  return openGuesses(orderByContracts(steps, run), run);
}

const findTool = ({ tool }: FormStep, { toolbox }: RunScope) => (tool ? toolbox.find(tool) : undefined);

const isSameCall = (a: FormStep, b: FormStep) =>
  a.tool === b.tool && canonical([a.args, a.onlyIf ?? null]) === canonical([b.args, b.onlyIf ?? null]);

/** Moves a step up if an earlier one needs a fact that nothing else gives. No step is added. */
function orderByContracts(steps: readonly FormStep[], run: RunScope): FormStep[] {
  const toKeys = (step: FormStep, patterns: readonly FactPattern[] = []) =>
    patterns.filter(({ negated }) => !negated).map((pattern) => factKey(ground(pattern, step.args)));
  const gives = (step: FormStep) => toKeys(step, findTool(step, run)?.ensures);
  const known = new Set(run.state.calls.facts);
  const waiting = new Set(steps);
  const ordered: FormStep[] = [];
  const place = (step: FormStep | undefined) => {
    if (!step || !waiting.delete(step)) return;
    // A probe may find that its fact holds already, and the model's order may then be meant.
    const needs = findTool(step, run)?.requires.filter(({ name }) => !run.toolbox.probes.has(name));
    const lacking = toKeys(step, needs).filter((fact) => !known.has(fact));
    // Told to add a step before a call, a model may add the call again too. It must not run twice.
    if (lacking.length > 0 && [...waiting].some((later) => isSameCall(later, step))) return;
    for (const fact of lacking) {
      if (!known.has(fact)) place([...waiting].find((later) => gives(later).includes(fact)));
    }
    for (const fact of gives(step)) known.add(fact);
    ordered.push(step);
  };
  for (const step of steps) place(step);
  return ordered;
}

/** After a read whose result no step uses, a write's free values are guesses. It is left until the result can be seen. */
function openGuesses(steps: readonly FormStep[], run: RunScope): FormStep[] {
  const used = new Set(steps.flatMap(({ args, onlyIf }) => [onlyIf, ...Object.values(args)].map(referenceIn)));
  const unused = steps.findIndex((step) => findTool(step, run)?.writes === false && !used.has(step.number));
  return steps.map((step, at) => {
    const tool = findTool(step, run);
    if (unused < 0 || at < unused || !tool?.writes) return step;
    const { json } = tool.schema;
    const isFree = ([name, value]: [string, Json]) => {
      const { enum: choices, const: fixed } = resolved(schemaProperties(json, json)[name], json);
      return !choices && fixed === undefined && typeof value !== "boolean" && referenceIn(value) === undefined;
    };
    return Object.entries(step.args).some(isFree) ? { ...step, isOpen: true } : step;
  });
}
