import { type AiSdkTool, fromAiSdk } from "./adapters/ai-sdk-tools.js";
import { type Approvals, checkApprovals } from "./core/approvals.js";
import type { Policy } from "./core/contracts.js";
import { SurefootError } from "./core/errors.js";
import type { Journal } from "./core/journal.js";
import type { JsonObject } from "./core/json.js";
import { type Limits, resolveLimits } from "./core/limits.js";
import { memory } from "./core/memory-journal.js";
import type { Model } from "./core/model.js";
import { checkOptionNames } from "./core/options.js";
import { checkPrices, type Prices } from "./core/prices.js";
import { type Tool, tool } from "./core/tool.js";
import { Toolbox } from "./core/toolbox.js";
import type { Trace } from "./core/trace.js";
import { withContracts } from "./core/with-contracts.js";
import { BUILTIN_NAMES } from "./runtime/builtins.js";
import { delegate } from "./runtime/delegate.js";
import { type Runner, runner } from "./runtime/execution/runner.js";
import type { Decision } from "./runtime/gate/decide.js";
import { compileExpressions } from "./runtime/gate/expressions.js";
import { checkNegations } from "./runtime/gate/negations.js";
import { getNestedWork, NESTED, type NestedWork } from "./runtime/gate/nested.js";
import type { Strategy } from "./runtime/run.js";
import type { AgentConfig, Sampling } from "./runtime/scope.js";
import { previewDecision } from "./runtime/session/preview.js";
import { react } from "./strategies/react/index.js";

/** A list of Surefoot's tools, or the AI SDK's tools by name, or a list that mixes both. */
export type Tools = readonly (Tool<never> | Record<string, AiSdkTool>)[] | Record<string, AiSdkTool>;

export type AgentOptions = Policy & {
  /** Any AI SDK language model. Saved plans and programs can run without one. */
  model?: Model;
  tools?: Tools;
  /** A folder of saved plans and programs, each of which becomes a tool. */
  routines?: string;
  /** `react()` by default. */
  strategy?: Strategy;
  instructions?: string;
  limits?: Partial<Limits>;
  sampling?: Sampling;
  providerOptions?: Record<string, JsonObject>;
  /** By the name of the model. They outrank the listed prices. */
  prices?: Prices;
  approvals?: Approvals;
  /** In memory by default. */
  journal?: Journal;
  trace?: Trace;
};

export type Agent = Runner & {
  /** This agent as a tool of another. It works inside the caller's run, with the same journal, limits and approvals. */
  asTool(options: { name: string; description: string }): Tool<{ goal: string }>;
  /** What the gate would make of this call in a new run. Probes read the real world, and no write runs. */
  decide(tool: string, args?: object, options?: { input?: Record<string, unknown> }): Promise<Decision>;
};

/** Where the CLI finds the options of an agent that a config module exports. */
export const AGENT_OPTIONS = Symbol.for("surefoot.agent");

/** The strategy in the recipe of a run that only its own agent can carry on. */
export const LIBRARY = "library";

const KEYS =
  "model tools strategy instructions limits routines contracts probes approvals sampling providerOptions prices journal trace".split(
    " ",
  );

export function agent(options: AgentOptions): Agent {
  checkOptionNames("An agent has no option", options, KEYS);
  const { strategy = react(), journal = memory(), trace } = options;
  const { routines } = options;
  // A contract may name a routine, and those are read later.
  const tools = withContracts(toolsOf(options.tools), routines ? undefined : options.contracts);
  const limits = resolveLimits(options.limits);
  checkPrices(options.prices);
  let asRoot: Promise<AgentConfig> | undefined;
  let asPart: Promise<AgentConfig> | undefined;
  let toolbox: Toolbox | undefined;
  const resolvePart = () => {
    asPart ??= resolveOwn({ ...options, tools, contracts: routines ? options.contracts : undefined });
    return asPart;
  };
  const resolveRoot = () => {
    asRoot ??= resolvePart().then(checkAsRoot);
    return asRoot;
  };
  const verbs = runner({
    journal,
    trace,
    limits,
    approvals: checkApprovals(options.approvals),
    resolveRun: async () => ({ agentConfig: await resolveRoot(), strategy }),
  });
  const made: Agent = {
    ...verbs,
    run: (goal, given) => verbs.run(goal, { recipe: { strategy: LIBRARY }, ...given }),
    async decide(name, args = {}, given = {}) {
      checkOptionNames("decide has no option", given, ["input"]);
      return previewDecision(await resolveRoot(), limits, name, args, given.input);
    },
    asTool({ name, description }) {
      const nested: NestedWork = {
        work: async (run, { goal }) =>
          delegate(run, String(goal), { agentConfig: await run.track(resolvePart()), strategy }),
        async resolve() {
          toolbox = (await resolvePart()).toolbox;
          return toolbox;
        },
        toolbox: () => toolbox,
      };
      const definition = tool<{ goal: string }>({
        name,
        description,
        input: {
          type: "object",
          properties: { goal: { type: "string", description: "What it should do" } },
          required: ["goal"],
        },
        effect: tools.every(({ effect }) => effect === "read") ? "read" : "write",
        run: () => {
          throw new SurefootError(
            "usage",
            `The tool "${name}" is an agent, and works only inside another agent's run.`,
          );
        },
      });
      return Object.assign(definition, { [NESTED]: nested });
    },
  };
  return Object.defineProperty(made, AGENT_OPTIONS, { value: options });
}

export function toolsOf(given: Tools = []): Tool[] {
  return (Array.isArray(given) ? given : [given]).flatMap((one: Tool | Record<string, AiSdkTool>) => {
    if (typeof one.name === "string" || typeof one.run === "function") return [tool(one as Tool)];
    if (typeof (one as AiSdkTool).execute === "function") {
      throw new SurefootError("config", "An AI SDK tool has no name of its own. Give it as { name: tool }.");
    }
    return Object.entries(one as Record<string, AiSdkTool>).map(([name, theirs]) => fromAiSdk(name, theirs));
  });
}

/** Reads the tools and their policy, and throws every config error that can be found before a run. */
export async function resolveAgent(options: AgentOptions): Promise<AgentConfig> {
  return checkAsRoot(await resolveOwn(options));
}

/** A sub-agent's facts may come from its caller's tools, so only the agent that starts a run can be checked for this. */
function checkAsRoot(agentConfig: AgentConfig): AgentConfig {
  checkNegations(agentConfig.toolbox);
  return agentConfig;
}

async function resolveOwn(options: AgentOptions): Promise<AgentConfig> {
  const { model, tools, contracts, probes, instructions, sampling, providerOptions, prices } = options;
  if (model !== undefined && !["v3", "v4"].includes(model?.specificationVersion)) {
    const advice = 'Give an AI SDK language model of spec V3 or V4, such as anthropic("NAME"), and not a name.';
    throw new SurefootError("config", `The agent's model is not one that Surefoot can call. ${advice}`);
  }
  const all = options.routines
    ? await (await import("./adapters/routines.js")).withRoutines(toolsOf(tools), contracts ?? {}, options.routines)
    : withContracts(toolsOf(tools), contracts);
  const toolbox = await Toolbox.of(all, probes, BUILTIN_NAMES);
  for (const one of toolbox.tools) {
    const nested = await getNestedWork(one)?.resolve?.();
    if (nested) toolbox.nested.push(nested);
  }
  await compileExpressions(toolbox);
  return { toolbox, model, instructions, sampling, providerOptions, prices };
}
