import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { bank, steps } from "../../runtime/bank.fixture.js";
import { ended } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";
import { plan, planOnly } from "./index.js";

/** Plans after reading a list, and then runs the saved plan when the list is `later`. */
async function planThenRun(written, later, goal = "Add the new people.") {
  const [b, world] = [bank(), { list: "name, team\nAnn Lee, north\nBo, south" }];
  const tools = [b.tool("list", {}, { effect: "read", run: () => world.list }), b.tool("add", { name: z.string() })];
  const { answer } = await agent({ tools, strategy: planOnly(), model: scripted([call("list"), written]) }).run(goal);
  world.list = later ?? world.list;
  const outcome = await agent({ tools, strategy: plan({ text: answer }) }).run(goal);
  return { ending: ended(outcome), added: b.got("add").length };
}

test.each([
  ["an argument", 'add({ name: "Ann Lee" })'],
  ["a part of an argument", "add({ name: `Dr Ann Lee` })"],
  ["a loop's list", { for: 'name of ["Ann Lee", "Bo"]', call: "add({ name })" }],
  ["a step that waits for nothing", { after: "none", call: 'add({ name: "Bo" })' }],
])("a plan that copied %s from a read stops before any write once that read has changed", async (_, step) => {
  expect(await planThenRun(steps(step), "name, team\nCy, east")).toEqual({ ending: "incomplete/failed", added: 0 });
});

test("it runs while the read is the same", async () => {
  expect(await planThenRun(steps('add({ name: "Ann Lee" })'))).toEqual({ ending: "done", added: 1 });
});

test("a value that the user gave is no assumption", async () => {
  expect((await planThenRun(steps('add({ name: "Bo" })'), "", "Add Bo.")).ending).toBe("done");
});

test("a plan that reads when it runs assumes nothing", async () => {
  const reading = steps({ id: "people", call: "list({})" }, 'add({ name: people.split(",")[0] })');
  expect((await planThenRun(reading, "Cy, east")).ending).toBe("done");
});
