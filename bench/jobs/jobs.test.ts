import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { says, served } from "../../src/adapters/models/served.fixture.js";
import { runEpisode } from "./arms.mjs";
import { HELD_OUT } from "./held-out.mjs";
import { countInput } from "./meter.mjs";
import { TUNING } from "./tuning.mjs";
import { findDifferences, writeWorld } from "./world.mjs";

const folder = mkdtempSync(join(tmpdir(), "jobs-"));
afterAll(() => rmSync(folder, { recursive: true }));

// The shop's data is not in the repository.
const JOBS = Object.entries({ ...TUNING, ...HELD_OUT }).filter(([, { servers }]) => !servers.includes("shop"));

test.each(JOBS)("%s is not done by doing nothing on either day", (_, { world }) => {
  for (const { before, after } of [world(0), world(1)]) {
    writeWorld(folder, before);
    expect(findDifferences(folder, after)).not.toEqual([]);
  }
});

test.each(JOBS)("the first day's result of %s is right only on that day", (_, { world }) => {
  writeWorld(folder, world(0).after);
  expect(findDifferences(folder, world(0).after)).toEqual([]);
  expect(findDifferences(folder, world(1).after)).not.toEqual([]);
});

test("only what follows the start of an earlier request counts as uncached", () => {
  const [long, other] = ["a".repeat(4000), "b".repeat(4000)];
  const hundreds = (...requests) => {
    const { all, uncached } = countInput(requests.map((messages) => ({ messages })));
    return { all: Math.round(all / 100), uncached: Math.round(uncached / 100) };
  };
  expect(hundreds([long], [long, other])).toEqual({ all: 30, uncached: 20 });
  expect(hundreds([long], [other, long])).toEqual({ all: 30, uncached: 30 });
});

test("a routine that works only on the first day is counted as done and wrong", { timeout: 600_000 }, async () => {
  const move = `const { relations } = await read_graph({});
    const old = relations.filter((one) => one.from === input.person && one.relationType === "works_in");
    await delete_relations({ relations: old });
    if (old[0].to !== "Platform") await create_relations({ relations: [{ ...old[0], to: input.team }] });`;
  const { origin } = await served([says(`\`\`\`js run\n${move}\n\`\`\``), says(move)]);
  const run = (arm) => runEpisode(arm, { job: TUNING["change-team"], folder }, { baseURL: origin, name: "model" });
  expect(await run("auto")).toMatchObject({ right: true, firstDraft: true, calls: 1 });
  expect(await run("routine")).toMatchObject({ saved: true, done: true, right: false, differences: ["graph"] });
});
