// Takes what the AI SDK asks of a guard's tools to the conversation's session.
import { type AiSdkTool, runAiSdkTool, showModelOutput } from "../../adapters/ai-sdk-tools.js";
import { UncertainError } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import type { Outcome } from "../../core/outcome.js";
import type { Tool } from "../../core/tool.js";
import type { Decided } from "../../runtime/execution/decisions.js";
import { newId } from "../../runtime/execution/runner.js";
import { findApproval } from "../../runtime/gate/approval.js";
import { keepAsJson } from "../../runtime/gate/keep-as-json.js";
import {
  callKey,
  conclude,
  type EngineOptions,
  makeCall,
  recordDecision,
  refuse,
  type SessionCall,
  SessionEngine,
  type SessionRun,
  toCallResult,
} from "../../runtime/session/engine.js";
import { checkCallId } from "../../session.js";
import { type Conversation, deriveId, readConversation } from "./messages.js";
import { parsesInput } from "./schema.js";

export type SdkOptions = { toolCallId: string; messages?: unknown[]; abortSignal?: AbortSignal };

const NEVER_ASKED =
  "This approval answers no request in the journal. If it is genuine, give guard() the conversation's id and a journal that every process shares.";
const NOT_APPROVED = "It needs a person's approval, and none was given. Call it again by itself to ask for one.";
const OWN_DEMAND = "It needs approval.";

export class GuardedCalls {
  readonly #tools: ReadonlyMap<string, AiSdkTool>;
  readonly #sender: { id?: string; by?: string };
  readonly #options: Omit<EngineOptions, "id">;
  /** The calls whose own needsApproval said yes, and about which nobody was asked because a precondition failed. */
  readonly #unasked = new Set<string>();
  #engine: Promise<SessionEngine> | undefined;

  constructor(
    tools: ReadonlyMap<string, AiSdkTool>,
    sender: { id?: string; by?: string },
    options: Omit<EngineOptions, "id">,
  ) {
    this.#tools = tools;
    this.#sender = sender;
    this.#options = options;
  }

  /** Whether the SDK should ask the user. */
  async needsApproval(name: string, input: unknown, sdk: SdkOptions): Promise<boolean> {
    const [conversation, call] = [readConversation(sdk?.messages), this.#toCall(name, input, sdk)];
    // Settles the run's id on the step's first call, as later requests will.
    this.#engineFor(conversation, call.id).catch(() => {});
    const { needsApproval } = this.#tools.get(name) as AiSdkTool;
    const own = Boolean(typeof needsApproval === "function" ? await needsApproval(input, sdk) : needsApproval);
    const answered = conversation.answers.has(call.id);
    const tool = (await this.#options.agentConfig()).toolbox.find(name);
    const { approval, trusted, approver } = tool?.definition ?? {};
    if (own) this.#unasked.add(call.id);
    // The user is not asked what is someone else's to decide: the call itself raises that request.
    if (approver) return answered;
    if (!own && !answered && !approval && !trusted && !tool?.writes) return false;
    const asks = await this.#work(conversation, call, async (run) => {
      const key = callKey(call.id);
      if (findApproval(run, key)) return true;
      if (run.state.calls.get(key)) return answered;
      if (answered) refuse(run, key, call, NEVER_ASKED);
      else if (own || approval || trusted || run.asksFirst || run.state.deniedTools.has(name)) {
        await makeCall(run, { ...call, demand: own ? OWN_DEMAND : undefined, onlyAsk: true });
      }
      return answered || findApproval(run, key) !== undefined;
    });
    if (asks) this.#unasked.delete(call.id);
    return asks;
  }

