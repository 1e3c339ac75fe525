import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { MAX_STEPS, readPlan } from "./read.js";
import { parsePlan } from "./steps.js";
import { writePlan } from "./write.js";

const CLEAN = `# Restock

- [ ] Take stock
  - id: stock
  - call: \`fridge.all({})\`
- [ ] Each food
  - for: \`food of stock\`
  - [ ] List it
    - when: \`food.n < 2\`
    - call: \`shopping.add({ item: food.name })\`
`;

const bare = (steps) => steps.map(({ title, keys, steps }) => ({ title, keys, steps: bare(steps) }));
const meaning = (text) => {
  const { goal, steps, problems } = readPlan(text);
  return { goal, steps: bare(steps), problems };
};
const problemLines = (text) => parsePlan(text).problems.map(({ code, line }) => `${code} ${line}`);

test("a plan is a goal and a tree of steps with their keys", () => {
  const list = { when: "food.n < 2", call: "shopping.add({ item: food.name })" };
  expect(meaning(CLEAN)).toEqual({
    goal: "Restock",
    problems: [],
    steps: [
      { title: "Take stock", keys: { id: "stock", call: "fridge.all({})" }, steps: [] },
      { title: "Each food", keys: { for: "food of stock" }, steps: [{ title: "List it", keys: list, steps: [] }] },
    ],
  });
});

test.each(
  Object.entries({
    "a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    "bare CR": CLEAN.replaceAll("\n", "\r"),
    tabs: CLEAN.replaceAll("  ", "\t"),
    "eight spaces a level": CLEAN.replaceAll("  ", " ".repeat(8)),
    "no-break spaces": CLEAN.replaceAll("  ", "\u00a0\u00a0"),
    "ideographic spaces and full-width colons": CLEAN.replaceAll("  ", "\u3000").replace(/- (\w+): /g, "- $1："),
    "all of it indented": CLEAN.replace(/^/gm, "    "),
    stars: CLEAN.replaceAll("- ", "* "),
    "round bullets": CLEAN.replaceAll("- ", "• "),
    "wide numbers over narrow indentation": CLEAN.replaceAll("- [ ]", "100."),
    "Chinese numbering": CLEAN.replaceAll("- [ ] ", "1、"),
    "blank lines": CLEAN.replaceAll("\n", "  \n\n"),
    "capital and bold keys": CLEAN.replace(/- (\w+):/g, (_, key) => `- **${key.toUpperCase()}:**`),
    "keys with no bullets": CLEAN.replace(/- (\w+):/g, "$1:"),
    "no backticks": CLEAN.replaceAll("`", ""),
    "backticks around key and value": CLEAN.replace(/- (\w+): `/g, "- `$1: "),
    "sub-headings": CLEAN.replace(/^- /gm, "## Part\n- "),
    "a title and front matter above": `---\ntags:\n  - home\n---\nExported on Monday\n\n${CLEAN}`,
    "an underlined heading": CLEAN.replace("# Restock", "Restock\n======="),
    "a step in a comment": CLEAN.replace("  - call", "<!--\n  - when: false\n-->\n  - call"),
    "a step in a code block": `${CLEAN}\n\`\`\`\n- [ ] An example\n\`\`\`\n`,
    "a value in a code block": CLEAN.replace("`fridge.all({})`", "\n    ```js\n    fridge.all({})\n    ```"),
  }),
)("%s reads as the clean file does", (_, text) => {
  expect(meaning(text)).toEqual(meaning(CLEAN));
});

test("a call may span lines, even ones that look like keys", () => {
  const [step] = readPlan("- Get\n  - call: `order.get({\n      id: 3,\n    })`\n").steps;
  expect(step.keys).toEqual({ call: "order.get({\nid: 3,\n})" });
});

test.each([
  "whn: `a < 2`",
  "wehn: a < 2",
  "If: a < 2",
  "depends on: a",
  "when `a < 2`",
  "when a < 2",
  "when = a",
  "if a < 2 && a > 0",
  "call: `c.d()`",
  "when: `a < 2` (mostly)",
  "when:",
  "when: a <",
  "retry: often",
  "retry: 1000",
  "optional: perhaps",
  "for: stock",
  "ask: Really?",
  "tools: a.b",
  "id: two words",
  "id: input",
  "requires: a < 2",
  "[ ] when: `a < 2`",
])("%s is a problem at its line", (line) => {
  expect(problemLines(`- [ ] First\n  - id: a\n- [ ] Step\n  - call: a.b()\n  - ${line}\n`)).toContain("syntax 5");
});

test.each(["Note: closes at six", "See [the list](list.md)", "When in doubt, skip it", "Task: shopping", "TODO: x"])(
  "%s is a note",
  (note) => {
    const { steps, problems } = readPlan(`- [ ] Step\n  - ${note}\n`);
    expect([problems, steps[0].notes, steps[0].steps]).toEqual([[], `- ${note}`, []]);
  },
);

test("a very long rule is only prose", () => {
  expect(problemLines(`${"-".repeat(3e6)}\n- Step`)).toEqual([]);
});

test.each([
  ["a key that lost its indentation", "- Step\n- when: a < 2\n", 2],
  ["a code block that never closes", "- Step\n```\n- Other\n", 2],
  ["an empty file", "", 1],
  ["UTF-16", Buffer.from(CLEAN, "utf16le").toString(), 1],
  ["too many steps", "- Step\n".repeat(MAX_STEPS + 1), 1],
  ["too many levels", Array.from({ length: 3000 }, (_, n) => `${"  ".repeat(n)}- [ ] Step`).join("\n"), 17],
])("%s is refused", (_, text, line) => {
  expect(problemLines(text)).toEqual([`syntax ${line}`]);
});

test("reading and writing keeps prose, links and notes", () => {
  const text = `Draft of Monday

# Restock

See [the list](list.md) and \`src/fridge.ts:12\`.

## Morning

- [x] Count the [milk](milk.md)
  - call: \`\` fridge.count({item: \`\${input.food}\`}) \`\`
  - Note: the shop closes at six
    - even on Sundays

  A paragraph of its own.

## Evening

- [ ] Tell me

Thanks!
`;
  expect(writePlan(readPlan(text))).toBe(text);
});

const title = fc.stringMatching(/^[A-Z]x[a-z 牛奶]{0,8}[a-z]$/);
const value = fc.string({ unit: fc.constantFrom(..."ab`'\"{}(),:-*#[] \n<!>") }).map((text) => `f(${text})`);
const keys = fc.record({ call: value, when: value, id: fc.stringMatching(/^[a-z]{1,5}$/) }, { requiredKeys: [] });
const { draft } = fc.letrec((tie) => ({
  draft: fc.record({
    title,
    keys,
    steps: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie("draft"), { maxLength: 2 })),
  }),
}));
const drafts = fc.array(draft, { minLength: 1, maxLength: 3 });

