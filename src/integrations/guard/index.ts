// The gate and the journal inside an AI SDK app that keeps its own loop. It is a thin layer on a session.

import { type AiSdkTool, fromAiSdk } from "../../adapters/ai-sdk-tools.js";
import { checkApprovals } from "../../core/approvals.js";
import type { Contract, Untyped } from "../../core/contracts.js";
import { SurefootError } from "../../core/errors.js";
import type { Journal } from "../../core/journal.js";
import { resolveLimits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import { checkOptionNames } from "../../core/options.js";
import type { Outcome } from "../../core/outcome.js";
import { withContracts } from "../../core/with-contracts.js";
import { type Decisions, resolveOnce, type SessionOptions, sessionSettings, toDecisions } from "../../session.js";
import { GuardedCalls, type SdkOptions } from "./calls.js";
import { withMessages } from "./description.js";
import { checkedSchema } from "./schema.js";

type ArgumentsOf<Tool> = Tool extends { execute?: (input: infer Args, options: never) => unknown }
  ? unknown extends Args
    ? Untyped
    : Args
  : Untyped;

export type GuardOptions<Name extends PropertyKey = string, Tools = Record<Name, unknown>> = Omit<
  SessionOptions,
  "tools" | "contracts" | "id"
> & {
  /** The conversation's id, which is the run's. By default it is derived from how the conversation begins. */
  id?: string;
  /** By the tool's name, or by a pattern with `*`. A tool is a write unless its contract says otherwise. */
  contracts?: { [name in Name]?: Contract<ArgumentsOf<Tools[name & keyof Tools]>> } & {
    [pattern: `${string}*${string}`]: Contract<Untyped> | undefined;
  };
  /** Who sent this request, and so gave the approvals in it. */
  by?: string;
};

export type Guard<Tools> = Decisions & {
  /** To give to `generateText`, `streamText` or an agent in place of the app's own. */
  tools: Tools;
  /** `messages` tells it of denials, which the SDK tells no tool. `answer` comes back only if the audit passes. */
  audit(options?: { messages?: readonly unknown[]; answer?: string }): Promise<Outcome>;
};

const KEYS = "id journal contracts probes input require askBeforeWrites approvals by limits onEvent trace".split(" ");

/** Guards are made anew for each request, so what they remember by default has to outlive them. */
const remembered = new WeakMap<object, Journal>();

export function guard<Tools extends Record<string, object>>(
  given: Tools,
  options: GuardOptions<NoInfer<keyof Tools>, NoInfer<Tools>> = {},
): Guard<Tools> {
  checkOptionNames("A guard has no option", options, KEYS);
  const { id, by, probes, onEvent, trace } = options;
  const all = Object.entries(given as Record<string, AiSdkTool>);
  if (Array.isArray(given) || all.some(([, one]) => "run" in one && !one.execute)) {
    throw new SurefootError(
      "config",
      "guard() takes the AI SDK's tools by name. For Surefoot's own tools, use session().",
    );
  }
  // A tool with no execute runs in the browser or at the provider, where no gate is.
  const runnable = new Map(all.filter(([, { execute }]) => typeof execute === "function"));
  // A tool's own needsApproval reads the SDK's messages and context, so the guard asks it directly.
  const plain = [...runnable].map(([name, one]) => fromAiSdk(name, { ...one, needsApproval: undefined }));
  const tools = withContracts(plain, options.contracts as SessionOptions["contracts"]);
  const agentConfig = resolveOnce({ tools, probes }, options.require);

  // With no id to tell conversations apart, only guards of the very same tools share a memory.
  const journal = options.journal ?? sharedMemory((id === undefined && [...runnable.values()][0]?.execute) || guard);
  const settings = sessionSettings("guard", options);
  const limits = resolveLimits(options.limits);
  const approvals = checkApprovals(options.approvals);
  const calls = new GuardedCalls(
    runnable,
    { id, by },
    { journal, limits, approvals, onEvent, trace, settings, agentConfig },
  );
  const hasPolicy = options.contracts || probes || options.require || tools.some((one) => one.requires || one.approval);
  const descriptions = new Map(
    tools.map((one) => [one.name, withMessages(runnable.get(one.name)?.description, one, probes)]),
  );
  const guarded = (name: string, original: AiSdkTool) => ({
    ...original,
    description: descriptions.get(name),
    ...(hasPolicy && original.inputSchema ? { inputSchema: checkedSchema(original.inputSchema, agentConfig) } : {}),
    needsApproval: (input: unknown, sdk: SdkOptions) => calls.needsApproval(name, input, sdk),
    execute: (input: unknown, sdk: SdkOptions) => calls.execute(name, input, sdk),
  });

  const hidden = new Set(tools.flatMap((one) => (one.hidden ? one.name : [])));
  const shown = all.filter(([name, one]) => !(runnable.has(name) ? hidden.has(name) : one.hidden));
  return {
    tools: Object.fromEntries(
      shown.map(([name, one]) => [name, runnable.has(name) ? guarded(name, one) : one]),
    ) as Tools,
    audit: ({ messages, answer } = {}) => calls.audit(messages, answer),
    ...toDecisions((request, decided) => calls.decide(request, decided)),
  };
}

function sharedMemory(owner: object): Journal {
  const journal = remembered.get(owner) ?? memory();
  remembered.set(owner, journal);
  return journal;
}
