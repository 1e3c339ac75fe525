// The tools that the runtime itself gives a model. They pass the gate like any other, and stay out of the receipt.
import { isObject, type Json, type JsonObject } from "../core/json.js";
import { isSmall } from "../core/model.js";
import type { Issue } from "../core/schema.js";
import type { ReadyTool } from "../core/toolbox.js";
import { resultBytes, resultText } from "./context/observation.js";
import { describeSearch, needsSearch, SEARCH_TOOLS, searchTools } from "./context/tool-search.js";
import { NESTED, type NestedWork } from "./gate/nested.js";
import { Run } from "./run.js";
import type { RunScope } from "./run-scope.js";
import { type Call, stands, succeeded, within } from "./writes/ledger.js";

type Params = Record<string, { type: "string" | "integer" | "object"; description?: string; optional?: true }>;

const FITS = {
  string: (value: Json) => typeof value === "string" && value.trim() !== "",
  integer: Number.isInteger,
  object: isObject,
};

function toSchema({ type, description }: Params[string]): JsonObject {
  return { type, ...(description && { description }), ...(type === "object" && { additionalProperties: true }) };
}

/** The schemas are so plain that checking them here spares every run the loading of a validator. */
export function builtin(name: string, description: string, params: Params, work: NestedWork["work"]): ReadyTool {
  const entries = Object.entries(params);
  const json = {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, param]) => [key, toSchema(param)])),
    required: entries.filter(([, { optional }]) => !optional).map(([key]) => key),
  };
  const toIssues = (args: JsonObject): Issue[] =>
    entries.flatMap(([key, { type, optional }]) => {
      const value = args[key] ?? null;
      return FITS[type](value) || (optional && !value) ? [] : [{ path: [key], message: `expected ${type}` }];
    });
  const validate = (value: unknown) => {
    const issues = toIssues(isObject(value) ? value : {});
    return issues.length > 0 ? { issues } : { value };
  };
  const definition = { name, description, effect: "read" as const, run: () => null, [NESTED]: { work } };
  const names = { name, wireName: name, scriptName: name };
  return {
    ...names,
    writes: false,
    schema: { json, validate },
    preconditions: [],
    requires: [],
    rules: [],
    ensures: [],
    definition,
  };
}

export const concede = builtin(
  "concede",
  "Give up, when the goal cannot be reached.",
  { answer: { type: "string", description: "What was done, what was not, and why" } },
  () => "Conceded.",
);

const readResult = builtin(
  "read_result",
  "Read more of a result that was cut.",
  {
    call: { type: "integer", description: "The number given where it was cut" },
    from: { type: "integer", description: "The character to start at", optional: true },
    find: { type: "string", description: "Text to search for", optional: true },
  },
  (run, args) => {
    const whole = resultText(numbered(run, args.call));
    const from = Math.max(0, Number(args.from ?? 0));
    // A character can take three bytes, and this result must not be cut in its turn.
    const room = Math.floor(resultBytes(run.state.pages.get(run.scoped.page)?.opening.window ?? 4000) / 3) - 100;
    if (args.find) return matches(whole, String(args.find), from, room);
    const to = Math.min(from + Math.max(room, 100), whole.length);
    return `Characters ${from} to ${to} of ${whole.length}:\n${whole.slice(from, to).toWellFormed()}`;
  },
);

function matches(whole: string, wanted: string, from: number, room: number): string {
  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const found: string[] = [];
  pattern.lastIndex = from;
  for (let match = pattern.exec(whole); match; match = pattern.exec(whole)) {
    if (found.length * (wanted.length + 220) > room) return `${found.join("\n")}\nMore follow from ${match.index}.`;
    pattern.lastIndex += 100;
    found.push(`At ${match.index}: ${whole.slice(Math.max(0, match.index - 100), pattern.lastIndex).toWellFormed()}`);
  }
  return found.join("\n") || "Not found.";
}

const replaceWrite = builtin(
  "replace_write",
  "Only when told of a failed write: name the later write that did its job.",
  {
    failed: { type: "integer", description: "The failed write's number" },
    replacement: { type: "integer", description: "The later write's number, if it is not your latest", optional: true },
  },
  (run, args) => {
    const failed = numbered(run, args.failed);
    const latest = run.state.calls.writes.findLast(({ key }) => within(key, run.scoped.audited));
    const replacement = numbered(run, args.replacement ?? latest?.number);
    if (!failed.write || failed.status === "ok" || failed.undoes)
      throw new Error(`#${failed.number} is no failed write.`);
    if (!replacement.write || !succeeded(replacement) || replacement.started < failed.ended) {
      throw new Error(`#${replacement.number} is no write that succeeded after #${failed.number}.`);
    }
    Run.in(run).settle(
      "settled",
      `${replacement.tool}, which the model named as its replacement`,
      (call) => call === failed,
    );
    return "Noted.";
  },
);

const askPerson = builtin(
  "ask_person",
  "Put a question to the user, and wait for the answer.",
  { question: { type: "string", description: "The question" } },
  async (run, { question }) =>
    (await Run.in(run).wait("question", { kind: "question", why: String(question) })).text ?? "",
);

function searchAmong(tools: readonly ReadyTool[]): ReadyTool {
  const params: Params = { query: { type: "string", description: "What the tool should do, or the names of tools" } };
  return builtin(SEARCH_TOOLS, describeSearch(tools), params, (run, { query }) =>
    run.track(searchTools(tools, String(query))),
  );
}

function numbered(run: RunScope, number: unknown): Call {
  const call = run.state.calls.all[Number(number) - 1];
  // A probe may read what the model is not meant to see, such as another customer's order.
  if (!call || call.aside === "probe" || run.scoped.sealed) throw new Error(`There is no call #${number}.`);
  return call;
}

export const BUILTIN_NAMES = [concede, readResult, replaceWrite, askPerson]
  .map(({ name }) => name)
  .concat(SEARCH_TOOLS);

/** The built-in tools that make sense beside these. */
export function builtinsFor(run: RunScope, tools: readonly ReadyTool[]): ReadyTool[] {
  // A context with no tools of its own may still show earlier results, cut short.
  const showsResults = tools.length > 0 || (run.toolbox.tools.length > 0 && !isSmall(run.scoped.model));
  return [
    concede,
    ...(showsResults ? [readResult] : []),
    ...(tools.some(({ writes }) => writes) ? [replaceWrite] : []),
    ...(run.scoped.questions ? [askPerson] : []),
    ...(needsSearch(run, tools) ? [searchAmong(tools)] : []),
  ];
}

/**
 * Which of `all` to show a model on each turn. A change of tools costs a fresh context, so most models see all from the
 * start. A small one sees a built-in tool only once it has a use.
 */
export function visibleTools(run: RunScope, all: readonly ReadyTool[]): () => readonly ReadyTool[] {
  const { model } = run.scoped;
  if (!isSmall(model)) return () => all;
  const few = all.filter((tool) => tool !== readResult && tool !== replaceWrite);
  let shown: readonly ReadyTool[] = few.length === 1 ? [] : few;
  let seen = 0;
  return () => {
    if (shown === all || few.length === all.length) return shown;
    const { all: calls, unsettled, writes } = run.state.calls;
    const mayBeCut = calls.slice(seen).some((call) => resultText(call).length * 3 > resultBytes(model?.window ?? 0));
    const last = writes.at(-1);
    if (mayBeCut || (unsettled.size > 0 && last && stands(last))) shown = all;
    seen = calls.length;
    return shown;
  };
}
