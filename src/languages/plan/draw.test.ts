import { expect, test } from "vitest";
import { drawPlan, planGraph } from "./draw.js";
import { add, count, kitchen, planOf, step } from "./plans.fixture.js";

const RESTOCK = planOf(count('"milk"'), count('"eggs"'), add('"milk"'), count('"jam"'));
const arrows = ({ edges }) => edges.map(({ from, to }) => `${from}>${to}`);

test("with the tools, reads stand side by side and a write joins them", async () => {
  expect(arrows(planGraph(RESTOCK, await kitchen()))).toEqual(["3>7", "5>7", "7>9"]);
});

test("without the tools, steps form a chain", () => {
  expect(arrows(planGraph(RESTOCK))).toEqual(["3>5", "5>7", "7>9"]);
});

test("nested steps are a subgraph, and a title cannot break out of its label", () => {
  const text = planOf(step("Each", { for: "x of [1]" }, step('"] --> <b>evil</b>')), step("Tell me"));
  expect(drawPlan(text)).toBe(`flowchart TD
  subgraph s3["Each<br>for: x of [1]"]
    s5(["#34;] --#62; #60;b#62;evil#60;/b#62;"])
  end
  s6(["Tell me"])
  s3 --> s6
`);
});
