import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Database from "libsql";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { headOf, journalContract, record, said } from "../../core/journal.fixture.js";
import { locksContract } from "../locks.fixture.js";
import { sqlite } from "./index.js";

const folder = mkdtempSync(join(tmpdir(), "surefoot-sqlite-"));
let files = 0;
const newPath = () => join(folder, `${files++}`, "deep", "journal.db");
afterAll(() => rmSync(folder, { recursive: true, force: true }));

journalContract(() => sqlite(newPath()));
locksContract("sqlite", sqlite, newPath);

/** Runs `script` in another process, with the built `journal` open. `shell` comes before the command. */
function elsewhere(path: string, script: string, shell = ""): ChildProcess & { stdout: NodeJS.ReadableStream } {
  const built = new URL("../../../dist/adapters/sqlite/index.js", import.meta.url);
  const source = `import { sqlite } from "${built}"; const journal = sqlite(${JSON.stringify(path)}); ${script}`;
  const command = `${shell} exec "$0" --expose-gc --input-type=module -e "$1"`;
  const child = spawn("sh", ["-c", command, process.execPath, source], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

/** A closed journal with one run, after `change` was made to a copy of its bytes. */
async function altered(change: (bytes: Buffer) => unknown): Promise<string> {
  const path = newPath();
  const journal = sqlite(path);
  await record(journal, headOf("r"), [said("the first thing said")]);
  await record(journal, headOf("r"), [said("the second")]);
  await record(journal, headOf("sound"));
  await journal.close();
  const bytes = readFileSync(path);
  change(bytes);
  writeFileSync(`${path}.copy`, bytes);
  return `${path}.copy`;
}

const fault = (message: RegExp) =>
  expect.objectContaining({ name: "SurefootError", code: "journal", message: expect.stringMatching(message) });

describe("ownership", () => {
  test("a killed owner's run is free at once, with all that it appended", async () => {
    const path = newPath();
    const child = elsewhere(
      path,
      `(await journal.own("r")).append([${JSON.stringify(said("kept"))}], { flush: false });
       setTimeout(() => { gc(); setTimeout(() => console.log("ready"), 20); });
       setInterval(() => {}, 1000);`,
    );
    await once(child.stdout, "data");
    const journal = sqlite(path);
    expect(await journal.isOwned("r")).toBe(true);
    await expect(journal.own("r")).rejects.toMatchObject({ code: "busy" });
    child.kill("SIGKILL");
    await once(child, "exit");
    await record(journal, headOf("r"));
    expect(await journal.read("r")).toEqual([said("kept"), said("hello")]);
    expect(readdirSync(`${path}-locks`)).toEqual(["flushes", "turn"]);
  });

  test("processes that race to make a journal and own a run never own it together", async () => {
    const path = newPath();
    const script = `
      for (let won = 0; won < 40; ) {
        const owner = await journal.own("r").catch((error) => { if (error.code !== "busy") throw error; });
        if (!owner) continue;
        owner.append([{ text: String((await journal.read("r")).length) }], { flush: false });
        owner.release();
        won++;
      }`;
    const exits = await Promise.all([1, 2, 3].map(() => once(elsewhere(path, script), "exit")));
    expect(exits.map(([code]) => code)).toEqual([0, 0, 0]);
    expect(await sqlite(path).read("r")).toEqual(Array.from({ length: 120 }, (_, n) => ({ text: String(n) })));
  });

  test("a process that keeps looking at a run never turns its owner away", async () => {
    const path = newPath();
    const child = elsewhere(path, `console.log("ready"); setInterval(() => journal.isOwned("r"));`);
    await once(child.stdout, "data");
    const journal = sqlite(path);
    for (let round = 0; round < 300; round++) await record(journal, headOf("r"));
    expect(await journal.read("r")).toHaveLength(300);
  });

  test("a user who may not write a lock file does not get the run", async () => {
    const path = newPath();
    await sqlite(path).own("r");
    for (const above of [folder, join(path, "../.."), join(path, ".."), `${path}-locks`]) chmodSync(above, 0o755);
    for (const name of readdirSync(`${path}-locks`)) chmodSync(join(`${path}-locks`, name), 0o444);
    const script = `
      if (process.getuid() === 0) process.setuid(65534);
      await journal.own("r").catch(({ message }) => console.log(message));`;
    expect(await text(elsewhere(path, script).stdout)).toMatch(/is read-only/);
  });

  test("a link to the journal leads to the same locks, and closing lets them go", async () => {
    const path = newPath();
    const journal = sqlite(path);
    await journal.own("r");
    symlinkSync(path, `${path}.link`);
    const linked = sqlite(`${path}.link`);
    await expect(linked.own("r")).rejects.toMatchObject({ code: "busy" });
    await journal.close();
    expect(await linked.isOwned("r")).toBe(false);
    await expect(journal.read("r")).rejects.toEqual(fault(/was closed/));
  });
});

describe("a bad file", () => {
  test("a disk with no more room is named, and all that was recorded stays", async () => {
    const path = newPath();
    const script = `
      const owner = await journal.own("r");
      let kept = 0;
      try { for (;; kept++) owner.append([{ text: "x".repeat(5000) }], { flush: true }); }
      catch ({ message }) { console.log(JSON.stringify({ kept, message })); }`;
    const { kept, message } = JSON.parse(await text(elsewhere(path, script, "ulimit -f 600;").stdout));
    expect(message).toMatch(/disk is full.*Free some space/);
    expect(kept).toBeGreaterThan(3);
    expect(await sqlite(path).read("r")).toHaveLength(kept);
  });

  test("a file that is no database is left alone", async () => {
    const path = await altered((bytes) => bytes.fill("my notes\n"));
    const before = readFileSync(path);
    expect(() => sqlite(path)).toThrow(fault(/is not a database.*move it aside/));
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  test("another program's database is left alone", () => {
    const path = join(folder, "theirs.db");
    new Database(path).exec("CREATE TABLE runs (miles)");
    const before = readFileSync(path);
    expect(() => sqlite(path)).toThrow(fault(/another program's database/));
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  test("a folder is no journal", () => {
    const path = newPath();
    mkdirSync(path, { recursive: true });
    expect(() => sqlite(path)).toThrow(fault(/Check that it is a file/));
  });

  test("a newer format is refused", async () => {
    const path = await altered((bytes) => bytes.writeUInt32BE(99, 60));
    expect(() => sqlite(path)).toThrow(fault(/has format 99.*Upgrade Surefoot/));
  });

  test("a read-only journal can be read, and says why it cannot be written", async () => {
    // SQLite opens a file with this "write version" read-only, even for root.
    const journal = sqlite(await altered((bytes) => bytes.writeUInt8(3, 18)));
    expect(await journal.read("r")).toHaveLength(2);
    await expect(record(journal, headOf("r"))).rejects.toEqual(fault(/is read-only/));
    await expect(journal.lessons.forget("a")).rejects.toEqual(fault(/is read-only/));
  });

  test.each([0x46, 0xff])("one changed byte (%i) is noticed, and other runs can still be read", async (byte) => {
    const journal = sqlite(await altered((bytes) => bytes.writeUInt8(byte, bytes.indexOf("first thing"))));
    await expect(journal.read("r")).rejects.toEqual(fault(/is damaged \(the run "r" has lost event 1\)/));
    expect(await journal.read("sound")).toHaveLength(1);
  });

  test("wrecked pages are named as damage", async () => {
    const journal = sqlite(await altered((bytes) => bytes.fill(0xab, 4096)));
    await expect(journal.read("r")).rejects.toEqual(fault(/is damaged.*backup/));
    await expect(journal.own("r")).rejects.toEqual(fault(/is damaged/));
    expect(await journal.isOwned("r")).toBe(false);
  });
});
