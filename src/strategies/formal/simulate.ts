// A PDDL problem as an agent's tools, probes and goal, over a world that lives in memory.

import type { Probe } from "../../core/contracts.js";
import { showFact } from "../../core/facts.js";
import type { JsonObject } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import {
  type Action,
  type Atom,
  conjuncts,
  type Formula,
  objectsOf,
  type Problem,
} from "../../languages/pddl/model.js";
import { takeStep } from "../../languages/pddl/validate.js";
import { World } from "../../languages/pddl/world.js";
import { effectsText, formulaText } from "../../languages/pddl/write.js";

export type Simulation = {
  /** One for each action, and `world.look`, which lists the facts that hold. */
  tools: Tool[];
  /** One for each predicate. */
  probes: Record<string, Probe>;
  /** The goal in words, and as the facts that a run should require. */
  goal: string;
  require: string[];
  /** The facts that hold, such as `(on a b)`. Change them to make the world drift. */
  facts: Set<string>;
};

type Literal = { atom: Atom; negated: boolean };

/** Only plain facts become contracts. The world itself enforces the rest of a precondition, and every effect. */
export function simulate(problem: Problem): Simulation {
  const { predicates, actions } = problem.domain;
  const world = new World(problem);
  const factNames = spellings([...predicates.keys(), "=", "goal reached"], (name) =>
    name === "=" ? "same" : name.replace(/[^\p{L}\p{N}_-]/gu, "-").replace(/^(?![\p{L}_])/u, "_"),
  );
  const probes: Simulation["probes"] = {};
  for (const [name, { length }] of [...predicates, ["=", { length: 2 }] as const]) {
    const params = Array.from({ length }, (_, at) => `x${at + 1}`);
    probes[`${factNames.get(name)}(${params.join(", ")})`] = (args) =>
      world.holds({ kind: "atom", name, args: params.map((param) => String(args[param])) });
  }

  function toolOf(action: Action): Tool {
    const variables = action.parameters.map(({ name }) => name);
    const params = spellings(variables, (name) =>
      name
        .slice(1)
        .replace(/\W/g, "_")
        .replace(/^(?=\d|(input|result|true|false|null)$)/, "_"),
    );
    const contract = ({ atom, negated }: Literal) => {
      const terms = atom.args.map((term) => params.get(term) ?? JSON.stringify(term));
      return `${negated ? "not " : ""}${factNames.get(atom.name)}(${terms.join(", ")})`;
    };
    const plain = action.effects.filter(({ variables, when }) => variables.length + conjuncts(when).length === 0);
    const effects = plain.flatMap(({ adds, deletes }) => [
      ...deletes.map((atom) => ({ atom, negated: true })),
      ...adds.map((atom) => ({ atom, negated: false })),
    ]);
    const properties = action.parameters.map(({ name, types }) => [
      params.get(name),
      { type: "string", enum: objectsOf(problem, types) },
    ]);
    return {
      name: action.name,
      description: `Needs ${formulaText(action.precondition)}. Makes ${effectsText(action)}.`,
      input: {
        type: "object",
        properties: Object.fromEntries(properties),
        required: [...params.values()],
        additionalProperties: false,
      },
      requires: conjuncts(action.precondition).flatMap(literalOf).map(contract),
      ensures: effects.map(contract),
      run(args: JsonObject) {
        const taken = takeStep(
          world,
          action,
          [...params.values()].map((param) => String(args[param])),
        );
        if (typeof taken === "string") throw new Error(`Nothing happened: ${taken}`);
        return "done";
      },
    };
  }

  const look: Tool = {
    name: "world.look",
    description: "List the facts that hold now",
    effect: "read",
    run: () => [...world.facts],
  };
  const goals = conjuncts(problem.goal);
  const literals = goals.flatMap(literalOf);
  const require = literals.map(({ atom, negated }) =>
    showFact({ name: factNames.get(atom.name) ?? "", args: atom.args, negated }),
  );
  if (literals.length < goals.length) {
    const reached = `${factNames.get("goal reached")}()`;
    probes[reached] = () => world.holds(problem.goal);
    require.push(reached);
  }
  const tools = [...[...actions.values()].map(toolOf), look];
  return { tools, probes, goal: `Make this true: ${formulaText(problem.goal)}`, require, facts: world.facts };
}

function literalOf(formula: Formula): Literal[] {
  const atom = formula.kind === "not" ? formula.body : formula;
  return atom.kind === "atom" ? [{ atom, negated: formula.kind === "not" }] : [];
}

/** Respells names, keeping them apart. */
function spellings(names: string[], respell: (name: string) => string): Map<string, string> {
  const taken = new Set<string>();
  return new Map(
    names.map((name) => {
      let spelling = respell(name);
      while (taken.has(spelling)) spelling += "_";
      taken.add(spelling);
      return [name, spelling];
    }),
  );
}
