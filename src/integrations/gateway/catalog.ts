// The tools behind the gateway, under their contracts. It is built again whenever a server's list changes.
import { parse } from "node:path";
import type { Tool as Listed } from "@modelcontextprotocol/client";
import { toTool } from "../../adapters/mcp/tools.js";
import { listRoutines, withRoutines } from "../../adapters/routines.js";
import { resolveAgent, type Tools, toolsOf } from "../../agent.js";
import type { Policy } from "../../core/contracts.js";
import type { Tool } from "../../core/tool.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { isPattern, matchesPattern, withContracts } from "../../core/with-contracts.js";
import { describeTool } from "../../runtime/context/offer.js";
import { MissingTool } from "../../runtime/gate/expressions.js";
import type { AgentConfig } from "../../runtime/scope.js";
import { planTools } from "./plans.js";
import type { Upstream } from "./upstream.js";

export type CatalogOptions = Policy & {
  /** Tools written in code, beside those of the servers. */
  tools?: Tools;
  /** A folder of saved plans and programs, each of which becomes a tool. */
  routines?: string;
  /** Whether a client can run plans and programs. */
  plans?: boolean;
};

/** A tool under the name that clients use, and as its server lists it. */
export type Source = { name: string; listed: Listed; upstream: Upstream };

export type Offered = { tool: ReadyTool; listed: Listed; source?: Source };

export type Catalog = {
  agentConfig: AgentConfig;
  /** The tools that clients see. */
  offered: Map<string, Offered>;
  /** The server that has, or once had, each name. A name never passes to another, which its contract was not written for. */
  owners: Map<string, Upstream>;
  /** Whether a rule may look at the results of earlier reads. */
  needsReads: boolean;
  /** Whether the contracts have been checked with every server up. */
  isChecked: boolean;
  warnings: string[];
};

export async function buildCatalog(
  options: CatalogOptions,
  upstreams: Upstream[],
  earlier?: Catalog,
): Promise<Catalog> {
  const { contracts = {}, probes, routines, plans } = options;
  const { sources, owners, warnings } = nameSources(upstreams, Object.keys(contracts), earlier?.owners);
  const tools = [
    ...toolsOf(options.tools),
    ...sources.map((one) => toTool({ ...one, connection: one.upstream.connection })),
  ];
  // A rule about a tool that is not there is a mistake, unless its server is down or has since taken the tool away.
  const isWhole = upstreams.every(({ problem }) => !problem);
  const mayLack = earlier?.isChecked || !isWhole;
  const present = new Set([
    ...tools.map(({ name }) => name),
    ...(routines ? await listRoutines(routines) : []).map((file) => parse(file).name),
    ...(earlier ? [] : sources.map(({ listed }) => listed.name)),
  ]);
  const absent = new Set(
    mayLack ? Object.keys(contracts).filter((name) => !isPattern(name) && !present.has(name)) : [],
  );

  async function resolve(): Promise<AgentConfig> {
    const all = [...tools, ...[...absent].map(standIn)];
    const guarded = routines ? await withRoutines(all, contracts, routines) : withContracts(all, contracts);
    return resolveAgent({ tools: [...guarded, ...(plans ? planTools() : [])], probes }).catch((error) => {
      if (!mayLack || !(error.cause instanceof MissingTool) || absent.has(error.cause.tool)) throw error;
      absent.add(error.cause.tool);
      return resolve();
    });
  }

  const agentConfig = await resolve();
  if (absent.size > 0) warnings.push(`The config names tools that no server offers now: ${[...absent].join(", ")}.`);
  for (const key of isWhole ? Object.keys(contracts).filter(isPattern) : []) {
    if (!tools.some(({ name }) => matchesPattern(key, name))) warnings.push(`The pattern "${key}" matches no tool.`);
  }
  const byName = new Map(sources.map((source) => [source.name, source]));
  const shown = agentConfig.toolbox.tools.filter(({ name, definition }) => !definition.hidden && !absent.has(name));
  const offered = new Map(shown.map((tool) => [tool.name, offer(tool, byName.get(tool.name))]));
  const isChecked = earlier?.isChecked || isWhole;
  return { agentConfig, offered, owners, isChecked, warnings, needsReads: looksBack(agentConfig) };
}

function nameSources(upstreams: Upstream[], contracts: string[], earlier?: Map<string, Upstream>) {
  const owners = new Map(earlier);
  const sources: Source[] = [];
  const warnings: string[] = [];
  const lists = upstreams.map((upstream) => ({ upstream, names: new Set(upstream.tools.map(({ name }) => name)) }));
  const isPartial = earlier !== undefined || upstreams.some(({ problem }) => problem);
  const isRuled = (name: string, not = "") =>
    contracts.some((key) => matchesPattern(key, name) && !matchesPattern(key, not));
  for (const upstream of upstreams) {
    for (const listed of upstream.tools) {
      const [short, long] = [listed.name, `${upstream.connection.name}.${listed.name}`];
      const clashes = lists.some((other) => other.upstream !== upstream && other.names.has(short));
      // The clash that the config was written for may be with a server that is down.
      const isLong = clashes || owners.has(short) || (isPartial && isRuled(long, short));
      const name = [short, long].find((one) => owners.get(one) === upstream) ?? (isLong ? long : short);
      if (earlier && !owners.has(name) && name === long && !isRuled(long) && isRuled(short)) {
        warnings.push(
          `${long} is left out, since the contract for "${short}" would not hold it. Give it one of its own.`,
        );
        continue;
      }
      owners.set(name, upstream);
      sources.push({ name, listed, upstream });
    }
  }
  return { sources, owners, warnings };
}

/** It lets the rules that name it be read, and makes each of them refuse. It changes nothing, so a probe may call it. */
function standIn(name: string): Tool {
  const run = () => Promise.reject(new Error(`No server offers ${name} now.`));
  return { name, input: { type: "object" }, effect: "read", hidden: true, run };
}

function offer(tool: ReadyTool, source: Source | undefined): Offered {
  const { name, definition, schema, writes } = tool;
  const described = describeTool(tool);
  const listed = source?.listed ?? {
    description: described,
    inputSchema: { ...schema.json, type: "object" as const },
    annotations: { readOnlyHint: !writes, idempotentHint: definition.idempotent === true },
  };
  // A client that asked for a task would not get one.
  const execution = "execution" in listed && listed.execution?.taskSupport === "optional" && { execution: {} };
  const hasRules = described !== (definition.description ?? "");
  return { tool, source, listed: { ...listed, name, ...execution, ...(hasRules && { description: described }) } };
}

function looksBack({ toolbox }: AgentConfig): boolean {
  const rules = [
    ...toolbox.tools.flatMap(({ rules, definition }) => [...rules.map(({ test }) => test), definition.approval].flat()),
    ...[...toolbox.probes.values()].map(({ test }) => test),
  ];
  const usesCalls = rules.some((rule) => typeof rule === "function" || /\bcalls\b/.test(String(rule)));
  return usesCalls || toolbox.tools.some(({ definition }) => definition.trusted);
}
