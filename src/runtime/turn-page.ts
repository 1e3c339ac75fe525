import type { AskOptions } from "./ask.js";
import { clipBytes } from "./observation.js";
import type { Offer } from "./offer.js";
import { openingOf } from "./opening.js";
import type { Page } from "./page.js";
import type { Run } from "./run.js";

/** The share of the window that a page may fill. The rest is for the reply. */
const FULL = 0.8;

/** The page with all that it must be told. `smaller` forces a fresh one with that window. */
export function turnPage(run: Run, key: string, options: AskOptions, offer: Offer, smaller?: number): Page {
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
