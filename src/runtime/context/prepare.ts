import type { RunScope } from "../run-scope.js";
import type { Context } from "./context.js";
import { chooseFiles } from "./files.js";
import { clipBytes, resultBytes } from "./observation.js";
import type { Offer } from "./offer.js";
import { writeOpening } from "./opening.js";
import { SEARCH_TOOLS } from "./tool-search.js";

export type Prompt = {
  /** The agent's instructions follow it, except in a context that is given as `text`. */
  system: string;
  /** The whole context, for a model call that stands alone. Otherwise the call is the next turn in the scope's context. */
  text?: string;
  /** Added to the scope's context first. */
  tell?: string;
};

/** The share of the window that a context may fill. The rest is for the reply. */
const FULL = 0.8;
const MAX_CARRIED = 100;

/** The context with all that it must be told. `smaller` forces a fresh one with that window. */
export function prepareContext(run: RunScope, key: string, options: Prompt, offer: Offer, smaller?: number): Context {
  const { execution, state, scoped } = run;
  const alone = options.text !== undefined;
  const name = alone ? key : scoped.page;
  const system = alone || !scoped.instructions ? options.system : `${options.system}\n\n${scoped.instructions}`;
  const old = state.pages.get(name);
  const most = scoped.model?.window ?? run.limits.window;
  const window = smaller ?? (old && old.opening.window < most && old.lastReply ? old.opening.window : most);
  const told = Buffer.byteLength(options.tell ?? "");
  const fits = (context: Context) =>
    !context.lastReply || context.tokens({ tools: offer.bytes, told }) <= window * FULL;
  const same = (context: Context) => context.opening.system === system && offer.matches(context.opening.tools);

  let context = old;
  if (!context || smaller !== undefined || !same(context) || context.round < state.round - 1 || !fits(context)) {
    const room = Math.max(window * FULL * 3 - offer.bytes - Buffer.byteLength(system) - told, 1500);
    const text = options.text === undefined ? writeOpening(run, room, old) : clipBytes(options.text, room);
    execution.append({
      type: "page",
      page: name,
      system,
      text,
      tools: offer.names,
      window,
      resultBytes: resultBytes(window),
      // A search changes the tools long before a context is full, and must not make the model forget.
      ...(old && offer.names.includes(SEARCH_TOOLS) && { carried: old.seen.slice(-MAX_CARRIED).map(({ key }) => key) }),
    });
    context = state.pages.get(name) as Context;
  }
  const { edition } = context;
  const tell = (from: string, text: string) => {
    const unique = `${from}/tell@${edition}`;
    if (!state.made.has(unique)) execution.append({ type: "tell", key: unique, page: name, text });
  };
  if (context.round < state.round) tell(`reply-${state.round}/said`, run.goal);
  if (context.filesHad < state.files.length && !alone && !scoped.delegated) {
    // Files from earlier messages may be why the provider turned the last context down.
    const files = chooseFiles(state.files, context.filesHad, state.round, smaller === undefined);
    const text =
      context.filesHad + files.length < state.files.length ? "(Files from earlier messages are left out.)" : "";
    execution.append({ type: "tell", key: `files-${state.files.length}/tell@${edition}`, page: name, text, files });
  }
  if (scoped.feedback && !alone) {
    const text = scoped.sealed
      ? "The last attempt did not pass. Try again."
      : clipBytes(scoped.feedback.text, window / 2);
    tell(`${scoped.feedback.key}/feedback`, text);
  }
  if (options.tell) tell(key, clipBytes(options.tell, window));
  return context;
}
