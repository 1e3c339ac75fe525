// A routine that is called again, and a new trial, start a program afresh. What the last one learned is in the journal.
import { digest } from "../../core/digest.js";
import { isObject } from "../../core/json.js";
import type { Run } from "../../runtime/run.js";
import { stands, within } from "../../runtime/writes/call.js";
import { ProgramMemory, type Snapshot } from "./memory.js";

type Kept = { job: string; scope: string; snapshot: Snapshot };

const identify = ({ goal, scoped, scriptInput }: Run, text = "") =>
  digest([text, goal, scoped.task ?? "", scriptInput]);

const hasStandingWrite = ({ state }: Run, scope: string) =>
  state.calls.writes.some(
    (write) => [write, ...(write.standIns ?? [])].some(({ key }) => within(key, scope)) && stands(write),
  );

/** `text` is that of a saved program. */
export async function keepMemory(run: Run, text: string | undefined, memory: ProgramMemory): Promise<void> {
  const snapshot = run.key === "" ? undefined : await memory.save();
  if (snapshot) await run.record("memory", (): Kept => ({ job: identify(run, text), scope: run.key, snapshot }));
}

/** What an earlier attempt at the same job learned, if a write that may rest on it still stands. */
export async function recallMemory(run: Run, text: string | undefined): Promise<ProgramMemory | undefined> {
  const { reuse } = run.scoped;
  if (reuse.length === 0) return undefined;
  const { notes, calls } = run.state;
  const read = (key: string | null) => {
    const note = notes.get(key ?? "");
    return note?.type === "record" && isObject(note.value) && "snapshot" in note.value
      ? (note.value as Kept)
      : undefined;
  };
  const key = await run.record("earlier-memory", () => {
    const job = identify(run, text);
    const isEarlier = (key: string) => {
      const kept = read(key);
      if (kept?.job !== job || !reuse.some(({ from, here }) => within(key, from) && !within(key, here))) return false;
      // A routine that succeeded stands in as a whole, so this call is another piece of work.
      return calls.around(key)?.status !== "ok" && hasStandingWrite(run, kept.scope);
    };
    return [...notes.keys()].findLast(isEarlier) ?? null;
  });
  const kept = read(key);
  return kept && ProgramMemory.restore(kept.snapshot);
}
