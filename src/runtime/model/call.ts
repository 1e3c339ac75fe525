// One turn: bring the context up to date, send it, and record the reply.
import { setTimeout as sleep } from "node:timers/promises";
import { SurefootError } from "../../core/errors.js";
import type { Entry } from "../../core/events.js";
import { isSmall, type Model } from "../../core/model.js";
import { showCost } from "../../core/prices.js";
import { clip } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Context } from "../context/context.js";
import { type Offer, offerTools } from "../context/offer.js";
import { type Prompt, prepareContext } from "../context/prepare.js";
import { chooseTools, offersSearch } from "../context/tool-search.js";
import { never } from "../execution/execution.js";
import type { RunScope } from "../run-scope.js";
import { costOf, findTariff, type Tariff } from "./cost.js";
import { describeFailure, isContextTooLong, isRefusedKey, retryDelay, Silence } from "./failure.js";
import { type Generated, generate } from "./generate.js";
import { paced } from "./pace.js";
import { normalizeReply, type Reply, textOfReply, toReply } from "./reply.js";
import { adaptRequest, buildRequest, type RequestOptions } from "./request.js";

export type ModelCallOptions = Prompt &
  RequestOptions & {
    /** Give the same array on each turn of a context. */
    tools?: readonly ReadyTool[];
  };

/** One model call, which may take several requests. */
type ModelCall = { run: RunScope; key: string; model: Model; offer: Offer; tariff?: Tariff; hasDrafted?: boolean };

const MAX_FRESH_TRIES = 4;

/** Gives `undefined` when the run has reached a limit. A replay gets the recorded reply. */
export async function ask(run: RunScope, key: string, options: ModelCallOptions): Promise<Reply | undefined> {
  const { execution, state, limits } = run;
  const known = state.asks.get(key);
  if (known) return toReply(known);
  if (state.notes.has(key)) return undefined;
  if (execution.halted) return never();
  const { model } = run.scoped;
  if (!model) return execution.fail(new SurefootError("config", "This run needs a model, and the agent has none."));
  if (state.spent.turns + execution.modelCallsInFlight >= limits.turns || budgetSpent(run)) {
    execution.append({ type: "record", key, value: "limit" });
    return undefined;
  }
  execution.enter();
  execution.modelCallsInFlight += 1;
  const queued = execution.modelSlots.take();
  try {
    if (queued) await queued;
    const finding = findTariff(model, run.scoped.prices);
    const tariff = finding instanceof Promise ? await finding : finding;
    if (!tariff && limits.cost !== undefined) void execution.fail(unknownPrice(model));
    const tools = offersSearch(options.tools) ? await chooseTools(run, options.tools) : options.tools;
    await send({ run, key, model, offer: offerTools(model, tools), tariff }, options);
  } finally {
    execution.modelSlots.give();
    execution.modelCallsInFlight -= 1;
    execution.leave();
  }
  const recorded = state.asks.get(key);
  return recorded ? toReply(recorded) : never();
}

/** Why a model call gave nothing, for the receipt. */
export function limitReached(run: RunScope): string {
  return budgetSpent(run) ?? `The run reached its limit of ${run.limits.turns} model calls (limits.turns).`;
}

/** Why the run may spend no more tokens or money, if that is so. */
function budgetSpent({ state: { spent }, limits }: RunScope): string | undefined {
  if (spent.tokens >= limits.tokens) return `The run reached its limit of ${limits.tokens} tokens (limits.tokens).`;
  if (limits.cost === undefined) return undefined;
  if (Number.isNaN(spent.cost)) return "A model call reported no usage, so the run cannot be kept within limits.cost.";
  return spent.cost >= limits.cost ? `The run reached its limit of ${showCost(limits.cost)} (limits.cost).` : undefined;
}

function unknownPrice({ modelId }: Model): SurefootError {
  const example = `prices: { "${modelId}": { input: 1, output: 5 } }`;
  const advice = `Give it in US dollars for a million tokens, as in ${example}.`;
  return new SurefootError("config", `limits.cost is set, but the price of "${modelId}" is not known. ${advice}`);
}

