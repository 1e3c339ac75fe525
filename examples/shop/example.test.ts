import { spawnSync } from "node:child_process";
import { beforeAll, expect, test } from "vitest";

let shown: { status: number | null; stdout: string };

beforeAll(() => {
  const script = `process.exit((await import("./scripts/tour.mjs")).tour() ? 0 : 1);`;
  shown = spawnSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
}, 120_000);

test("each command of the tour ends as its heading says", () => {
  expect(shown.status).toBe(0);
});

test.each([
  ["the checker's reason", 'parcel.ship needs paid("A1")'],
  ["the write that was not done", /Not done as asked:\s+card.charge/],
  ["the rollback", 'stock.reserve({order: "A2"}) succeeded, and was undone'],
  ["the shop's true state", "1 desk in stock, $30 on its card, and only A1 shipped"],
])("the tour shows %s", (_, text) => {
  expect(shown.stdout).toMatch(text);
});

test("the tour fits on one screen", () => {
  expect(shown.stdout.split("\n").length).toBeLessThan(36);
});
