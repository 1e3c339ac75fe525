import { expect, test } from "vitest";
import { Toolbox } from "../../core/toolbox.js";
import { missingSteps } from "./suggest.js";

const input = { type: "object", properties: { item: { type: "string" } }, required: ["item"] };
const run = () => null;
const tools = [
  { name: "fridge.open", ensures: ["open()"], run },
  { name: "fridge.count", input, requires: ["open()", "awake()"], ensures: ["counted(item)"], run },
];
const fact = (name, ...args) => ({ name, args, negated: false });

test("the missing steps start from what holds, and leave probed facts to run time", async () => {
  const toolbox = await Toolbox.of(tools, { "awake()": () => false });
  const counting = { tool: "fridge.count", args: { item: "milk" } };
  expect(await missingSteps(toolbox, [], [fact("counted", "milk")])).toEqual([
    { tool: "fridge.open", args: {} },
    counting,
  ]);
  expect(await missingSteps(toolbox, [fact("open")], [fact("counted", "milk")])).toEqual([counting]);
});

test("nothing is suggested where no steps would do", async () => {
  expect(await missingSteps(await Toolbox.of(tools), [], [fact("counted", "milk")])).toBeUndefined();
});
