import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sqlite } from "../adapters/sqlite/index.js";
import { lessonOf } from "../core/lessons.fixture.js";
import { openProject } from "./project.js";

const PLAN = "# Pay\n\n- [ ] Pay\n  - call: `pay({})`\n";
const LIBRARY = new URL("../index.ts", import.meta.url).href;

/** The folders `shop` and `bank` have a config each, and `here` and `there` have none. */
function machine() {
  const [root, before] = [mkdtempSync(join(tmpdir(), "surefoot-folders-")), process.cwd()];
  const paid = [];
  globalThis.paid = paid;
  onTestFinished(() => {
    process.chdir(before);
    rmSync(root, { recursive: true });
  });
  for (const name of ["shop", "bank", "here", "there"]) mkdirSync(join(root, name));
  for (const name of ["shop", "bank"]) {
    const tool = `{ name: "pay", effect: "write", run: () => paid.push("${name}") }`;
    const source = `import { agent } from "${LIBRARY}"; export default agent({ tools: [${tool}] });`;
    writeFileSync(join(root, name, "surefoot.config.mjs"), source);
  }
  async function inFolder(name, flags, work) {
    process.chdir(join(root, name));
    const project = await openProject(flags);
    return work(await project.runner(), await project.journal(), project).finally(() => project.close());
  }
  /** `recipe` replaces what this release notes of the folder and the config. */
  const start = (name, { recipe, ask = false, ...flags }) =>
    inFolder(name, { ...flags, id: "monday" }, (runner, _, { origin }) =>
      runner.run("Pay", { id: "monday", askBeforeWrites: ask, recipe: { ...(recipe ?? origin), plan: PLAN } }),
    );
  const ids = (name, flags) =>
    inFolder(name, flags, async (_, journal) => (await journal.list({ limit: 9 })).map(({ id }) => id));
  return { root, paid, inFolder, start, ids };
}

const SHOP = { config: "../shop/surefoot.config.mjs" };
const BANK = { config: "../bank/surefoot.config.mjs" };
const approve = (runner) => runner.approve("monday");

test("one config and id are one run from any folder", async () => {
  const { start, paid } = machine();
  for (const folder of ["here", "there", "bank"]) await start(folder, SHOP);
  await start("shop", {});
  expect(paid).toEqual(["shop"]);
});

test.each([
  ["here", SHOP, BANK],
  ["shop", {}, BANK],
  ["shop", BANK, {}],
])("two configs have a run each, also in the folder %s (%#)", async (folder, first, second) => {
  const { start, paid } = machine();
  await start(folder, first);
  await start(folder, second);
  expect(paid.sort()).toEqual(["bank", "shop"]);
});

test.each(["here", "bank", "shop"])("a run that started in %s goes on there with no --config", async (folder) => {
  const { start, inFolder, paid } = machine();
  await start(folder, { ...SHOP, ask: true });
  await inFolder(folder, {}, approve);
  expect(paid).toEqual(["shop"]);
});

test("a folder lists only those runs of another config that started in it", async () => {
  const { start, inFolder, ids } = machine();
  await start("here", SHOP);
  await inFolder("there", SHOP, (runner) => runner.run("Pay", { id: "tuesday", recipe: { plan: PLAN } }));
  expect(await ids("here", {})).toEqual(["monday"]);
  expect(await ids("shop", {})).toEqual(["tuesday", "monday"]);
});

test("an id that two configs have is not guessed at", async () => {
  const { start, inFolder } = machine();
  for (const flags of [SHOP, BANK]) await start("here", { ...flags, ask: true });
  await expect(inFolder("here", {}, approve)).rejects.toThrow(/Choose one with --config/);
});

test("a run finds its config from a folder where the same path names another", async () => {
  const { root, start, inFolder, paid } = machine();
  const journal = join(root, "runs.db");
  await start("shop", { config: "surefoot.config.mjs", journal, ask: true });
  await inFolder("bank", { journal }, approve);
  expect(paid).toEqual(["shop"]);
});

test("a run finds its config after the project has moved", async () => {
  const { root, start, inFolder, paid } = machine();
  await start("shop", { config: "surefoot.config.mjs", ask: true });
  renameSync(join(root, "shop"), join(root, "moved"));
  await inFolder("moved", {}, approve);
  expect(paid).toEqual(["shop"]);
});

test("a run that the first release left in the current folder is listed, and is not started again", async () => {
  const { start, ids, paid } = machine();
  await start("here", { ...SHOP, journal: ".surefoot/runs.db", recipe: SHOP });
  await start("here", SHOP);
  expect(paid).toEqual(["shop"]);
  expect(await ids("here", SHOP)).toEqual(["monday"]);
});

test("lessons in the current folder are found and changed, and new ones go beside the config", async () => {
  const { root, inFolder } = machine();
  const [earlier, beside] = ["here", "shop"].map((name) => sqlite(join(root, name, ".surefoot", "runs.db")).lessons);
  const old = { ...lessonOf("old"), goal: "Pay", scope: "" };
  await earlier.put(old);
  await inFolder("here", SHOP, async (_, { lessons }) => {
    await lessons.put({ ...old, id: "new", created: old.created + 1 });
    await lessons.count("old", true);
    expect(await lessons.search("", "pay", 9)).toMatchObject([{ id: "new" }, { id: "old", helped: old.helped + 1 }]);
    expect(await lessons.list({ limit: 1, offset: 1 })).toMatchObject([{ id: "old" }]);
  });
  expect(await beside.list({ limit: 9 })).toMatchObject([{ id: "new" }]);
});
