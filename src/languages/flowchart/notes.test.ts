import { expect, test } from "vitest";
import { readWorkflow } from "./check.js";
import { Walk } from "./walk.js";

const TOOLS = [{ name: "loan.vet" }, { name: "loan.grant" }];
const mermaid = (more) => `flowchart TD\n s([Wanted]) --> a[loan.vet] --> b[loan.grant] --> e([Granted])\n${more}\n`;
const dot = (more) => `digraph {\n s -> "loan.vet" -> "loan.grant" -> e\n${more}\n}`;

test.each([
  mermaid("subgraph Legend\n x[By hand] --> y[By machine]\n end"),
  mermaid("subgraph k [Key]\n x[loan.grant] --> y[A tool]\n end"),
  mermaid("x[Step] --> y{Choice}"),
  mermaid("m>Reply within a week] -.- b"),
  mermaid("a -.- m[Takes a day]"),
  mermaid("a -.- m[Takes a day] -.- e"),
  mermaid("m[Takes a day] --- b"),
  mermaid("m[Takes a day] -.-> b"),
  mermaid("m[Note: be quick] --> b"),
  mermaid("m[Never call loan.grant twice] -.- b"),
  dot('subgraph cluster_0 { label="Legend"; x -> y }'),
  dot('m [shape=note, label="Be quick"]; m -> "loan.grant" [style=dashed]'),
  dot('"loan.vet" -> m [arrowhead=none]'),
])("a note or legend opens no way round the chart: %j", async (text) => {
  const { workflow, problems, warnings } = await readWorkflow(text, TOOLS);
  expect(problems).toEqual([]);
  expect(warnings[0]?.message).toMatch(/note or a legend/);
  const walk = new Walk(workflow);
  expect(walk).toMatchObject({ next: ["loan.vet"], canEnd: false });
  walk.advance("loan.vet", null);
  expect(walk).toMatchObject({ next: ["loan.grant"], canEnd: false });
});

test.each([
  mermaid("s --x b"),
  mermaid("s -.-x|never| b"),
  mermaid("s ==x b"),
  dot('s -> "loan.grant" [arrowhead=tee]'),
  dot('"loan.grant" -> s [dir=back, arrowtail=tee]'),
])("an edge that is drawn as barred, but is open, gets a warning: %j", async (text) => {
  const { problems, warnings } = await readWorkflow(text, TOOLS);
  expect(problems).toEqual([]);
  expect(warnings).toEqual([{ line: 3, message: expect.stringMatching(/to "loan.grant" ends in a cross or a bar/) }]);
});

test.each([
  mermaid('a --x|"result.ok === false"| no([Say no])'),
  mermaid("p([By phone]) --> a\n s -->|too young| no([Say no])"),
  mermaid("a -.->|refused| no([Say no])"),
  "flowchart TD\n s([Wanted]) --- a[loan.vet] -.-> b[loan.grant] --- e([Granted])",
  "flowchart TD\n s>Wanted] --> a[loan.vet] --> b[loan.grant] -.-> e([Granted])",
])("these are all steps: %j", async (text) => {
  expect((await readWorkflow(text, TOOLS)).warnings).toEqual([]);
});

test("a second start that skips a call is a warning", async () => {
  const { warnings } = await readWorkflow(mermaid("v([A friend]) --> b"), TOOLS);
  expect(warnings).toMatchObject([{ line: 3, message: expect.stringContaining("is a start too") }]);
});

test("a condition on a field that the result lacks opens no edge, not even otherwise", async () => {
  const text = "flowchart TD\n a[loan.vet] -->|result.risk > 5| no([No])\n a -->|otherwise| b[loan.grant]";
  const walk = new Walk((await readWorkflow(text, TOOLS)).workflow);
  walk.advance("loan.vet", { score: 9 });
  expect(walk).toMatchObject({ next: [], canEnd: false });
});

test("a loose node that calls a guarded tool is reported", async () => {
  const { warnings } = await readWorkflow(mermaid("subgraph Leyenda\n x[loan.grant]\n end"), TOOLS);
  expect(warnings).toMatchObject([{ message: expect.stringContaining("is a start too") }]);
});
