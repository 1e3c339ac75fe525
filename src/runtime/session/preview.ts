// The gate's decision on one call, for testing a policy.
import { isObject, toJson } from "../../core/json.js";
import type { Limits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import { suggest } from "../../core/nearest.js";
import { toInput } from "../execution/runner.js";
import { judge } from "../gate/admit.js";
import { argumentsRefusal, decoded } from "../gate/arguments.js";
import type { Decision } from "../gate/decide.js";
import { parseArguments } from "../gate/parse.js";
import type { AgentConfig } from "../scope.js";
import { SessionEngine } from "./engine.js";

export async function previewDecision(
  agentConfig: AgentConfig,
  limits: Limits,
  name: string,
  given: object,
  input?: Record<string, unknown>,
): Promise<Decision> {
  const refuse = (message = ""): Decision => ({ verdict: "refuse", reasons: [{ kind: "invalid", message }] });
  const { toolbox } = agentConfig;
  const tool = toolbox.find(name);
  const names = toolbox.tools.map((one) => one.name);
  if (!tool) return refuse(`No tool "${name}".${suggest(name, names)}`);
  const json = toJson(given);
  if (!isObject(json)) return refuse("The arguments must be an object.");
  const written = decoded(json, tool.schema.json);
  const parsed = await parseArguments(tool.schema, written);
  if (parsed.issues) return refuse(argumentsRefusal(tool, parsed.issues).error);
  // The probes' reads need a run. This one is thrown away.
  const settings = { input: toInput(input), require: [], askBeforeWrites: false, recipe: { strategy: "session" } };
  const engine = new SessionEngine({
    id: "decide",
    journal: memory(),
    limits,
    settings,
    agentConfig: async () => agentConfig,
  });
  const head = { key: "call", tool: tool.name, args: parsed.args, written };
  const { verdict, reasons } = await engine.work({}, (run) => judge(run, tool, head));
  return { verdict, reasons };
}
