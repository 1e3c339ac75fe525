// One turn: bring the page up to date, send it, and record the reply.
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import { SurefootError } from "../core/errors.js";
import type { Entry } from "../core/events.js";
import { GRAMMAR_PROVIDER, isSmall, type Model, type ReplyForm } from "../core/model.js";
import type { ReadyTool } from "../core/toolbox.js";
import { describeFailure, type Generated, generate, isPageTooLong, isRefusedKey, retryDelay } from "./generate.js";
import { type Offer, offerOf } from "./offer.js";
import { paced } from "./pace.js";
import type { Page } from "./page.js";
import { mended, type Reply, replyOf } from "./reply.js";
import type { Run } from "./run.js";
import { never } from "./stretch.js";
import { turnPage } from "./turn-page.js";

export type AskOptions = {
  /** The agent's instructions follow it, except on a page that is given as `text`. */
  system: string;
  /** The whole page, for an ask that stands alone. Otherwise the ask is the next turn on the scope's page. */
  text?: string;
  /** Added to the scope's page first. */
  tell?: string;
  /** Give the same array on each turn of a page. */
  tools?: readonly ReadyTool[];
  form?: ReplyForm;
  temperature?: number;
};

const MOST_FRESH_TRIES = 4;

export async function ask(run: Run, key: string, options: AskOptions): Promise<Reply | undefined> {
  const { stretch, state, limits } = run;
  const known = state.asks.get(key);
  if (known) return replyOf(known);
  if (state.notes.has(key)) return undefined;
  if (stretch.halted) return never();
  const { model } = run.here;
  if (!model) return stretch.fail(new SurefootError("config", "This run needs a model, and the agent has none."));
  if (state.spent.turns + stretch.asksInFlight >= limits.turns || state.spent.tokens >= limits.tokens) {
    stretch.append({ type: "record", key, value: "limit" });
    return undefined;
  }
  stretch.enter();
  stretch.asksInFlight += 1;
  const queued = stretch.askSlots.take();
  try {
    if (queued) await queued;
    await send(run, key, model, options);
  } finally {
    stretch.askSlots.give();
    stretch.asksInFlight -= 1;
    stretch.leave();
  }
  const asked = state.asks.get(key);
  return asked ? replyOf(asked) : never();
}

/** Why `ask` gave nothing, for the receipt. */
export function limitReached({ state, limits }: Run): string {
  return state.spent.tokens >= limits.tokens
    ? `The run reached its limit of ${limits.tokens} tokens (limits.tokens).`
    : `The run reached its limit of ${limits.turns} model calls (limits.turns).`;
}

/** Tries until a reply is recorded, or the run halts. */
async function send(run: Run, key: string, model: Model, options: AskOptions): Promise<void> {
  const { stretch } = run;
  const offer = offerOf(options.tools);
  let window: number | undefined;
  for (let retries = 0, freshTries = 0; !stretch.halted; ) {
    const page = turnPage(run, key, options, offer, window);
    window = undefined;
    const writing = stretch.commit();
    if (writing) await writing;
    try {
      const started = Date.now();
      const generated = await request(run, key, model, page, offer, options);
      return record(run, key, model, page, generated, Date.now() - started);
    } catch (error) {
      if (stretch.signal.aborted) return;
      const delay = retryDelay(error, retries++);
      const tooLong = isPageTooLong(error);
      // A model that cannot see gets the same results again as text alone.
      const blind = page.untriedMedia && delay === undefined && !isRefusedKey(error);
      if ((tooLong || blind) && freshTries++ < MOST_FRESH_TRIES) {
        const size = Math.min(page.opening.window, page.tokens({ tools: offer.bytes, told: 0 }));
        window = tooLong ? Math.ceil(size * 0.7) : page.opening.window;
      } else if (delay === undefined) {
        void stretch.halt({ status: "incomplete", reason: "model", why: describeFailure(model, error) });
      } else await sleep(delay, undefined, { signal: stretch.signal }).catch(() => {});
    }
  }
}

function request(run: Run, key: string, model: Model, page: Page, offer: Offer, { form, temperature }: AskOptions) {
  const { stretch, here } = run;
  const { onEvent, trace } = stretch.options;
  const messages = page.messages();
  const prompt = model.specificationVersion === "v4" ? messages.map(withTaggedFiles) : messages;
  const options: LanguageModelV3CallOptions = {
    ...here.sampling,
    prompt,
    tools: offer.definitions,
    abortSignal: stretch.signal,
    providerOptions: here.providerOptions,
  };
  if (temperature !== undefined) options.temperature = temperature;
  if (form && model.provider === GRAMMAR_PROVIDER) {
    options.providerOptions = { ...here.providerOptions, surefoot: { form } as never };
  }
  const work = () =>
    generate(model, options, onEvent && ((kind, text) => stretch.announce({ type: "draft", key, kind, text })));
  return trace ? trace({ kind: "ask", run: run.id, key, model, prompt }, work) : work();
}

function record(run: Run, key: string, model: Model, page: Page, generated: Generated, ms: number): void {
  const { content, usage, finishReason } = generated;
  const { parts, garbled } = mended(isSmall(model) ? paced(content, run.toolbox) : content, page.ids, run.toolbox);
  const tokens: [number, number] = [usage.inputTokens.total ?? 0, usage.outputTokens.total ?? 0];
  const entry: Entry = { type: "ask", key, page: page.opening.page, model: model.modelId, parts, tokens, ms };
  if (garbled) entry.garbled = garbled;
  if (finishReason.unified === "length" || finishReason.unified === "content-filter") entry.cutOff = true;
  run.stretch.append(entry);
}

/** Spec V4 wraps a file's data in a tagged object. */
function withTaggedFiles(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "user" || message.content.length === 1) return message;
  const content = message.content.map((part) =>
    part.type === "file" ? { ...part, data: { type: "data", data: part.data } as never } : part,
  );
  return { ...message, content };
}
