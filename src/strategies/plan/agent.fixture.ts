import { type AgentOptions, agent } from "../../agent.js";
import type { Tool } from "../../core/tool.js";
import { kitchenTools } from "../../languages/plan/plans.fixture.js";

/** An agent with the kitchen's tools. `ran` lists what they were asked to do, as "shopping.add milk". */
export function kitchenAgent(options: AgentOptions, changes: Record<string, Partial<Tool>> = {}) {
  const ran: string[] = [];
  const tools = kitchenTools(changes).map((tool) => ({
    ...tool,
    run: (args, given) => {
      ran.push(`${tool.name} ${args.item ?? ""}`.trim());
      return tool.run(args, given);
    },
  }));
  return { ...agent({ tools, ...options }), ran };
}

/** A tool that fails for these items. */
export const failingFor = (...items: string[]) => ({
  run: ({ item }) => {
    if (items.includes(item)) throw new Error(`no room for ${item}`);
    return `listed ${item}`;
  },
});
