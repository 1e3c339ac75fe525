// A journal of the user's own, which keeps its events as text and whose process can die at any append.
import { sleep } from "./clock.mjs";

export class Crash extends Error {}

/** `crashes` are the scenario's. `onCrash` hears the id of the run whose process died. */
export function disk({ SurefootError }, crashes, onCrash) {
  const runs = new Map();
  const owned = new Set();
  let appends = 0;

  async function own(id) {
    if (owned.has(id)) throw new SurefootError("busy", `The run "${id}" has an owner.`);
    owned.add(id);
    const lines = runs.get(id) ?? runs.set(id, []).get(id);
    let flushed = lines.length;
    let dead = false;
    return {
      append(events, { flush }) {
        if (dead) throw new Crash();
        const crash = crashes.find(({ at }) => at === appends);
        appends += 1;
        if (!crash || crash.when === "after") lines.push(...events.map((event) => JSON.stringify(event)));
        if (crash?.when === "power cut") lines.length = flushed;
        if (flush) flushed = lines.length;
        if (!crash) return;
        dead = true;
        onCrash(id);
        throw new Crash();
      },
      release: () => void owned.delete(id),
    };
  }

  const held = new Set();
  /** For a face whose runs are in different processes. The others leave the locking to Surefoot's own process. */
  async function lock(locks, signal) {
    const clashes = (other) => locks.some(({ name, shared }) => name === other.name && !(shared && other.shared));
    while ([...held].flat().some(clashes)) await sleep(5, undefined, { signal });
    held.add(locks);
    return () => void held.delete(locks);
  }

  const journal = {
    lessons: {},
    own,
    isOwned: async (id) => owned.has(id),
    read: async (id, skip = 0) => (runs.get(id) ?? []).slice(skip).map((line) => JSON.parse(line)),
    list: async () => [],
    remove: async (id) => void runs.delete(id),
    close: async () => {},
  };
  return {
    journal,
    lock,
    mentions: (text) => [...runs.values()].some((lines) => lines.some((line) => line.includes(text))),
  };
}
