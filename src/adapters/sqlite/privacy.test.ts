import { chmodSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { headOf, record, said } from "../../core/journal.fixture.js";
import { lessonOf } from "../../core/lessons.fixture.js";
import { alone, lock } from "../locks.fixture.js";
import { sqlite } from "./index.js";

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-privacy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const all = () => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));
  return {
    file: join(folder, "runs.db"),
    folder,
    modes: () => new Set(all().map((path) => (statSync(path).mode & 0o777).toString(8))),
    holding: (text: RegExp) =>
      all().filter((path) => statSync(path).isFile() && text.test(readFileSync(path, "latin1"))),
  };
}

test("a new journal, its folder and all its files are for their owner alone", async () => {
  const { folder, modes } = newFolder();
  const journal = sqlite(join(folder, "new", "runs.db"));
  await (await journal.own("r")).append([said("hello")], { flush: true });
  await lock(journal, [alone("a")]);
  expect(modes()).toEqual(new Set(["700", "600"]));
});

test("a journal that was opened to a group stays so, and its lock files follow it", async () => {
  const { file, modes } = newFolder();
  cpSync("test/stored/1/runs.db", file);
  chmodSync(file, 0o640);
  await sqlite(file).own("r");
  expect(modes()).toEqual(new Set(["750", "640"]));
});

test("a removed run's text is in no file, even while the journal is open elsewhere", async () => {
  const { file, holding } = newFolder();
  const [journal, other] = [sqlite(file), sqlite(file)];
  await record(journal, headOf("kept"));
  await record(journal, headOf("secret-id", { goal: "Secret goal" }), [said("secret ".repeat(5000))]);
  await (await lock(journal, [alone("order(secret)")]))();
  await other.read("secret-id");
  expect(holding(/secret/i)).not.toEqual([]);
  await journal.remove("secret-id");
  expect(holding(/secret/i)).toEqual([]);
});

test("closing leaves no copy of runs that shared many pages with others", async () => {
  const { file, holding } = newFolder();
  const journal = sqlite(file);
  const ids = Array.from({ length: 100 }, (_, n) => `${(n * 37) % 100}-${n % 2 ? "secret" : "kept"}`.padEnd(150, "."));
  for (const size of [1, 9]) {
    for (const id of ids) await record(journal, headOf(id, { goal: id.repeat(size) }), [said(id)]);
  }
  for (const id of ids) if (id.includes("secret")) await journal.remove(id);
  await journal.close();
  expect(holding(/secret/)).toEqual([]);
  expect(await sqlite(file).list({ limit: 100 })).toHaveLength(50);
});

test("a forgotten lesson's words leave the search index too", async () => {
  const { file, holding } = newFolder();
  const { lessons } = sqlite(file);
  await lessons.put(lessonOf("kept"));
  await lessons.put({ ...lessonOf("a"), goal: "xylophonic", text: "zqzqzq" });
  await lessons.forget("a");
  expect(holding(/ylophon|qzqzq/)).toEqual([]);
});