/** Tries until a reply is recorded, or the run halts. */
async function send(call: ModelCall, options: ModelCallOptions): Promise<void> {
  const { run, key, model, offer } = call;
  const { execution } = run;
  let requestOptions: RequestOptions = options;
  let window: number | undefined;
  let triedWithoutFiles = false;
  for (let retries = 0, freshTries = 0; !execution.halted; ) {
    const context = prepareContext(run, key, options, offer, window);
    window = undefined;
    const writing = execution.commit();
    if (writing) await writing;
    try {
      const started = Date.now();
      const generated = await request(call, context, requestOptions);
      return record(call, context, generated, Date.now() - started);
    } catch (error) {
      if (execution.signal.aborted) return;
      if (isContextTooLong(error) && freshTries++ < MAX_FRESH_TRIES) {
        window = Math.ceil(Math.min(context.opening.window, context.tokens({ tools: offer.bytes, told: 0 })) * 0.7);
        continue;
      }
      const adapted = adaptRequest(model, error, offer, requestOptions);
      const delay = adapted ? undefined : retryDelay(error, retries++);
      if (adapted) requestOptions = adapted;
      else if (delay !== undefined) await sleep(delay, undefined, { signal: execution.signal }).catch(() => {});
      else if (context.untriedMedia && !triedWithoutFiles && !isRefusedKey(error) && !(error instanceof Silence)) {
        // A model that cannot see gets the same results again as text alone.
        triedWithoutFiles = true;
        window = context.opening.window;
      } else void execution.halt({ status: "incomplete", reason: "model", why: describeFailure(model, error) });
    }
  }
}

function request(call: ModelCall, context: Context, options: RequestOptions): Promise<Generated> {
  const { run, key, model, offer, tariff } = call;
  const { onEvent, trace, limits } = run.execution.options;
  const sent = buildRequest(run, model, context.messages(), offer, options);
  let restart = call.hasDrafted;
  const onDraft = (kind: "text" | "reasoning", text: string) => {
    run.execution.announce({ type: "draft", key, kind, text, ...(restart && { restart }) });
    [restart, call.hasDrafted] = [false, true];
  };
  const work = () => {
    const reply = generate(model, sent, limits.modelSeconds, onEvent && onDraft);
    return tariff ? reply.then((generated) => ({ ...generated, cost: costOf(generated.usage, tariff) })) : reply;
  };
  return trace ? trace({ kind: "ask", run: run.id, key, model, prompt: sent.prompt }, work) : work();
}

function record({ run, key, model }: ModelCall, context: Context, generated: Generated, ms: number): void {
  const { content, ending, finishReason, cost } = generated;
  const { inputTokens: input, outputTokens: output } = generated.usage;
  const kept = isSmall(model) ? { ...generated, content: paced(content, run.toolbox) } : generated;
  const { parts, garbled } = normalizeReply(kept, context.ids, run.toolbox);
  const tokens: [number, number] = [input.total ?? 0, output.total ?? 0];
  const entry: Entry = { type: "ask", key, page: context.opening.page, model: model.modelId, parts, tokens, ms };
  if (input.cacheRead || input.cacheWrite) entry.cached = [input.cacheRead ?? 0, input.cacheWrite ?? 0];
  if (output.reasoning) entry.reasoning = output.reasoning;
  if (cost !== undefined) entry.cost = cost;
  if (garbled) entry.garbled = garbled;
  if (ending !== "whole") entry.cutOff = true;
  if (ending === "refused") {
    // A refusal is paid for but is no reply. Under a key of its own, it lets a resume ask again.
    entry.key = `${key}/refused-${run.execution.serial()}`;
    entry.refusal = clip(textOfReply(parts), 500) || (finishReason.raw ?? "content filter");
    entry.parts = [];
    const advice = "Reply in other words, or resume the run with another model.";
    const why = `The model ${model.modelId} refused to go on (${entry.refusal}). ${advice}`;
    void run.execution.halt({ status: "incomplete", reason: "model", why });
  }
  run.execution.append(entry);
}
