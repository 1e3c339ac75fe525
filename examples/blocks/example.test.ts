import { expect, test } from "vitest";
import { robot } from "./table.mjs";

const swap = ({ arm }) => arm.run("Put orange on blue", { require: ["on(orange, blue)"] });
const moves = ({ calls }) =>
  calls.map(({ tool, args, status }) => `${tool} ${Object.values(args).join(" ")} ${status}`);

test("orange goes on blue in four moves, with no model", async () => {
  const outcome = await swap(robot());
  expect([outcome.status, outcome.usage.modelCalls]).toEqual(["done", 0]);
  expect(moves(outcome)).toEqual([
    "unstack blue orange ok",
    "putDown blue ok",
    "pickUp orange ok",
    "stack orange blue ok",
  ]);
});

test("a block that is moved mid-run trips a precondition, and the run recovers", async () => {
  const world = robot({ meddle: true });
  const outcome = await swap(world);
  expect(outcome.status).toBe("done");
  expect(moves(outcome).slice(2)).toEqual([
    "pickUp orange refused",
    "unstack red orange ok",
    "putDown red ok",
    "pickUp orange ok",
    "stack orange blue ok",
  ]);
  expect(world.places).toEqual({ blue: "table", orange: "blue", red: "table" });
});
