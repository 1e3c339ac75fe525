// Tests a routine against a recording. No real tool and no model is called.
import { agent } from "../../agent.js";
import { errorMessage } from "../../core/errors.js";
import { canonical, type Json, type JsonObject } from "../../core/json.js";
import { listLeaves } from "../../core/leaves.js";
import { showCall } from "../../core/show.js";
import type { Tool } from "../../core/tool.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { findCopied } from "../../runtime/copied.js";
import { parseArguments } from "../../runtime/gate/parse.js";
import { standsIn } from "../../runtime/gate/provenance.js";
import { callSignature, writtenArguments } from "../../runtime/writes/call.js";
import { plan } from "../../strategies/plan/index.js";
import { program } from "../../strategies/program/index.js";
import type { Routine } from "../../strategies/routine/index.js";
import { type Dependency, type Recording, splitWords } from "./recording.js";

type Made = { tool: string; args: JsonObject };
type Recorded = Recording["calls"][number];
type Change = { results(value: Json): Json; input(value: Json): Json };

/** Each costs one replay. Beyond this many, values are taken at even intervals. */
const MAX_CHANGES = 100;
const UNCHANGED: Change = { results: (value) => value, input: (value) => value };

/** What is wrong with a routine, or `undefined` if it does what the run did and follows the values that the run read. */
export async function testRoutine(
  routine: Routine,
  recording: Recording,
  tools: readonly ReadyTool[],
  dependencies: readonly Dependency[],
): Promise<string | undefined> {
  const { writes, used, fault } = await replay(routine, recording, tools, UNCHANGED);
  const wanted = recording.calls.filter(({ write }) => write);
  for (let n = 0; n < Math.max(writes.length, wanted.length); n++) {
    const [made, recorded] = [writes[n], wanted[n]];
    if (made && recorded && (await isSame(made, recorded, tools))) continue;
    if (fault && !made) break;
    const shown = (call: Made | undefined) => (call ? showCall(call, 2000) : "none");
    const expected = recorded && { tool: recorded.tool, args: writtenArguments(recorded) };
    return `On the recorded results its write ${n + 1} is ${shown(made)}, but the run's was ${shown(expected)}.`;
  }
  if (fault) return `On the recorded results it fails:\n${fault}`;

  const stride = Math.ceil(dependencies.length / MAX_CHANGES);
  for (const { value, from, whole, at } of dependencies.filter((_, n) => n % stride === 0)) {
    // The run may have looked at more than the routine reads, and have seen the value there in another form.
    const read = recording.calls.slice(0, at).flatMap((call) => (used.has(call) ? [call.value ?? null] : []));
    const pieces = from === "result" && whole ? findPieces(value, read, recording) : [];
    for (const piece of pieces.length > 0 ? pieces : [value]) {
      const results = whole ? read : recording.calls.map((call) => call.value ?? null);
      // A line of a diff follows a "-", and so stands whole nowhere. With nothing changed, no routine could pass.
      const anywhere = !standsAmong(piece, from === "input" ? recording.input : results);
      const replace = (json: Json) => replaced(json, piece, anywhere);
      const change = { ...UNCHANGED, [from === "input" ? "input" : "results"]: replace };
      const changed = (await replay(routine, recording, tools, change)).writes;
      const isKept = whole && changed.some(({ args }) => listLeaves(args).includes(value));
      if (!isKept && changed.map(callSignature).join() !== writes.map(callSignature).join()) continue;
      const source = from === "input" ? "the input" : "a result";
      return `It writes the same when ${JSON.stringify(piece)} is changed in ${source}. Take that value from ${source} when it runs.`;
    }
  }
  return undefined;
}

const standsAmong = (value: string, json: Json) => listLeaves(json).some((leaf) => standsIn(value, String(leaf)));

/** The values in `results` from which, with the user's words alone, `value` can be put together: a path from its names. */
function findPieces(value: string, results: Json[], { words, input }: Recording): string[] {
  if (standsAmong(value, results)) return [];
  const said = new Set([...words, ...listLeaves(input)].flatMap((text) => splitWords(String(text))));
  const found = new Set(results.flatMap((result) => findCopied(value, result)));
  const pieces = [...found].filter((piece) => splitWords(piece).some((word) => !said.has(word)));
  const given = new Set(pieces.flatMap(splitWords));
  return splitWords(value).every((word) => said.has(word) || given.has(word)) ? pieces : [];
}