test("what is written is read back, and nests as a Markdown viewer shows it", () => {
  const viewer = new MarkdownIt();
  const depths = (steps, depth = 0) => steps.flatMap((step) => [[step.line, depth], ...depths(step.steps, depth + 1)]);
  fc.assert(
    fc.property(drafts, (steps) => {
      const text = writePlan({ goal: "Goal", steps });
      expect(meaning(text)).toEqual({ goal: "Goal", steps, problems: [] });
      const boxes = viewer
        .parse(text, {})
        .filter(({ type, content }) => type === "inline" && content.startsWith("[ ]"));
      expect(depths(readPlan(text).steps)).toEqual(boxes.map(({ map, level }) => [map[0] + 1, (level - 3) / 2]));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("any text gives a plan or problems at lines that exist", () => {
  const piece = fc.constantFrom(
    ..."- |  |\n|\t|[ ] |call: |id: |for: |after: |`|```|a|a of a|f(a)|<!--|# |1. ".split("|"),
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 60, size: "max" }), (text) => {
      const { steps, problems } = parsePlan(text);
      expect(steps.length + problems.length).toBeGreaterThan(0);
      for (const { line } of problems) expect(text.split("\n")[line - 1]).toBeDefined();
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(["[  ]", "[ x]", "[x ]"])("a sub-item with the box %s is a step", (box) => {
  expect(readPlan(`- [ ] Shop\n  - ${box} Buy milk`).steps[0].steps).toMatchObject([{ title: "Buy milk" }]);
});
