// Whether a `trusted` argument came from the user.
import { type Json, type JsonObject, textOf } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { RunScope } from "../run-scope.js";

/** For each trusted argument that did not come from the user, where it came from. */
export function untrusted(
  run: RunScope,
  tool: ReadyTool,
  args: JsonObject,
  computedFrom?: Record<string, string[]>,
  written: JsonObject = args,
): Record<string, string[]> | undefined {
  if (!tool.definition.trusted) return undefined;
  // A schema may trim the user's value or change its case, and it is still theirs.
  const plain = (value: Json = null) =>
    flattenValues(value)
      .map((leaf) => leaf.trim().toLowerCase())
      .join("\n");
  const sourcesFor = (name: string) => {
    const sources = findSources(run, args[name] ?? null);
    const isRespelled = sources.length > 0 && written !== args && plain(written[name]) === plain(args[name]);
    return isRespelled ? findSources(run, written[name] ?? null) : sources;
  };
  const found = tool.definition.trusted
    .filter((name) => Object.hasOwn(args, name))
    .map((name) => [name, computedFrom ? (computedFrom[name] ?? []) : sourcesFor(name)] as const)
    .filter(([, sources]) => sources.length > 0);
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** How far the steps of a routine may trust its arguments: as far as its caller could. */
export function passOnTrust(run: RunScope, args: JsonObject, computedFrom?: Record<string, string[]>) {
  const words: string[] = [];
  const tainted = new Map(run.scoped.tainted);
  for (const [name, value] of Object.entries(args)) {
    for (const leaf of flattenValues(value)) {
      const sources = computedFrom ? (computedFrom[name] ?? []) : findSources(run, leaf);
      if (sources.length > 0) tainted.set(leaf, sources);
      else words.push(leaf);
    }
  }
  return { words, tainted };
}

function findSources(run: RunScope, value: Json): string[] {
  // Such a value may stand in the routine's own text too, which must not vouch for it.
  const { tainted } = run.scoped;
  const passedOn = tainted ? flattenValues(value).flatMap((leaf) => tainted.get(leaf) ?? []) : [];
  if (passedOn.length > 0) return [...new Set(passedOn)];
  const given = valuesIn(run.input);
  const isTheirs = (leaf: string) =>
    given.has(leaf) ||
    // The latest words are the likeliest.
    run.state.words.findLast((text) => standsIn(leaf, text)) !== undefined ||
    [...run.scoped.words, ...given].some((text) => standsIn(leaf, text));
  const foreign = flattenValues(value).filter((leaf) => !isTheirs(leaf));
  if (foreign.length === 0) return [];
  const holders = run.state.calls.all.filter((call) => {
    const texts = call.aside || call.status === "refused" ? [] : [textOf(call.value), call.error ?? ""];
    return texts.some((text) => foreign.some((leaf) => text.includes(leaf)));
  });
  return holders.length > 0 ? [...new Set(holders.map(({ tool }) => tool))] : ["the model or a computation"];
}

const inputValues = new WeakMap<JsonObject, Set<string>>();

function valuesIn(input: JsonObject): Set<string> {
  const values = inputValues.get(input) ?? new Set(flattenValues(input));
  inputValues.set(input, values);
  return values;
}

function flattenValues(value: Json): string[] {
  if (value === null || value === "") return [];
  return typeof value === "object" ? Object.values(value).flatMap(flattenValues) : [String(value)];
}

/** A letter or digit of a script that puts spaces between words. */
const WORD = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}_]`;
/** What joins a value to more of the same address, path, name or number, before it and after it. */
const RUNS_IN = new RegExp(String.raw`(?:${WORD}[@'’?&#%]?|[./\\+\-~]|\d[,:])$`, "u");
const RUNS_ON = new RegExp(
  String.raw`^(?:[.\-@?#&=%:~$(]*(?:${WORD}|[/\\][^\s,;)"'])|['’](?!s(?!${WORD}))${WORD}|[+\\~]|\.\*|\*\.${WORD}|,\d{3})`,
  "u",
);

/** Whether `value` is in `text` as a whole: "bob@example.com" does not stand in "bob@example.com.au", nor 10 in 100. */
export function standsIn(value: string, text: string): boolean {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    const end = at + value.length;
    if (RUNS_IN.test(text.slice(Math.max(0, at - 3), at)) || RUNS_ON.test(text.slice(end, end + 8))) continue;
    if (!isPartOfPath(value, text, at)) return true;
  }
  return false;
}

/** A path goes on after a slash, and in quotes also after a space. */
function isPartOfPath(value: string, text: string, at: number): boolean {
  const [before = "", after = ""] = [text[at - 1], text[at + value.length]];
  if (/[/\\]$/.test(value) && after === "*") return true;
  return /[/\\]/.test(value) && /["'`]/.test(before) && after === " ";
}
