// One turn: bring the context up to date, send it, and record the reply.
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import { SurefootError } from "../../core/errors.js";
import type { Entry } from "../../core/events.js";
import { GRAMMAR_PROVIDER, isSmall, type Model, type ReplyForm } from "../../core/model.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Context } from "../context/context.js";
import { type Offer, offerTools } from "../context/offer.js";
import { type Prompt, prepareContext } from "../context/prepare.js";
import { never } from "../execution/execution.js";
import type { RunScope } from "../run-scope.js";
import { describeFailure, type Generated, generate, isContextTooLong, isRefusedKey, retryDelay } from "./generate.js";
import { paced } from "./pace.js";
import { normalizeReply, type Reply, toReply } from "./reply.js";

export type ModelCallOptions = Prompt & {
  /** Give the same array on each turn of a context. */
  tools?: readonly ReadyTool[];
  form?: ReplyForm;
  temperature?: number;
};

const MAX_FRESH_TRIES = 4;

export async function ask(run: RunScope, key: string, options: ModelCallOptions): Promise<Reply | undefined> {
  const { execution, state, limits } = run;
  const known = state.asks.get(key);
  if (known) return toReply(known);
  if (state.notes.has(key)) return undefined;
  if (execution.halted) return never();
  const { model } = run.scoped;
  if (!model) return execution.fail(new SurefootError("config", "This run needs a model, and the agent has none."));
  if (state.spent.turns + execution.modelCallsInFlight >= limits.turns || state.spent.tokens >= limits.tokens) {
    execution.append({ type: "record", key, value: "limit" });
    return undefined;
  }
  execution.enter();
  execution.modelCallsInFlight += 1;
  const queued = execution.modelSlots.take();
  try {
    if (queued) await queued;
    await send(run, key, model, options);
  } finally {
    execution.modelSlots.give();
    execution.modelCallsInFlight -= 1;
    execution.leave();
  }
  const asked = state.asks.get(key);
  return asked ? toReply(asked) : never();
}

/** Why `ask` gave nothing, for the receipt. */
export function limitReached({ state, limits }: RunScope): string {
  return state.spent.tokens >= limits.tokens
    ? `The run reached its limit of ${limits.tokens} tokens (limits.tokens).`
    : `The run reached its limit of ${limits.turns} model calls (limits.turns).`;
}

/** Tries until a reply is recorded, or the run halts. */
async function send(run: RunScope, key: string, model: Model, options: ModelCallOptions): Promise<void> {
  const { execution } = run;
  const offer = offerTools(options.tools);
  let window: number | undefined;
  for (let retries = 0, freshTries = 0; !execution.halted; ) {
    const page = prepareContext(run, key, options, offer, window);
    window = undefined;
    const writing = execution.commit();
    if (writing) await writing;
    try {
      const started = Date.now();
      const generated = await request(run, key, model, page, offer, options);
      return record(run, key, model, page, generated, Date.now() - started);
    } catch (error) {
      if (execution.signal.aborted) return;
      const delay = retryDelay(error, retries++);
      const tooLong = isContextTooLong(error);
      // A model that cannot see gets the same results again as text alone.
      const blind = page.untriedMedia && delay === undefined && !isRefusedKey(error);
      if ((tooLong || blind) && freshTries++ < MAX_FRESH_TRIES) {
        const size = Math.min(page.opening.window, page.tokens({ tools: offer.bytes, told: 0 }));
        window = tooLong ? Math.ceil(size * 0.7) : page.opening.window;
      } else if (delay === undefined) {
        void execution.halt({ status: "incomplete", reason: "model", why: describeFailure(model, error) });
      } else await sleep(delay, undefined, { signal: execution.signal }).catch(() => {});
    }
  }
}

function request(
  run: RunScope,
  key: string,
  model: Model,
  page: Context,
  offer: Offer,
  { form, temperature }: ModelCallOptions,
) {
  const { execution, scoped } = run;
  const { onEvent, trace } = execution.options;
  const messages = page.messages();
  const prompt = model.specificationVersion === "v4" ? messages.map(withTaggedFiles) : messages;
  const options: LanguageModelV3CallOptions = {
    ...scoped.sampling,
    prompt,
    tools: offer.definitions,
    abortSignal: execution.signal,
    providerOptions: scoped.providerOptions,
  };
  if (temperature !== undefined) options.temperature = temperature;
  if (form && model.provider === GRAMMAR_PROVIDER) {
    options.providerOptions = { ...scoped.providerOptions, surefoot: { form } as never };
  }
  const work = () =>
    generate(model, options, onEvent && ((kind, text) => execution.announce({ type: "draft", key, kind, text })));
  return trace ? trace({ kind: "ask", run: run.id, key, model, prompt }, work) : work();
}

function record(run: RunScope, key: string, model: Model, page: Context, generated: Generated, ms: number): void {
  const { content, usage, finishReason } = generated;
  const { parts, garbled } = normalizeReply(
    isSmall(model) ? paced(content, run.toolbox) : content,
    page.ids,
    run.toolbox,
  );
  const tokens: [number, number] = [usage.inputTokens.total ?? 0, usage.outputTokens.total ?? 0];
  const entry: Entry = { type: "ask", key, page: page.opening.page, model: model.modelId, parts, tokens, ms };
  if (garbled) entry.garbled = garbled;
  if (finishReason.unified === "length" || finishReason.unified === "content-filter") entry.cutOff = true;
  run.execution.append(entry);
}

/** Spec V4 wraps a file's data in a tagged object. */
function withTaggedFiles(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "user" || message.content.length === 1) return message;
  const content = message.content.map((part) =>
    part.type === "file" ? { ...part, data: { type: "data", data: part.data } as never } : part,
  );
  return { ...message, content };
}
