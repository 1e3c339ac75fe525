// With many tools, a model is shown a few and searches for the others. It may still call any of them by name.
import { isObject, type JsonObject } from "../../core/json.js";
import { clip } from "../../core/show.js";
import { splitTerms } from "../../core/terms.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { paramNames } from "../../core/toolbox.js";
import { toReply } from "../model/reply.js";
import type { RunScope } from "../run-scope.js";
import type { Context } from "./context.js";

export const SEARCH_TOOLS = "search_tools";

/** Up to either of these, all tools are shown. 32,000 bytes are about 8,000 tokens. */
const MAX_TOOLS = 30;
const MAX_BYTES = 32_000;
/** OpenAI refuses a request with more than 128 tools, however small. */
const MAX_SMALL_TOOLS = 120;

const FOUND_AT_ONCE = 5;
const MAX_SHOWN = 16;
const NAMES_LENGTH = 5000;

export function needsSearch(run: RunScope, tools: readonly ReadyTool[]): boolean {
  if (tools.length <= MAX_TOOLS) return false;
  const described = tools.map(({ wireName, definition, schema }) => [wireName, definition.description, schema.json]);
  const room = Math.min(MAX_BYTES, run.scoped.model?.window ?? run.limits.window);
  return tools.length > MAX_SMALL_TOOLS || Buffer.byteLength(JSON.stringify(described)) > room;
}

export function offersSearch(tools: readonly ReadyTool[] | undefined): tools is readonly ReadyTool[] {
  return tools?.at(-1)?.wireName === SEARCH_TOOLS;
}

export function describeSearch(tools: readonly ReadyTool[]): string {
  const names = clip(tools.map(({ wireName }) => wireName).join(" "), NAMES_LENGTH, " … ");
  return `You are shown a few of ${tools.length} tools. Find others by their names or by what they do, and then call them. All tools: ${names}`;
}

/** The result of a search, from which the next turn learns which tools to show. */
export async function searchTools(among: readonly ReadyTool[], query: string): Promise<JsonObject> {
  const found = await rankTools(among, query);
  const tools = found.map(({ wireName, definition }) => [wireName, clip(definition.description ?? "", 200)]);
  return tools.length > 0 ? { found: Object.fromEntries(tools) } : { found: {}, hint: "Try other words, or a name." };
}

/** Tools that the text names come first, and then those that share its words. */
async function rankTools(tools: readonly ReadyTool[], text: string): Promise<ReadyTool[]> {
  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({
    fields: ["name", "about"],
    tokenize: (words) => splitTerms(words.replace(/([a-z])([A-Z])/g, "$1 $2")),
  });
  index.addAll(
    tools.map(({ name, definition, schema }, id) => ({
      id,
      name,
      about: `${definition.description ?? ""} ${paramNames(schema.json).join(" ")}`,
    })),
  );
  const words = new Set(text.split(/[^\w.-]+/).map((word) => word.replace(/\.$/, "")));
  const named = tools.filter(({ name, wireName }) => words.has(name) || words.has(wireName)).slice(0, MAX_SHOWN);
  const alike = index.search(text, { boost: { name: 2 }, prefix: (term) => term.length > 3 });
  const ranked = new Set([...named, ...alike.slice(0, FOUND_AT_ONCE).map(({ id }) => tools[id] as ReadyTool)]);
  return [...ranked].slice(0, Math.max(FOUND_AT_ONCE, named.length));
}

/**
 * Which of `tools` to show on this turn: at first those that suit the task, and later also those that the model found.
 * It follows from the journal, so a resumed run shows the same. Built-in tools are always shown.
 */
export async function chooseTools(run: RunScope, tools: readonly ReadyTool[]): Promise<readonly ReadyTool[]> {
  const isBuiltin = (tool: ReadyTool) => run.toolbox.find(tool.name) !== tool;
  const { page, task, require } = run.scoped;
  const context = run.state.pages.get(page);
  const own = new Map(tools.filter((tool) => !isBuiltin(tool)).map((tool) => [tool.wireName, tool]));
  const found = new Set(context && foundInLastTurn(run, context));
  const names = context
    ? [...context.opening.tools, ...found]
    : (await rankTools([...own.values()], `${require.join(" ")} ${task ?? run.goal}`)).map(({ wireName }) => wireName);
  const chosen = [...new Set(names)].flatMap((name) => own.get(name) ?? []);
  // The oldest make room, unless they have just been found again.
  const spare = chosen.filter(({ wireName }) => !found.has(wireName)).slice(0, Math.max(0, chosen.length - MAX_SHOWN));
  return [...chosen.filter((tool) => !spare.includes(tool)), ...tools.filter(isBuiltin)];
}

function foundInLastTurn({ state }: RunScope, { lastReply }: Context): string[] {
  const calls = lastReply ? toReply(lastReply).calls : [];
  return calls.flatMap(({ key, name }) => {
    const value = name === SEARCH_TOOLS ? state.calls.get(key)?.value : undefined;
    return isObject(value) && isObject(value.found) ? Object.keys(value.found) : [];
  });
}
