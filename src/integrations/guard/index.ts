// The gate and the journal inside an AI SDK app that keeps its own loop.

import type { AiSdkTool } from "../../adapters/ai-sdk-tools.js";
import type { RunEvent } from "../../core/events.js";
import type { Journal } from "../../core/journal.js";
import { type Limits, resolveLimits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import { rejectUnknownKeys } from "../../core/options.js";
import type { Outcome } from "../../core/outcome.js";
import type { Contract, Probe } from "../../core/tool.js";
import type { Trace } from "../../core/trace.js";
import type { Keeper } from "./keeper.js";
import type { SdkOptions } from "./tools.js";

export type GuardOptions<Name extends PropertyKey = string> = {
  /** The conversation's id, which is the run's. By default it is derived from how the conversation begins. */
  id?: string;
  /** In this process's memory by default. */
  journal?: Journal;
  /** By the tool's name. A tool is a write unless its contract says otherwise. */
  contracts?: { [name in Name]?: Contract };
  probes?: Record<string, Probe>;
  /** Trusted values that probes and expressions can read. A run keeps those that it began with. */
  input?: Record<string, unknown>;
  /** Tools and facts that the audit wants evidence of. */
  require?: string[];
  /** Who sent this request, and so gave the approvals in it. */
  by?: string;
  limits?: Partial<Pick<Limits, "toolSeconds" | "parallel">>;
  onEvent?: (event: RunEvent) => void;
  trace?: Trace;
};

export type Guard<Tools> = {
  /** To give to `generateText`, `streamText` or an agent in place of the app's own. */
  tools: Tools;
  /** `messages` tells it of denials, which the SDK tells no tool. `answer` comes back only if the audit passes. */
  audit(options?: { messages?: readonly unknown[]; answer?: string }): Promise<Outcome>;
  /** Says whether an uncertain write took effect, and audits again. */
  settle(request: string, verdict: "happened" | "not-happened"): Promise<Outcome>;
};

const KEYS = "id journal contracts probes input require by limits onEvent trace".split(" ");

/** Guards are made anew for each request, so what they remember by default has to outlive them. */
const remembered = new WeakMap<object, Journal>();

export function guard<Tools extends Record<string, object>>(
  given: Tools,
  options: GuardOptions<NoInfer<keyof Tools>> = {},
): Guard<Tools> {
  const all = Object.entries(given as Record<string, AiSdkTool>);
  // A tool with no execute runs in the browser or at the provider, where no gate is.
  const runnable = new Map(all.filter(([, { execute }]) => typeof execute === "function"));
  const contracts = new Map(Object.entries(options.contracts ?? {}) as [string, Contract][]);
  rejectUnknownKeys("A guard has no option", options, KEYS);
  rejectUnknownKeys("There is a contract for a tool that the guard cannot run:", options.contracts ?? {}, [
    ...runnable.keys(),
  ]);

  // With no id to tell conversations apart, only guards of the very same tools share a memory.
  const journal =
    options.journal ?? sharedMemory((options.id === undefined && [...runnable.values()][0]?.execute) || guard);
  const executionOptions = {
    journal,
    limits: resolveLimits(options.limits),
    onEvent: options.onEvent,
    trace: options.trace,
  };
  let loaded: Promise<Keeper> | undefined;
  const keeper = () => {
    loaded ??= import("./keeper.js").then(({ keeperOf }) => keeperOf(runnable, contracts, options, executionOptions));
    return loaded;
  };
  const guarded = (name: string, original: AiSdkTool) => ({
    ...original,
    needsApproval: async (input: unknown, sdk: SdkOptions) => (await keeper()).needsApproval(name, input, sdk),
    execute: async (input: unknown, sdk: SdkOptions) => (await keeper()).execute(name, input, sdk),
  });

  const shown = all.filter(([name, one]) => !(contracts.get(name)?.hidden ?? one.hidden));
  return {
    tools: Object.fromEntries(
      shown.map(([name, one]) => [name, runnable.has(name) ? guarded(name, one) : one]),
    ) as Tools,
    audit: async ({ messages, answer } = {}) => (await keeper()).audit(messages, answer),
    settle: async (request, verdict) => (await keeper()).settle(request, verdict),
  };
}

function sharedMemory(owner: object): Journal {
  const journal = remembered.get(owner) ?? memory();
  remembered.set(owner, journal);
  return journal;
}
