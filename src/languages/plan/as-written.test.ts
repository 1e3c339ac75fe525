// Plans as people and other tools write them.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are source text
import { expect, test } from "vitest";
import { checkPlan } from "./check.js";
import { kitchen } from "./plans.fixture.js";
import { readPlan } from "./read.js";
import { parsePlan } from "./steps.js";

const toolbox = await kitchen({});
const ADD = 'call: `shopping.add({ item: "jam" })`';
/** The first of `keys` is on line 5. */
const afterCounting = (...keys) =>
  ['- [ ] Count\n  - id: jars\n  - call: `fridge.count({ item: "jam" })`\n- [ ] Go on', ...keys].join("\n  - ");
const check = (text, options) => checkPlan(text, toolbox, options);
const titles = (text) => readPlan(text).steps.map(({ title }) => title);
const evaluate = (key, text, jars) =>
  parsePlan(afterCounting(`${key}: ${text}`)).steps[1][key].evaluate((name) => ({ jars })[name]);

test.each([
  ["Only if jars < 5", /plain words do not stop a call/],
  ["**Only** when we are low, unless it is Sunday", /plain words/],
  ["Skip this step if there are plenty", /plain words/],
  ["Do this when there are fewer than 5", /plain words/],
  ["skip if: jars > 5", /when: `!\(jars > 5\)`/],
  ["Unless: `jars > 5`", /when: `!\(jars > 5\)`/],
  ["tool: shopping.add", /call: `shopping.add\(\{.*"tools: shopping.add"/],
  ["when: `jars < 5 and jars > 0`", /"&&" in place of "and"/],
  ["when: `jars === None`", /null in place of None/],
  ['else: `shopping.add(item="milk")`', /shopping.add\(\{ item: "milk" \}\)/],
  ['else: `shopping.add({ item: "{{jars}} lids" })`', /\{\{jars\}\} is not filled in/],
  ['else: `shopping.add({ item: "${input.item}" })`', /\$\{input.item\} is not filled in/],
  ['else: `shopping.add({ item: "${{ steps.jars.output }}" })`', /is not filled in/],
  ["when: `new Date().getDay() === 1`", /clock/],
  ['when: "jars < 5"', /no quotes/],
  ["when: `() => jars < 5`", /always true/],
  ["expect: `[result.ok]`", /always true/],
  ["approval: true", /nobody would be asked/],
  ["Requires approval: yes", /nobody would be asked/],
  ["enabled: false", /would run/],
  ["skip: `true`", /when: /],
  ["when: `jars === 02134`", /would be read as 1116/],
  ["when: `jars === 0x7FFFFFFFFFFFFFF1`", /as text/],
  ["when: `Math.random() < 0.5`", /random/],
  ["when: `jars === 9130000000000000517`", /as text/],
])("%s on a call is a problem that leads to its fix", async (line, message) => {
  const { problems } = await check(afterCounting(line, ADD));
  expect(problems).toMatchObject([{ line: 5, message: expect.stringMatching(message) }]);
});

test.each([
  "The shop is only open on weekdays",
  "Note: only if the shop is open will this help",
  'else: `shopping.add({ item: "Dear {{name}}, \\{{jars}}" })`',
  'when: `new Date("2026-01-01").getDay() === 1`',
  "Output: a line for the list",
])("%s on a call is sound", async (line) => {
  expect(await check(afterCounting(line, ADD))).toEqual({ problems: [], warnings: [] });
});

test("a condition that lost its indentation is a problem", async () => {
  expect((await check(`- [ ] Add jam\n  - ${ADD}\n- Only if it is short`)).problems).toMatchObject([{ line: 3 }]);
});

test("a title that tests a step's result, on a call with no condition, is a problem", async () => {
  const text = afterCounting(ADD).replace("Go on", "If jars < 5, add jam");
  expect((await check(text)).problems).toMatchObject([{ line: 4 }]);
});

test("a note in another language that tests a step's result is a warning", async () => {
  expect((await check(afterCounting("Nur wenn jars < 5", ADD))).warnings).toMatchObject([{ line: 5 }]);
});

test("a question can choose between two texts", () => {
  expect(evaluate("ask", "`jars > 3 ? 'Sell some?' : 'Buy more?'`", 17)).toBe("Sell some?");
});

test("a title that supposes something, on a call with no condition, is a warning", async () => {
  const report = await check(`- [ ] Add jam if it is short\n  - ${ADD}`);
  expect(report).toMatchObject({ problems: [], warnings: [{ line: 1 }] });
});

test.each([
  ["jars.result < 20", 17],
  ["jars.result === 17", 17],
  ["jars.count + 1 > 2", { total: 3 }],
  ["jars < 20", { total: 3 }],
  ["jars < 20", "17 jars"],
])("%s cannot be decided for %j", (source, jars) => {
  expect(() => evaluate("when", source, jars)).toThrow(/^`jars/);
});

test.each([
  ["jars < 20", "17"],
  ["jars.lost === undefined && !jars.lost", 17],
  ['jars.state !== "lost"', {}],
  ["!(jars?.count > 2) && !(jars > 2)", null],
])("%s holds for %j", (source, jars) => {
  expect(evaluate("when", source, jars)).toBe(true);
});

test.each(['`"Keep " + jars + "?"`', "`` `Keep ${jars}?` ``", "Keep ${jars}?"])(
  "the question %s is filled in",
  (text) => {
    expect(evaluate("ask", text, 17)).toBe("Keep 17?");
  },
);

