import type { Fact } from "../../core/facts.js";
import type { JsonObject } from "../../core/json.js";
import type { Toolbox } from "../../core/toolbox.js";
import { route } from "./route.js";
import { buildSetting } from "./setting.js";

/** Calls that would lead from the facts that hold to those wanted, if the planner finds any within about a second. */
export async function missingSteps(
  toolbox: Toolbox,
  holds: Fact[],
  wanted: Fact[],
): Promise<{ tool: string; args: JsonObject }[] | undefined> {
  const tools = toolbox.tools
    .filter(({ definition }) => !definition.hidden)
    .map((tool) => ({
      ...tool,
      // A check leaves probed facts to run time, and a suggested call can only hold values that are known now.
      requires: tool.requires.filter(({ name }) => !toolbox.probes.has(name)),
      ensures: tool.ensures.filter(({ terms }) => !terms.some((term) => "path" in term && term.path[0] === "result")),
    }));
  const setting = await buildSetting({ tools, known: holds, input: {}, goal: { facts: wanted, calls: [] } });
  const { status, steps } = await route(setting, holds, [], { seconds: 0.5, megabytes: 256 });
  if (status !== "solved") return undefined;
  return steps.map(({ move, args }) => {
    const values = [...args].map(([param, thing]) => [param, "value" in thing ? thing.value : null]);
    return { tool: move.tool.scriptName, args: { ...Object.fromEntries(values), ...move.fixed } };
  });
}
