import { everyStep, type Step } from "../../languages/plan/steps.js";

/** These steps, with those whose loops or results reach them. */
export function feeding(steps: readonly Step[]): Set<Step> {
  const all = new Set(steps);
  for (const step of all) {
    for (const other of everyStep([...step.uses])) all.add(other);
    if (step.parent) all.add(step.parent);
  }
  return all;
}
