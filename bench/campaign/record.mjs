// The campaign's own record, kept apart from the journal: a file of JSON lines to which every process appends.
import { createHash } from "node:crypto";
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";

export const checksumOf = (events) => crc32(JSON.stringify(events));

export function note(file, what, run, more) {
  appendFileSync(file, `${JSON.stringify({ what, run, pid: process.pid, at: Date.now(), ...more })}\n`);
}

/** Gives a function that gives a run's lines so far, or the lines of all runs. */
export function reader(file) {
  const [all, byRun] = [[], new Map()];
  let offset = 0;
  return (run) => {
    const handle = openSync(file, "a+");
    const bytes = Buffer.alloc(fstatSync(handle).size - offset);
    readSync(handle, bytes, 0, bytes.length, offset);
    closeSync(handle);
    offset += bytes.lastIndexOf("\n") + 1;
    for (const text of bytes.toString().split("\n").slice(0, -1)) {
      const line = JSON.parse(text);
      all.push(line);
      byRun.set(line.run, [...(byRun.get(line.run) ?? []), line]);
    }
    return run === undefined ? all : (byRun.get(run) ?? []);
  };
}

/** The journal, noting who owns a run and each append that it confirmed. `point` is called around each append. */
export function witnessed(journal, file, point = () => {}) {
  async function own(id) {
    const owner = await journal.own(id);
    let from;
    note(file, "own", id);
    return {
      async append(events, options) {
        from ??= (await journal.read(id)).length;
        point();
        await owner.append(events, options);
        note(file, "append", id, { from, count: events.length, checksum: checksumOf(events) });
        from += events.length;
        point();
      },
      async release() {
        await owner.release();
        note(file, "release", id);
      },
    };
  }
  return { ...journal, own };
}

/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed) {
  let drawn = 0;
  return (bound) => createHash("sha256").update(`${seed}/${drawn++}`).digest().readUInt32BE() % bound;
}
