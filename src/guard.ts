// The gate and the journal inside an AI SDK app that keeps its own loop.
import type { AiSdkTool } from "./adapters/ai-sdk-tools.js";
import { crewOf } from "./agent.js";
import { SurefootError } from "./core/errors.js";
import type { RunEvent } from "./core/events.js";
import type { Journal } from "./core/journal.js";
import { isObject, type JsonObject, toJson } from "./core/json.js";
import { type Limits, limitsOf } from "./core/limits.js";
import { memory } from "./core/memory-journal.js";
import { suggest } from "./core/nearest.js";
import type { Outcome } from "./core/outcome.js";
import type { Contract, Probe } from "./core/tool.js";
import type { ReadyTool } from "./core/toolbox.js";
import type { Trace } from "./core/trace.js";
import { type Conversation, conversationOf, idOf } from "./guard/messages.js";
import { Seats } from "./guard/sitting.js";
import { catchUp, conclude, type Guarded, keyOf, make, waits } from "./guard/steps.js";
import { gateTool, type Live, type SdkOptions } from "./guard/tools.js";
import { checkRequirements } from "./runtime/audit.js";
import { decisionEntry } from "./runtime/decisions.js";
import { resultText } from "./runtime/observation.js";
import { newId } from "./runtime/runner.js";
import type { Crew } from "./runtime/scope.js";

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
  checkNames("A guard has no option", Object.keys(options), KEYS);
  checkNames("There is a contract for a tool that the guard cannot run:", [...contracts.keys()], [...runnable.keys()]);

  const { by, probes, onEvent, trace, require = [] } = options;
  const settings = {
    input: toJson(options.input ?? {}) as JsonObject,
    require,
    askBeforeWrites: false,
    recipe: { strategy: "guard" },
  };
  // With no id to tell conversations apart, only guards of the very same tools share a memory.
  const journal =
    options.journal ?? memoryOf((options.id === undefined && [...runnable.values()][0]?.execute) || guard);
  const stretchOptions = { journal, limits: limitsOf(options.limits), onEvent, trace };
  const live = new Map<string, Live>();
  const wanting = new Set<string>();
  let crew: Promise<Crew> | undefined;
  let seats: Promise<Seats> | undefined;

  async function equip(): Promise<Crew> {
    const tools = await Promise.all(
      [...runnable].map(([name, one]) => gateTool(name, one, contracts.get(name) ?? {}, live)),
    );
    const made = await crewOf({ tools, probes });
    checkRequirements(require, made.toolbox);
    return made;
  }

  function seatsOf(conversation: Conversation, call?: string): Promise<Seats> {
    const first = conversation.calls.find(({ tool }) => runnable.has(tool))?.id ?? call;
    const open = async () =>
      new Seats(options.id ?? (first ? await idOf(conversation, first, settings.input) : newId()), stretchOptions);
    if (first === undefined && options.id === undefined) return seats ?? open();
    seats ??= open();
    return seats;
  }

  async function atGate<T>(
    conversation: Conversation,
    call: Live | undefined,
    work: (run: Guarded, tool: ReadyTool) => Promise<T>,
  ): Promise<T> {
    crew ??= equip();
    const [ready, taken] = await Promise.all([crew, seatsOf(conversation, call?.options.toolCallId)]);
    const tool = ready.toolbox.find(call?.name ?? "") as ReadyTool;
    const overlaps = call !== undefined && !tool.writes && tool.requires.length === 0;
    return taken.take(call?.key ?? "", overlaps, async (sitting) => {
      const run = catchUp(sitting, ready, settings, conversation, by);
      if (call) live.set(call.key, call);
      return work(run, tool).finally(() => call && live.delete(call.key));
    });
  }

  function guarded(name: string, original: AiSdkTool) {
    const callOf = (input: unknown, sdk: SdkOptions): Live => {
      const args = toJson(input);
      return { key: keyOf(sdk.toolCallId), name, input, args: isObject(args) ? args : { input: args }, options: sdk };
    };
    return {
      ...original,
      async needsApproval(input: unknown, sdk: SdkOptions): Promise<boolean> {
        const [conversation, call] = [conversationOf(sdk.messages), callOf(input, sdk)];
        // Settles the run's id on the step's first call, as later requests will.
        void seatsOf(conversation, sdk.toolCallId);
        const { needsApproval } = original;
        const own = Boolean(typeof needsApproval === "function" ? await needsApproval(input, sdk) : needsApproval);
        const answered = conversation.answers.has(sdk.toolCallId);
        const { approval, trusted } = { ...(original as Contract), ...contracts.get(name) };
        if (!own && !answered && !approval && !trusted) return false;
        const asks = await atGate(conversation, call, (run, tool) => waits(run, tool, call, answered, own));
        // The gate does not know of the tool's own test, and must not let the call by if its preconditions come true.
        if (own && !asks) wanting.add(call.key);
        return asks;
      },
      async execute(input: unknown, sdk: SdkOptions): Promise<unknown> {
        const [conversation, call] = [conversationOf(sdk.messages), callOf(input, sdk)];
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
    };
  }

  const shown = all.filter(([name, one]) => !(contracts.get(name)?.hidden ?? (one as Contract).hidden));
  return {
    tools: Object.fromEntries(
      shown.map(([name, one]) => [name, runnable.has(name) ? guarded(name, one) : one]),
    ) as Tools,
    audit: ({ messages, answer } = {}) => atGate(conversationOf(messages), undefined, (run) => conclude(run, answer)),
    settle: (request, verdict) =>
      atGate(conversationOf(), undefined, async (run) => {
        const entry = decisionEntry(run.id, run.state, request, { verdict, by });
        if (entry) run.stretch.append(entry);
        return conclude(run, undefined);
      }),
  };
}

function memoryOf(owner: object): Journal {
  const journal = remembered.get(owner) ?? memory();
  remembered.set(owner, journal);
  return journal;
}

/** A mistyped name would silently drop a guard. */
function checkNames(what: string, names: string[], known: string[]): void {
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined) throw new SurefootError("config", `${what} "${stray}".${suggest(stray, known)}`);
}