test.each([
  ["[food, n] of Object.entries(jars)", ["jam", 2]],
  ["(const { name: food, n = 2 } of jars)", { name: "jam" }],
])("a loop can take its element apart: %s", (text, element) => {
  const { steps, problems } = parsePlan(afterCounting(`for: \`${text}\``, "when: `n < 3 && food`"));
  expect(problems).toEqual([]);
  expect(Object.fromEntries(steps[1].for.bind(element))).toEqual({ food: "jam", n: 2 });
});

test.each(["-", "~", "/"])("a nested task marked [%s] is a step, with a warning", (mark) => {
  const { steps, warnings } = readPlan(`- [ ] Prepare\n  - [${mark}] Sand`);
  expect(steps[0].steps).toMatchObject([{ title: "Sand", ticked: false }]);
  expect(warnings).toMatchObject([{ line: 2 }]);
});

test.each([
  "## Out of scope\n\n- Replace the hinges\n  - both of them\n- [ ] Move house",
  "## 3. Non-goals (for now)\n### Hardware\n- Replace the hinges",
  "**Notes:**\n- The door is oak",
  "Risks:\n1. Rain",
  "- Note: the door is oak",
  "**Output:** a painted door",
  "Tools: a brush",
])("%j adds no step, and is kept as prose", (aside) => {
  const text = `# Paint\n\n- [ ] Sand\n\n${aside}\n\n## Afterwards\n\n- Tidy up\n`;
  expect(readPlan(text)).toMatchObject({ problems: [], steps: [{ title: "Sand", keys: {} }, { title: "Tidy up" }] });
  expect(readPlan(text).steps[1].above).toContain(aside);
});

test("a goal, or the only list, may be called Notes", () => {
  expect(titles("# Notes\n- Sand\n## More\n- Paint")).toEqual(["Sand", "Paint"]);
  expect(titles("# Door\n## Notes\n- Sand")).toEqual(["Sand"]);
});

const FRONT = `---
name: Paint the door
todos:
  - id: sand
    content: "Sand it: all of it"
    status: completed
  - id: strip
    content: Strip it
    status: cancelled
  - id: version
    content: 3.10
---
`;

test.each([FRONT, `\uFEFF\n${FRONT}`.replaceAll("\n", "\r\n")])("front-matter todos are the steps", (front) => {
  const { goal, steps } = readPlan(`${front}\n- The door is oak\n`);
  expect(goal).toBe("Paint the door");
  expect(steps).toMatchObject([{ title: "Sand it: all of it", ticked: true }, { title: "3.10" }]);
});

test("a body with steps of its own outranks the todos, with a warning", () => {
  expect(readPlan(`${FRONT}- [ ] Paint`)).toMatchObject({ steps: [{ title: "Paint" }], warnings: [{ line: 3 }] });
});

test("todos that cannot be read are a problem at their line", () => {
  expect(readPlan("---\ntodos:\n  - content: a: b\n---\n- Paint").problems).toMatchObject([{ line: 3 }]);
});

test("more open steps than turns is a warning at the first step too many", async () => {
  const overLimit = async (turns) =>
    (await check("- One\n- Two\n  - for: `n of [1, 2]`\n- Three", { turns })).warnings.filter(({ message }) =>
      message.includes("limits.turns"),
    );
  expect(await overLimit(2)).toMatchObject([{ line: 2 }]);
  expect(await overLimit(4)).toEqual([]);
});

test("a loop over a field that is not there fails, and one over null is skipped", () => {
  const { list } = parsePlan(afterCounting("for: jar of jars.items", ADD)).steps[1].for;
  expect(() => list.evaluate((name) => ({ jars: { item: [1] } })[name])).toThrow(/`jars.items` is missing/);
  expect(list.evaluate((name) => ({ jars: { items: null } })[name])).toBeNull();
});

test("a bare field of a number fails its condition, and one of an object is false", () => {
  expect(() => evaluate("when", "jars.low", 17)).toThrow(/is missing/);
  expect(evaluate("when", "jars.low", {})).toBeNull();
});

test("a question that joins a list is worked out", () => {
  expect(evaluate("ask", '["Keep", jars].join(" ")', 17)).toBe("Keep 17");
});

test("a question that is only a step's field is reported", async () => {
  const { warnings } = await check(afterCounting("ask: `jars.question`"));
  expect(warnings).toMatchObject([{ line: 5, message: expect.stringContaining("${jars.question}") }]);
});

test.each([
  ["---\nsteps:\n  - Sand\n---\n- Paint", [2]],
  ['+++\ntodos = ["Sand"]\n+++\n- Paint', [2]],
  ["## Step 1: Sand\nBy hand.\n## Step 2: Paint\n### How\n- Use white", [1]],
  ["- Paint\n\n| Step | Who |\n|-|-|\n| Sand | me |", [3]],
  ["---\nsteps: 3\ntasks: []\n---\n- Paint", []],
])("the tasks outside the list of %j are reported on the lines %j", (text, lines) => {
  expect(readPlan(text).warnings.map(({ line }) => line)).toEqual(lines);
});

test("a nested task with a drawn box is a step", () => {
  const [{ steps }] = readPlan("- Prepare\n  - ☐ Sand\n  - ☑ Tape").steps;
  expect(steps).toMatchObject([
    { title: "Sand", ticked: false },
    { title: "Tape", ticked: true },
  ]);
});