  async execute(name: string, input: unknown, sdk: SdkOptions): Promise<unknown> {
    const [conversation, call] = [readConversation(sdk?.messages), this.#toCall(name, input, sdk)];
    const demand = this.#unasked.delete(call.id) ? OWN_DEMAND : undefined;
    /** What the tool gave or threw, before the journal made it JSON. */
    let ended: { value: unknown } | { error: unknown } | undefined;
    const runTool: Tool["run"] = async (args, options) => {
      const signal = sdk.abortSignal ? AbortSignal.any([sdk.abortSignal, options.signal]) : options.signal;
      if (sdk.abortSignal?.aborted) throw new Error("The app aborted the call before it began.");
      const tool = this.#tools.get(name) as AiSdkTool;
      try {
        ended = { value: await runAiSdkTool(tool, args, { ...sdk, abortSignal: signal }, options) };
      } catch (error) {
        ended = { error };
        throw sdk.abortSignal?.aborted ? new UncertainError("The app aborted the call while it ran.") : error;
      }
      // The SDK shows the output to the model itself, so only a failure matters here.
      const made = { toolCallId: call.id, input: args, output: ended.value };
      const failure = tool.toModelOutput && (await showModelOutput(tool, made, { attach() {}, showModel() {} }));
      if (typeof failure === "string") throw new Error(failure);
      return ended.value;
    };
    const { status, value, error } = await this.#work(conversation, call, async (run) => {
      const adopts = run.toolbox.find(name)?.definition.approver !== undefined;
      if (!adopts && conversation.answers.get(call.id)?.approved) await this.#approve(run, call);
      const wasAsked = adopts || findApproval(run, callKey(call.id)) !== undefined;
      const key = await makeCall(run, { ...call, demand, adopts, run: runTool });
      // The SDK has already chosen not to ask the user, so this request would wait for ever.
      if (!wasAsked && run.state.unmade.has(key)) refuse(run, key, call, NOT_APPROVED);
      return toCallResult(run, key);
    });
    if (status === "ok") return ended && "value" in ended ? ended.value : value;
    if (status === "error" && ended && "error" in ended) throw ended.error;
    // The app gets an error that came as a value just as it would without a guard.
    if (status === "error" && ended && "value" in ended) return ended.value;
    if (status === "error" && isObject(value) && value.isError === true) return value;
    throw new Error(status === "error" ? `Failed: ${error}` : status === "refused" ? `Not run: ${error}` : error);
  }

  audit(messages?: readonly unknown[], answer?: string): Promise<Outcome> {
    return this.#work(readConversation(messages), undefined, (run) => conclude(run, answer));
  }

  async decide(request: string | undefined, decided: Decided): Promise<Outcome> {
    const engine = await this.#engineFor(readConversation());
    return engine.decide(request, { ...decided, by: decided.by ?? this.#sender.by });
  }

  /** Records the user's approval, which came with the messages. */
  async #approve(run: SessionRun, call: SessionCall): Promise<void> {
    const key = callKey(call.id);
    if (run.state.calls.get(key) || findApproval(run, key)?.decision) return;
    // An app's own `toolApproval` asks the user without consulting the tool, and so without a request of ours.
    const asked = await makeCall(run, { ...call, demand: "The app asked for approval.", onlyAsk: true });
    const request = asked === key && findApproval(run, key)?.request;
    if (request) await recordDecision(run, request.id, { verdict: "approved", by: this.#sender.by });
  }

  /** An approval lifts an earlier denial of its tool, so those that came before a denial are recorded before it. */
  async #recordDenials(run: SessionRun, { answers }: Conversation): Promise<void> {
    const open = [...answers].flatMap(([id, answer]) => {
      const approval = run.state.unmade.has(callKey(id)) ? findApproval(run, callKey(id)) : undefined;
      return !approval || approval.decision || approval.request.approver ? [] : { ...answer, ...approval };
    });
    const { by } = this.#sender;
    for (const { approved, reason, request } of open.slice(0, open.findLastIndex((one) => !one.approved) + 1)) {
      // The SDK has already told the model of a denial, so it stands even with no name.
      const denial = { verdict: "denied", text: reason, by: by ?? (request.requireName && "the user") } as const;
      if (!approved) await recordDecision(run, request.id, denial);
      else if (by || !request.requireName) await recordDecision(run, request.id, { verdict: "approved", by });
    }
  }

  #toCall(tool: string, input: unknown, sdk: SdkOptions): SessionCall {
    const id = checkCallId(sdk?.toolCallId, "its toolCallId, as the AI SDK does");
    const json = keepAsJson(input);
    const { inputSchema } = this.#tools.get(tool) as AiSdkTool;
    const isParsed = !inputSchema || !isObject(json) || parsesInput(inputSchema);
    return { id, tool, args: isObject(json) ? json : { input: json }, parsed: isParsed ? { value: input } : undefined };
  }

  #engineFor(conversation: Conversation, call?: string): Promise<SessionEngine> {
    const { id } = this.#sender;
    const first = [...conversation.firstCalls].find(([tool]) => this.#tools.has(String(tool)))?.[1] ?? call;
    const open = async () => {
      const derived = id ?? (first ? await deriveId(conversation, first, this.#options.settings.input) : newId());
      return new SessionEngine({ ...this.#options, id: derived });
    };
    if (first === undefined && id === undefined) return this.#engine ?? open();
    this.#engine ??= open();
    return this.#engine;
  }

  /** Plain reads overlap, and all else goes one at a time in the model's order. */
  async #work<T>(conversation: Conversation, call: SessionCall | undefined, work: (run: SessionRun) => Promise<T>) {
    const [{ toolbox }, engine] = await Promise.all([
      this.#options.agentConfig(),
      this.#engineFor(conversation, call?.id),
    ]);
    const tool = call && toolbox.find(call.tool);
    const key = call && tool && !tool.writes && tool.preconditions.length === 0 ? callKey(call.id) : undefined;
    return engine.work({ key, said: conversation.said }, async (run) => {
      if (run.state.unmade.size > 0) await this.#recordDenials(run, conversation);
      return work(run);
    });
  }
}
