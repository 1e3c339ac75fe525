import { call, scripted } from "surefoot/testing";
import { expect, test } from "vitest";
import { GOAL, game } from "./game.mjs";

const add = (from: number) => call("add_one", { from });
const double = (from: number) => call("double", { from });

test("an overshoot is undone, and its lesson's rule keeps the next trial from the same move", async () => {
  const lesson = JSON.stringify({ lesson: "Only double: 3, 6, 12, 24.", rule: "never add_one({from: 3})" });
  const first = [add(3), double(4), double(8), double(16), "That is 24."];
  const model = scripted([...first, lesson, add(3), double(3), double(6), double(12), "24."]);
  const { status, calls } = await game({ model }).run(GOAL);

  expect(status).toBe("done");
  expect(model.requests[5]?.text).toContain("The number is 32, which overshoots 24.");
  expect(model.requests[6]?.text).toContain("Only double");
  expect(calls.slice(4).map(({ tool, args, status }) => `${tool} ${args.from ?? args.to} ${status}`)).toEqual([
    ...["go_back 16 ok", "go_back 8 ok", "go_back 4 ok", "go_back 3 ok"],
    ...["add_one 3 refused", "double 3 ok", "double 6 ok", "double 12 ok"],
  ]);
});
