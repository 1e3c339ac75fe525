// A damaged journal may refuse a run. It must never show one as shorter than its last write, since that repeats the write.
import { cpSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import Database from "libsql";
import { afterAll, describe, expect, test } from "vitest";
import { headOf, record, said } from "../../core/journal.fixture.js";
import { startProcess } from "../locks.fixture.js";
import { sqlite } from "./index.js";

const folder = mkdtempSync(join(tmpdir(), "surefoot-damage-"));
let folders = 0;
const newFolder = () => join(folder, `${folders++}`);
const fileIn = (place: string) => join(place, "runs.db");
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const RUNS = ["monday", "tuesday"];
const eventsOf = (id: string) => [1, 2, 3].map((n) => said(`${id} ${n}`));
const flip = (file: string, at: number, bits = 1) => {
  const bytes = readFileSync(file);
  writeFileSync(file, bytes.fill(bytes.readUInt8(at) ^ bits, at, at + 1));
};

/** Makes the runs in another process, which then does `ending`. */
async function made(ending: string): Promise<string> {
  const place = newFolder();
  const script = `
    for (const [id, events] of ${JSON.stringify(RUNS.map((id) => [id, eventsOf(id)]))}) {
      const owner = await journal.own(id);
      for (const event of events) owner.append([event], { flush: true });
    }
    console.log("made");
    ${ending}`;
  await (await startProcess("sqlite", [fileIn(place)], script)).exited;
  return place;
}
const closed = () => made("await journal.close();");
const killed = () => made(`process.kill(process.pid, "SIGKILL");`);

/** As the first release left it. */
async function unmarked(): Promise<string> {
  const place = await closed();
  const database = new Database(fileIn(place));
  database.exec("DROP TRIGGER unmark; DROP TABLE marks; DROP TABLE flushes; VACUUM");
  database.close();
  rmSync(`${fileIn(place)}-locks`, { recursive: true });
  return place;
}

async function verdictOn(original: string, damage: (file: string) => void): Promise<string> {
  const place = newFolder();
  cpSync(original, place, { recursive: true });
  damage(fileIn(place));
  let journal = null;
  try {
    journal = sqlite(fileIn(place));
    for (const id of RUNS) {
      await journal.own(id);
      if (!isDeepStrictEqual(await journal.read(id), eventsOf(id))) return "wrong";
    }
    return "whole";
  } catch (error) {
    return error.code === "journal" ? "refused" : "wrong";
  } finally {
    await journal?.close();
    rmSync(place, { recursive: true });
  }
}

// SUREFOOT_TEST_EVERY_BYTE=1 tries each byte that is in use, and several changes to it.
const EVERY = Boolean(process.env.SUREFOOT_TEST_EVERY_BYTE);

describe.each([
  ["this release", closed],
  ["the first release", unmarked],
])("a journal of %s", (_, make) => {
  test("no changed byte shortens or alters a run", { timeout: 1_800_000 }, async () => {
    const place = await make();
    const bytes = readFileSync(fileIn(place));
    const inUse = [...bytes.keys()].filter((at) => bytes[at] || bytes[at - 1] || bytes[at + 1]);
    const wrong = [];
    for (const at of inUse.filter((at, n) => EVERY || n % (at < 4096 ? 61 : 3) === 0)) {
      for (const bits of EVERY ? [1, 2, 0x80] : [1 << (at % 8)]) {
        if ((await verdictOn(place, (file) => flip(file, at, bits))) === "wrong") wrong.push({ at, bits });
      }
    }
    expect(wrong).toEqual([]);
  });

  test.each([1, 50, 100, 4096, 8192, -4096, -5])("one that was cut at byte %i is refused", async (at) => {
    const cut = (file: string) => truncateSync(file, at > 0 ? at : readFileSync(file).length + at);
    expect(await verdictOn(await make(), cut)).toMatch(at === -5 ? /refused|whole/ : "refused");
  });

  test("one that is not damaged is whole", async () => {
    expect(await verdictOn(await make(), () => {})).toBe("whole");
  });
});

test("a journal that was emptied is refused", async () => {
  expect(await verdictOn(await closed(), (file) => truncateSync(file, 0))).toBe("refused");
});

test("a journal that was moved aside makes way for a new one", async () => {
  const file = fileIn(await killed());
  rmSync(file);
  const journal = sqlite(file);
  await record(journal, headOf("monday"));
  expect(await journal.read("monday")).toEqual([said("hello")]);
});

test("a run that the first release removes leaves no mark to be taken for damage", async () => {
  const file = fileIn(await closed());
  new Database(file).exec("DELETE FROM batches; DELETE FROM runs");
  expect(await sqlite(file).read("monday")).toEqual([]);
});

describe("the write-ahead log of a killed process", () => {
  const alone = (file: string) => rmSync(`${file}-locks`, { recursive: true });
  const sizeOf = (place: string) => readFileSync(`${fileIn(place)}-wal`).length;

  test.each([() => {}, alone])("is whole when it is not damaged (%#)", async (change) => {
    expect(await verdictOn(await killed(), change)).toBe("whole");
  });

  test("is refused after a change to any of its frames", async () => {
    const place = await killed();
    for (let at = 0; at < sizeOf(place); at += 4121) {
      expect(await verdictOn(place, (file) => flip(`${file}-wal`, at)), `byte ${at}`).toBe("refused");
    }
  });

  test("is refused when it is cut short, or gone", async () => {
    const place = await killed();
    expect(await verdictOn(place, (file) => truncateSync(`${file}-wal`, sizeOf(place) - 1))).toBe("refused");
    expect(await verdictOn(place, (file) => rmSync(`${file}-wal`))).toBe("refused");
  });

  test("is refused in a copy without the lock folder, if a commit follows the damage", async () => {
    const place = await killed();
    for (let at = 0; at < sizeOf(place) - 2 * 4120; at += 4121) {
      const damage = (file: string) => [alone(file), flip(`${file}-wal`, at)];
      expect(await verdictOn(place, damage), `byte ${at}`).toBe("refused");
    }
  });

  test("stays refused until the file that the message names is emptied", async () => {
    const file = fileIn(await killed());
    flip(`${file}-wal`, 5000);
    expect(() => sqlite(file)).toThrow(/lost its latest events/);
    expect(() => sqlite(file)).toThrow(`make ${file}-locks/flushes an empty file.`);
    truncateSync(`${file}-locks/flushes`);
    expect(await sqlite(file).read("tuesday")).toEqual([]);
  });
});
