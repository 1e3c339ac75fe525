// What a finished run read and wrote, and where its written values came from.
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { listLeaves } from "../../core/leaves.js";
import { showCall } from "../../core/show.js";
import type { Toolbox } from "../../core/toolbox.js";
import { findCopied, isPartOf } from "../../runtime/copied.js";
import type { RunState } from "../../runtime/execution/state.js";
import { standsIn } from "../../runtime/gate/provenance.js";
import { type Call, succeeded, within, writtenArguments } from "../../runtime/writes/call.js";

export type Recording = {
  /** What the user wrote. */
  words: string[];
  input: JsonObject;
  /** The calls that succeeded and stand, in order. */
  calls: Pick<Call, "tool" | "args" | "written" | "value" | "write">[];
};

export function toRecording(state: RunState, toolbox: Toolbox, instructions?: string): Recording {
  const all = state.calls.all.filter((call) => !call.aside && succeeded(call));
  // A routine or a sub-agent is saved as the calls that it made, unless it has tools that the run lacks.
  const isWhole = (call: Call) => {
    const inner = call.nested ? all.filter((one) => one !== call && within(one.key, call.key)) : [];
    return !call.nested || inner.some(({ tool }) => !toolbox.find(tool));
  };
  const agents = all.filter((call) => call.nested && isWhole(call));
  const calls = all.filter((call) => isWhole(call) && !agents.some((one) => one !== call && within(call.key, one.key)));
  const saved = [...state.notes.values()].flatMap((note) => ("saved" in note && note.saved ? note.text : []));
  const words = [...state.words, ...saved, ...(instructions ? [instructions] : [])];
  return { words, input: state.settings.input, calls };
}

/** A text of this many words, with this many that were never read or said, is a model's own. */
const PROSE = { words: 6, newWords: 4 };

export const splitWords = (text: string) => text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];

/** The first write that holds prose which a model made up. */
export function findProse({ words, input, calls }: Recording): string | undefined {
  const known = new Set([...words, ...listLeaves(input)].flatMap((text) => splitWords(String(text))));
  for (const call of calls) {
    const isProse = (leaf: string | number) => {
      // The parts of a path or URL are no sentence, even where a name in it has a space.
      const chunks = String(leaf).split(/\s+/);
      const terms = splitWords(chunks.filter((chunk) => !/[/\\]/.test(chunk)).join(" "));
      const isSentence = terms.length >= PROSE.words && /\s|[^\0-\x7f]/.test(String(leaf));
      return isSentence && terms.filter((term) => !known.has(term) && !/^\d+$/.test(term)).length >= PROSE.newWords;
    };
    if (call.write && listLeaves(call.args).some(isProse)) return showCall(call);
    for (const term of splitWords(JSON.stringify(call.value).replace(/\\[nrt]/g, " "))) known.add(term);
  }
  return undefined;
}

/** A value of a result or of the input on which the writes depended. */
export type Dependency = {
  value: string;
  from: "result" | "input";
  /** Whether a write held just this text. */
  whole: boolean;
  /** The place of that write among the calls. */
  at: number;
};

export function listDependencies({ words, input, calls }: Recording, toolbox: Toolbox): Dependency[] {
  const found = new Map<string, Dependency>();
  const isSaid = (value: string) => words.some((text) => standsIn(value, text));
  for (const [n, write] of calls.entries()) {
    if (!write.write) continue;
    // The schema's own choices and defaults, and 0 and 1, are in results too only by chance.
    const common = new Set([
      "0",
      "1",
      ...listLeaves(schemaValues(toolbox.find(write.tool)?.schema.json ?? {})).map(String),
    ]);
    for (const leaf of listLeaves(writtenArguments(write))) {
      if (common.has(String(leaf)) || isSaid(String(leaf))) continue;
      const add = (from: Dependency["from"], value: string) => {
        const whole = typeof leaf === "string" && value === leaf.trim() && Number.isNaN(Number(value));
        // A part is found loosely in a write, so it is looked for as loosely in the user's words.
        const isKnown = isSaid(value) || (!whole && words.some((text) => isPartOf(value, text)));
        if (!found.has(value) && !common.has(value) && !isKnown) found.set(value, { value, from, whole, at: n });
      };
      for (const value of findCopied(leaf, input)) add("input", value);
      for (const earlier of calls.slice(0, n)) {
        const { value: result } = earlier;
        for (const value of findCopied(leaf, result)) if (!isEcho(value, earlier)) add("result", value);
        if (typeof leaf === "number") for (const term of findAddend(leaf, result)) add("result", String(term));
      }
    }
  }
  return [...found.values()];
}

/** A write's result often repeats what the write was given, and is then not where the value came from. */
function isEcho(value: string, call: Recording["calls"][number]): boolean {
  return call.write === true && listLeaves(call.args).some((leaf) => standsIn(value, String(leaf)));
}

function schemaValues(node: Json): Json {
  if (typeof node !== "object" || node === null) return null;
  return Object.entries(node).map(([key, part]) =>
    ["enum", "const", "default"].includes(key) ? part : schemaValues(part),
  );
}

/** One of the numbers of a list, or of a column, that add up to `total`. A total is copied as surely as a value is. */
function findAddend(total: number, result: Json): number[] {
  if (typeof result !== "object" || result === null) return [];
  const rows = Array.isArray(result) ? result : [];
  const columns = [
    rows,
    ...Object.keys(isObject(rows[0]) ? rows[0] : {}).map((key) => rows.map((row) => (isObject(row) ? row[key] : null))),
  ];
  for (const column of columns) {
    const numbers = column.filter((one) => typeof one === "number");
    const sum = numbers.reduce((a, b) => a + b, 0);
    if (numbers.length > 1 && Math.abs(sum - total) < 1e-9) return [numbers.reduce((a, b) => Math.max(a, b))];
  }
  return Object.values(result)
    .flatMap((part) => findAddend(total, part))
    .slice(0, 1);
}
