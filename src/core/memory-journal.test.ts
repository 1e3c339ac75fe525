import { expect, test } from "vitest";
import { headOf, journalContract, record } from "./journal.fixture.js";
import { memory } from "./memory-journal.js";

journalContract(memory);

test("the oldest finished runs are forgotten, and a paused one never is", async () => {
  const journal = memory();
  await record(journal, headOf("waits", { status: "paused" }));
  for (let n = 0; n <= 10_000; n++) await record(journal, headOf(`run-${n}`));
  expect(await journal.read("run-0")).toHaveLength(0);
  expect(await journal.read("run-1")).toHaveLength(1);
  expect(await journal.read("waits")).toHaveLength(1);
});
