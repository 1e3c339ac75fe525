import type { Fact } from "../../core/facts.js";
import { parseDomain, parseProblem, type Solution, type SolveOptions, solve } from "../pddl/index.js";
import { type Barred, encode, type Step } from "./encode.js";
import type { Setting } from "./setting.js";

export type Route = Pick<Solution, "status" | "message"> & { steps: Step[] };

const MAX_THINGS = 20_000;
/** Every step is a real call, so a shortest plan is worth a moment's search once some plan is known. */
const SECONDS_FOR_SHORTEST = 0.5;

/** The calls that lead from the facts that hold to the setting's goal. */
export async function route(
  setting: Setting,
  holding: Fact[],
  barred: Barred[],
  options: SolveOptions,
): Promise<Route> {
  if (setting.things.size > MAX_THINGS) {
    return { status: "limit", message: `The facts, enums and input hold more than ${MAX_THINGS} values.`, steps: [] };
  }
  const matters = new Set(
    [...setting.goal.facts, ...setting.moves.flatMap(({ requires }) => requires)].map(({ name }) => name),
  );
  const { domain, problem, parseStep } = encode(
    setting,
    holding.filter(({ name }) => matters.has(name)),
    barred,
  );
  const parsed = parseProblem(problem, parseDomain(domain));
  let found = await solve(parsed, options);
  if (found.plan.length > 1) {
    const shortest = await solve(parsed, { ...options, optimal: true, seconds: SECONDS_FOR_SHORTEST });
    if (shortest.status === "solved") found = shortest;
  }
  return { status: found.status, message: found.message, steps: found.plan.map(parseStep) };
}
