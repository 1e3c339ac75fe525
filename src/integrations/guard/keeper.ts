// One guard at work: it takes what the SDK asks of its tools to the conversation's run.
import type { AiSdkTool } from "../../adapters/ai-sdk-tools.js";
import { resolveAgent } from "../../agent.js";
import { isObject, type JsonObject, toJson } from "../../core/json.js";
import type { Contract } from "../../core/tool.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { checkRequirements } from "../../runtime/audit/audit.js";
import { resultText } from "../../runtime/context/observation.js";
import { decisionEntry } from "../../runtime/execution/decisions.js";
import type { ExecutionOptions } from "../../runtime/execution/execution.js";
import { newId } from "../../runtime/execution/runner.js";
import type { AgentConfig } from "../../runtime/scope.js";
import type { GuardOptions } from "./index.js";
import { type Conversation, conversationOf, idOf } from "./messages.js";
import { Seats } from "./sitting.js";
import { catchUp, conclude, type Guarded, keyOf, make, waits } from "./steps.js";
import { gateTool, type Live, type SdkOptions } from "./tools.js";

export type Keeper = ReturnType<typeof keeperOf>;

export function keeperOf(
  runnable: Map<string, AiSdkTool>,
  contracts: Map<string, Contract>,
  options: GuardOptions<never>,
  executionOptions: ExecutionOptions,
) {
  const { by, probes, require = [] } = options;
  const settings = {
    input: toJson(options.input ?? {}) as JsonObject,
    require,
    askBeforeWrites: false,
    recipe: { strategy: "guard" },
  };
  const live = new Map<string, Live>();
  const wanting = new Set<string>();
  let agentConfig: Promise<AgentConfig> | undefined;
  let seats: Promise<Seats> | undefined;

  async function resolveRun(): Promise<AgentConfig> {
    const tools = await Promise.all(
      [...runnable].map(([name, one]) => gateTool(name, one, contracts.get(name) ?? {}, live)),
    );
    const made = await resolveAgent({ tools, probes });
    checkRequirements(require, made.toolbox);
    return made;
  }

  function seatsOf(conversation: Conversation, call?: string): Promise<Seats> {
    const first = conversation.calls.find(({ tool }) => runnable.has(tool))?.id ?? call;
    const open = async () =>
      new Seats(options.id ?? (first ? await idOf(conversation, first, settings.input) : newId()), executionOptions);
    if (first === undefined && options.id === undefined) return seats ?? open();
    seats ??= open();
    return seats;
  }

  async function atGate<T>(
    conversation: Conversation,
    call: Live | undefined,
    work: (run: Guarded, tool: ReadyTool) => Promise<T>,
  ): Promise<T> {
    agentConfig ??= resolveRun();
    const [ready, taken] = await Promise.all([agentConfig, seatsOf(conversation, call?.options.toolCallId)]);
    const tool = ready.toolbox.find(call?.name ?? "") as ReadyTool;
    const overlaps = call !== undefined && !tool.writes && tool.requires.length === 0;
    return taken.take(call?.key ?? "", overlaps, async (sitting) => {
      const run = catchUp(sitting, ready, settings, conversation, by);
      if (call) live.set(call.key, call);
      return work(run, tool).finally(() => call && live.delete(call.key));
    });
  }

  return {
    async needsApproval(name: string, input: unknown, sdk: SdkOptions): Promise<boolean> {
      const [conversation, call] = [conversationOf(sdk.messages), callOf(name, input, sdk)];
      // Settles the run's id on the step's first call, as later requests will.
      void seatsOf(conversation, sdk.toolCallId);
      const original = runnable.get(name) as AiSdkTool;
      const { needsApproval } = original;
      const own = Boolean(typeof needsApproval === "function" ? await needsApproval(input, sdk) : needsApproval);
      const answered = conversation.answers.has(sdk.toolCallId);
      const { approval, trusted } = { ...original, ...contracts.get(name) };
      if (!own && !answered && !approval && !trusted) return false;
      const asks = await atGate(conversation, call, (run, tool) => waits(run, tool, call, answered, own));
      // The gate does not know of the tool's own test, and must not let the call by if its preconditions come true.
      if (own && !asks) wanting.add(call.key);
      return asks;
    },
    async execute(name: string, input: unknown, sdk: SdkOptions): Promise<unknown> {
      const [conversation, call] = [conversationOf(sdk.messages), callOf(name, input, sdk)];
      const approval = {
        wanted: wanting.delete(call.key),
        given: conversation.answers.get(sdk.toolCallId)?.approved === true,
        by,
      };
      const made = await atGate(conversation, call, (run, tool) => make(run, tool, call, approval));
      if (made.status === "ok") return call.ended && "value" in call.ended ? call.ended.value : made.value;
      throw made.status === "error" && call.ended && "error" in call.ended
        ? call.ended.error
        : new Error(resultText(made));
    },
    audit: (messages?: readonly unknown[], answer?: string) =>
      atGate(conversationOf(messages), undefined, (run) => conclude(run, answer)),
    settle: (request: string, verdict: "happened" | "not-happened") =>
      atGate(conversationOf(), undefined, async (run) => {
        const entry = decisionEntry(run.id, run.state, request, { verdict, by });
        if (entry) run.execution.append(entry);
        return conclude(run, undefined);
      }),
  };
}

function callOf(name: string, input: unknown, sdk: SdkOptions): Live {
  const args = toJson(input);
  return { key: keyOf(sdk.toolCallId), name, input, args: isObject(args) ? args : { input: args }, options: sdk };
}
