// The agent that a scenario describes, with its stack of strategies and its sub-agent.
import { chooser } from "./chooser.mjs";
import { remaining, turnsIn } from "./log.mjs";
import { withRoutines } from "./routines.mjs";
import { equipmentOf } from "./tools.mjs";
import { worker } from "./worker.mjs";
import { chartText, outliner, planner, planText, programmer, programText } from "./writers.mjs";

const BASES = {
  react: ({ product }) => product.react(),
  plan: (stage) => stage.product.plan({ model: planner(stage) }),
  "saved plan": (stage) => stage.product.plan({ model: planner(stage), text: planText(stage, stage.jobs) }),
  program: (stage) => stage.product.program({ model: programmer(stage), revisions: 2 }),
  "saved program": (stage) => stage.product.program({ model: programmer(stage), text: programText(stage) }),
  hybrid: (stage) => stage.product.hybrid({ model: outliner(stage), depth: 2 }),
  auto: ({ product }) => product.auto(),
  workflow: (stage) => stage.product.workflow({ text: chartText(stage) }),
};

const WRAPS = {
  reflect: (inner, { product }) => product.reflect(inner, { lessons: 0, trials: 2 }),
  verify(inner, { product, model }) {
    const verdict = (_, look) => JSON.stringify({ passed: look > (model.sentBack ?? 0), reasons: ["Look again."] });
    return product.verify(inner, { model: product.scripted(verdict), retries: 1 });
  },
  until: (inner, { product, world, user }) =>
    product.until(inner, () => remaining(turnsIn(world.log, user).at(-1)).every(({ tool }) => tool === "look")),
};

export async function agentOf(stage) {
  const { product, journal, strategy, turns } = stage;
  const { tools: parts, probes } = equipmentOf(stage);
  const description = strategy.base === "auto" && strategy.listed ? "It does its job. ".repeat(200) : undefined;
  const tools = parts.map(({ contract, ...part }) => product.tool({ ...part, description, ...contract }));
  const clerk = () =>
    product
      .agent({ tools, probes, model: worker(stage, "clerk") })
      .asTool({ name: "clerk", description: "Does a job" });
  const all = await withRoutines(stage, tools);
  return product.agent({
    journal,
    probes,
    tools: turns.flat().some(({ by }) => by === "clerk") ? [...all, clerk()] : all,
    model: strategy.base === "auto" ? chooser(stage) : worker(stage, "agent"),
    strategy: (strategy.wraps ?? []).reduce(
      (inner, name) => WRAPS[name](inner, stage),
      BASES[strategy.base ?? "react"](stage),
    ),
    limits: { turns: 200 },
  });
}

/** Carries a decision out through the agent's own methods. */
export function decideWith(agent, id, request, { verdict, edit, result }) {
  if (verdict === "approved") return agent.approve(id, request.id, { args: edit });
  if (verdict === "denied") return agent.deny(id, request.id);
  return agent.settle(id, request.id, verdict, result && { result });
}
