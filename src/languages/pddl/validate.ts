import { type Action, atomText, conjuncts, type Formula, type Problem, startingCost, stepCost } from "./model.js";
import { readPlan, type WrittenStep } from "./read/plan.js";
import { choices } from "./read/syntax.js";
import { type Binding, bind, World } from "./world.js";
import { formulaText, typeText } from "./write.js";

export type Verdict = {
  valid: boolean;
  failure: null | "precondition" | "goal" | "malformed";
  /** The step at fault, counted from 1. */
  step: number | null;
  /** `total-cost`, or else the number of steps, as far as the plan ran. */
  cost: number;
  message: string;
};

const MAX_NAMED = 10;

/** Judges a plan. A malformed step anywhere outranks a false precondition before it. */
export function validate(problem: Problem, planText: string): Verdict {
  const steps = readPlan(planText, problem);
  let cost = startingCost(problem);
  const failed = (failure: Verdict["failure"], at: number, why: string): Verdict => {
    const { words, line, broken } = steps[at]!;
    const text = (broken ?? `(${words.join(" ")})`).slice(0, 200);
    return { valid: false, failure, step: at + 1, cost, message: `Step ${at + 1} on line ${line}, ${text}: ${why}` };
  };
  for (const [at, step] of steps.entries()) {
    const why = defectOf(step, problem);
    if (why) return failed("malformed", at, why);
  }
  const world = new World(problem);
  for (const [at, { words }] of steps.entries()) {
    const taken = takeStep(world, problem.domain.actions.get(words[0]!)!, words.slice(1));
    if (typeof taken === "string") return failed("precondition", at, taken);
    cost += taken;
  }
  const unmet = whyFalse(world, problem.goal, new Map());
  if (unmet) return { valid: false, failure: "goal", step: null, cost, message: `The goal is not reached: ${unmet}.` };
  const length = `${steps.length} step${steps.length === 1 ? "" : "s"}`;
  return { valid: true, failure: null, step: null, cost, message: `The plan is valid: ${length}, cost ${cost}.` };
}

/** Takes a well-formed step and gives its cost, or says why it cannot be taken. */
export function takeStep(world: World, action: Action, objects: string[]): number | string {
  const binding = bind(action.parameters, objects);
  const unmet = whyFalse(world, action.precondition, binding);
  if (unmet) return `its precondition fails, because ${unmet}.`;
  const cost = stepCost(world.problem, action, (term) => binding.get(term) ?? term);
  if (typeof cost === "string") return `its cost ${cost} has no value.`;
  world.apply(action, binding);
  return cost;
}

function defectOf(
  { words: [name = "", ...args], broken }: WrittenStep,
  { domain, objects }: Problem,
): string | undefined {
  if (broken !== undefined) return "this is not a step. Write each as (action object …).";
  const action = domain.actions.get(name);
  if (!action) return `there is no action "${name.slice(0, 80)}".${choices(domain.actions.keys())}`;
  const { parameters } = action;
  if (args.length !== parameters.length) {
    const form = atomText(
      name,
      parameters.map((parameter) => parameter.name),
    );
    return `${form} takes ${parameters.length} argument${parameters.length === 1 ? "" : "s"}, not ${args.length}.`;
  }
  for (const [at, arg] of args.entries()) {
    const [has, { types }] = [objects.get(arg), parameters[at]!];
    if (!has) return `there is no object "${arg.slice(0, 80)}".${choices(objects.keys())}`;
    if (!types.some((type) => has.has(type))) return `"${arg}" is not of the type ${typeText(types)}.`;
  }
  return undefined;
}

/** The very facts that keep a formula from holding, or "" if it holds. */
function whyFalse(world: World, formula: Formula, binding: Binding): string {
  const reasons = [...new Set(culprits(world, formula, binding))];
  const more = reasons.length > MAX_NAMED ? `, and ${reasons.length - MAX_NAMED} more` : "";
  return reasons.slice(0, MAX_NAMED).join(" and ") + more;
}

function culprits(world: World, formula: Formula, binding: Binding): string[] {
  return conjuncts(formula).flatMap((part) => (world.holds(part, binding) ? [] : blame(world, part, binding, false)));
}

/** What gives `formula` the value `truth`. */
function blame(world: World, formula: Formula, binding: Binding, truth: boolean): string[] {
  if (formula.kind === "not") return blame(world, formula.body, binding, !truth);
  if ("parts" in formula && formula.parts.length > 0) {
    const deciding = formula.parts.filter((part) => world.holds(part, binding) === truth);
    return deciding.flatMap((part) => blame(world, part, binding, truth));
  }
  if ("variables" in formula && truth === (formula.kind === "exists")) {
    const { variables, body } = formula;
    return blame(world, body, world.witness(variables, truth ? body : { kind: "not", body }, binding)!, truth);
  }
  return [`${formulaText(formula, binding)} is ${truth}`];
}