async function replay({ kind, text }: Routine, recording: Recording, tools: readonly ReadyTool[], change: Change) {
  const writes: Made[] = [];
  const used = new Set<Recorded>();
  let count = 0;
  const writesBefore = new Map(recording.calls.map((call) => [call, call.write ? count++ : count]));
  let followsInput = false;
  // After a change, a call may hold the old value, as a copy would, or the new one.
  const matches = async (made: Made, recorded: Recorded) => {
    const changed = change.input(change.results(writtenArguments(recorded)));
    return (
      (made.tool === recorded.tool && canonical(made.args) === canonical(changed)) || isSame(made, recorded, tools)
    );
  };
  async function answer(tool: ReadyTool, args: JsonObject): Promise<Json> {
    const made = { tool: tool.name, args };
    if (tool.writes) writes.push(made);
    const fitting: Recorded[] = [];
    for (const recorded of recording.calls) {
      if (recorded.tool === tool.name && (tool.writes || (await matches(made, recorded)))) fitting.push(recorded);
    }
    // The run may have made a read more often than the routine does. What counts is which writes came before it.
    const timely = tool.writes ? [] : fitting.filter((one) => writesBefore.get(one) === writes.length);
    const among = timely.length > 0 ? timely : fitting;
    const found = among.find((one) => !used.has(one)) ?? among.at(-1);
    if (!found && !tool.writes) throw new Error("The run never made this read, so it cannot be tested.");
    if (found) used.add(found);
    // A record that is looked up by a changed input would hold the changed value too.
    followsInput ||= found !== undefined && !tool.writes && !(await isSame(made, found, tools));
    const result = change.results(found?.value ?? null);
    return followsInput ? change.input(result) : result;
  }
  const standIns = tools.map((tool): Tool => {
    const { name, writes: isWrite, schema } = tool;
    const validate = (value: unknown) => ({ value: structuredClone(value) });
    const input = {
      "~standard": { version: 1, vendor: "surefoot", validate, jsonSchema: { input: () => schema.json } },
    };
    return { name, input, effect: isWrite ? "write" : "read", run: (args) => answer(tool, args) };
  });
  const strategy = kind === "plan" ? plan({ text }) : program({ text });
  try {
    const input = change.input(recording.input) as JsonObject;
    const { status, summary } = await agent({ tools: standIns, strategy, limits: { parallel: 1 } }).run("Test.", {
      input,
    });
    return { writes, used, fault: status === "done" ? undefined : summary };
  } catch (error) {
    return {
      writes,
      used,
      fault: `${errorMessage(error)}\nA routine runs with no model, so code has to do all of it.`,
    };
  }
}

async function isSame(made: Made, recorded: Recorded, tools: readonly ReadyTool[]): Promise<boolean> {
  const tool = tools.find(({ name }) => name === made.tool);
  if (!tool || made.tool !== recorded.tool) return false;
  if (canonical(made.args) === canonical(writtenArguments(recorded))) return true;
  const parsed = await parseArguments(tool.schema, made.args);
  return !parsed.issues && canonical(parsed.args) === canonical(recorded.args);
}

/** `json` with another value of the same form wherever `value` stands whole, or `anywhere` that it occurs. */
function replaced(json: Json, value: string, anywhere: boolean): Json {
  const other = value.replace(/\d(?=\D*$)|\p{L}(?=[^\p{L}\d]*$)/u, (last) => {
    if (/\d/.test(last)) return last === "9" ? "8" : String(Number(last) + 1);
    return last.toLowerCase() === "q" ? "z" : "q";
  });
  const swap = (part: Json): Json => {
    if (typeof part === "number") return String(part) === value ? Number(other) : part;
    if (typeof part === "string") {
      const near = (at: number) => part.slice(Math.max(0, at - 3), at + value.length + 8).replaceAll("\\n", "  ");
      return part.replaceAll(value, (found, at) => (anywhere || standsIn(value, near(at)) ? other : found));
    }
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(swap);
    return Object.fromEntries(Object.entries(part).map(([key, one]) => [key === value ? other : key, swap(one)]));
  };
  return swap(json);
}
