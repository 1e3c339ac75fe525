import { expect, test } from "vitest";
import { readWorkflow } from "./check.js";

const TOOLS = ["order.find", "order.find_all", "order.refund", "notify", "查询"].map((name) => ({ name }));
const read = (...lines: string[]) => readWorkflow(["flowchart TD", ...lines].join("\n"), TOOLS);
const calls = async (...lines: string[]) => [...(await read(...lines)).workflow.nodes.values()].map(({ tool }) => tool);

test.each([
  ["Look it up with order.find.", "order.find"],
  ["Then order.find_all", "order.find_all"],
  ["用order.find查一下", "order.find"],
  ["Call: Order.Refund({ id })", "order.refund"],
  ["先查询订单", "查询"],
  ["Notifying nobody", undefined],
])("the node %s calls %s", async (text, tool) => {
  expect(await calls(`a["${text}"]`)).toEqual([tool]);
});

test("a tool whose name is a plain word is prose where the chart marks its real call", async () => {
  expect(await calls("a[Ask whom to notify] --> b[notify]")).toEqual([undefined, "notify"]);
  const { warnings } = await read("a[Then notify them]");
  expect(warnings[0]?.message).toMatch(/taken as a call to notify/);
});

test("every problem is reported at once, in line order", async () => {
  const { problems } = await read(
    "a[order.find] -->|result.status = 'paid'| b[Use order.refnd]",
    "a -->|status == 'new'| c[order.find then order.refund]",
    "a -->|result.status is late| d[mail.send]",
    "a --> e[Wait] --> e",
  );
  expect(problems.map(({ line, code }) => `${line} ${code}`)).toEqual([
    ...["2 unknown-tool", "2 syntax", "3 syntax", "3 syntax"],
    ...["4 unknown-tool", "4 syntax", "5 syntax"],
  ]);
  expect(problems[0]?.message).toBe('No tool "order.refnd". Did you mean "order.refund"?');
  expect(problems.at(-1)?.message).toMatch(/"Wait" cannot reach an end/);
});

test("prose on an edge is no problem, even about a result", async () => {
  const { problems, warnings } = await read("a[order.find] -->|No result| b", "a -->|The result is good.| c");
  expect([...problems, ...warnings]).toEqual([]);
});

test("it warns of what will not be enforced", async () => {
  const { problems, warnings } = await read("a -->|amount > 100| b", "a -->|result.ok| b", "x --> y --> x & b");
  expect(problems).toEqual([]);
  expect(warnings.map(({ line }) => line)).toEqual([2, 3, 4, 4]);
});

test("an empty chart is a problem", async () => {
  expect((await read()).problems).toMatchObject([{ code: "syntax" }]);
});
