// One turn: bring the page up to date, send it, and record the reply.
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import { SurefootError } from "../core/errors.js";
import type { EventOf } from "../core/events.js";
import { GRAMMAR_PROVIDER, type Model, type ReplyForm } from "../core/model.js";
import type { ReadyTool } from "../core/toolbox.js";
import { describeFailure, generate, isPageTooLong, isRefusedKey, retryDelay } from "./generate.js";
import { clipBytes } from "./observation.js";
import { type Offer, offerOf } from "./offer.js";
import { openingOf } from "./opening.js";
import type { Page } from "./page.js";
import { mended, type Reply, replyOf } from "./reply.js";
import type { Run } from "./run.js";
import { never } from "./stretch.js";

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

/** The share of the window that a page may fill. The rest is for the reply. */
const FULL = 0.8;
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
  stretch.asksInFlight += 1;
  const asked = await stretch.track(stretch.askSlots(send, run, key, model, options));
  return asked ? replyOf(asked) : never();
}

/** Why `ask` gave nothing, for the receipt. */
export function limitReached({ state, limits }: Run): string {
  return state.spent.tokens >= limits.tokens
    ? `The run reached its limit of ${limits.tokens} tokens (limits.tokens).`
    : `The run reached its limit of ${limits.turns} model calls (limits.turns).`;
}

async function send(run: Run, key: string, model: Model, options: AskOptions): Promise<EventOf<"ask"> | undefined> {
  const { stretch } = run;
  const offer = offerOf(options.tools);
  let window: number | undefined;
  try {
    for (let retries = 0, freshTries = 0; !stretch.halted; ) {
      const page = turnPage(run, key, options, offer, window);
      window = undefined;
      await stretch.commit();
      try {
        return await request(run, key, model, page, offer, options);
      } catch (error) {
        const delay = retryDelay(error, retries++);
        const tooLong = isPageTooLong(error);
        // A model that cannot see gets the same results again as text alone.
        const blind = page.untriedMedia && delay === undefined && !isRefusedKey(error);
        if (stretch.signal.aborted) break;
        if ((tooLong || blind) && freshTries++ < MOST_FRESH_TRIES) {
          const size = Math.min(page.opening.window, page.tokens({ tools: offer.bytes, told: 0 }));
          window = tooLong ? Math.ceil(size * 0.7) : page.opening.window;
        } else if (delay === undefined) {
          void stretch.halt({ status: "incomplete", reason: "model", why: describeFailure(model, error) });
        } else await sleep(delay, undefined, { signal: stretch.signal }).catch(() => {});
      }
    }
    return undefined;
  } finally {
    stretch.asksInFlight -= 1;
  }
}

/** The page with all that it must be told. `smaller` forces a fresh one with that window. */
function turnPage(run: Run, key: string, options: AskOptions, offer: Offer, smaller?: number): Page {
  const { stretch, state, here } = run;
  const alone = options.text !== undefined;
  const name = alone ? key : here.page;
  const system = alone || !here.instructions ? options.system : `${options.system}\n\n${here.instructions}`;
  const old = state.pages.get(name);
  const most = here.model?.window ?? run.limits.window;
  const window = smaller ?? (old && old.opening.window < most && old.lastReply ? old.opening.window : most);
  const told = Buffer.byteLength(options.tell ?? "");
  const fits = (page: Page) => !page.lastReply || page.tokens({ tools: offer.bytes, told }) <= window * FULL;
  const same = (page: Page) => page.opening.system === system && offer.matches(page.opening.tools);

  let page = old;
  if (!page || smaller !== undefined || !same(page) || page.round < state.round - 1 || !fits(page)) {
    const room = Math.max(window * FULL * 3 - offer.bytes - Buffer.byteLength(system) - told, 1500);
    const text = options.text === undefined ? openingOf(run, room, old) : clipBytes(options.text, room);
    stretch.append({ type: "page", page: name, system, text, tools: offer.names, window });
    page = state.pages.get(name) as Page;
  }
  const { edition } = page;
  const tell = (from: string, text: string) => {
    const unique = `${from}/tell@${edition}`;
    if (!state.made.has(unique)) stretch.append({ type: "tell", key: unique, page: name, text });
  };
  if (page.round < state.round) tell(`reply-${state.round}/said`, run.goal);
  if (here.feedback && !alone) {
    const text = here.sealed ? "The last attempt did not pass. Try again." : clipBytes(here.feedback.text, window / 2);
    tell(`${here.feedback.key}/feedback`, text);
  }
  if (options.tell) tell(key, clipBytes(options.tell, window));
  return page;
}

async function request(
  run: Run,
  key: string,
  model: Model,
  page: Page,
  offer: Offer,
  { form, temperature }: AskOptions,
) {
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
  const started = Date.now();
  const { content, usage, finishReason } = await (trace
    ? trace({ kind: "ask", run: run.id, key, model, prompt }, work)
    : work());
  stretch.append({
    type: "ask",
    key,
    page: page.opening.page,
    model: model.modelId,
    ...mended(content, page.ids, (name) => run.toolbox.find(name)?.wireName),
    tokens: [usage.inputTokens.total ?? 0, usage.outputTokens.total ?? 0],
    ms: Date.now() - started,
    ...((finishReason.unified === "length" || finishReason.unified === "content-filter") && { cutOff: true }),
  });
  return run.state.asks.get(key);
}

/** Spec V4 wraps a file's data in a tagged object. */
function withTaggedFiles(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "user" || message.content.length === 1) return message;
  const content = message.content.map((part) =>
    part.type === "file" ? { ...part, data: { type: "data", data: part.data } as never } : part,
  );
  return { ...message, content };
}
