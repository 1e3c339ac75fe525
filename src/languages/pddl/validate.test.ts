import { expect, test } from "vitest";
import { validate } from "./index.js";
import { BLOCKS, made, numbered, ROADS, read, SWAP, SWAP_PLAN } from "./problems.fixture.js";

const swap = read(BLOCKS, SWAP);
const each = (write) => SWAP_PLAN.map(write).join("\n");
const plain = SWAP_PLAN.join("\n");
const fenced = (text) => `\`\`\`pddl\n${text}\n\`\`\``;

test.each([
  ["a cost comment", `${plain}\n; cost = 4 (unit cost)`],
  ["time stamps", each((step, n) => `${n}.001: ${step.toUpperCase()} [1]`)],
  ["numbers, emphasis and reasons", each((step, n) => `**Step ${n + 1}:** \`${step}\` frees it (for now)`)],
  ["bullets, a BOM and CRLF", `\ufeff${each((step) => `* ${step}\r`)}`],
  ["ticks", each((step) => `- [x] ${step}`)],
  ["lead-ins", each((step, n) => `${n + 1}) Move the block: ${step}`)],
  ["one line", SWAP_PLAN.join(", ")],
  ["a JSON array", JSON.stringify(SWAP_PLAN, null, 2)],
  ["prose around it", `Here is the plan (four steps):\n[PLAN]\n${plain}\n(Note: it is optimal.)\nStack them gently.`],
  ["a fence after a false start", `Try:\n${fenced("(pick-up red)\n(pick-up blue)")}\nNo. Finally:\n${fenced(plain)}`],
  ["a fence for each step", each((step) => `Then:\n${fenced(step)}`)],
  ["thinking first", `<think>\n(pick-up orange)\n</think>\n${plain}`],
  ["no brackets", each((step, n) => `step ${n}: ${step.slice(1, -1).toUpperCase()}`)],
  ["no brackets, under a title", `Stack orange on blue\n\n${each((step) => `${step.slice(1, -1)} (1)`)}`],
  ["calls", each((step) => step.slice(1).replace(" ", "(").replace(" ", ", "))],
])("a plan is read with %s", (_, text) => {
  expect(validate(swap, text)).toMatchObject({ valid: true, failure: null, step: null, cost: 4 });
});

test("the verdict names the step and the very fact", () => {
  expect(validate(swap, "\n(unstack blue orange)\n(pick-up orange)")).toEqual({
    valid: false,
    failure: "precondition",
    step: 2,
    cost: 1,
    message: "Step 2 on line 3, (pick-up orange): its precondition fails, because (hand-empty) is false.",
  });
});

test("an empty plan is well formed, and misses the goal", () => {
  expect(validate(swap, "; nothing\n")).toMatchObject({
    failure: "goal",
    message: "The goal is not reached: (on orange blue) is false.",
  });
});

test("under a quantifier the verdict names the object at fault", () => {
  const problem = made(
    "(:predicates (open ?x))",
    "(:objects a b) (:init (open b)) (:goal (forall (?x) (not (open ?x))))",
  );
  expect(validate(problem, "").message).toContain("(open b) is true");
});

test.each([
  ["(fly blue)", 'no action "fly"'],
  ["(put-down blue red)", "takes 1 argument, not 2"],
  ["(put-down green)", 'no object "green"'],
  ["(put-down blue", "not a step"],
  ["()", "not a step"],
])("%s is malformed, even after a false precondition", (step, why) => {
  const verdict = { failure: "malformed", step: 2, message: expect.stringContaining(why) };
  expect(validate(swap, `(put-down red)\n${step}`)).toMatchObject(verdict);
});

test("a bad step with no brackets is not passed over, and words alone are no plan", () => {
  expect(validate(swap, "unstack blue orange\nfly blue\nput-down blue")).toMatchObject({
    failure: "malformed",
    step: 2,
  });
  expect(validate(swap, "unstack blue orange\nput-down green")).toMatchObject({ failure: "malformed", step: 2 });
  expect(validate(swap, "No plan is possible.").failure).toBe("malformed");
});

test("the cost is total-cost, and a step whose cost has no value cannot be taken", () => {
  expect(validate(made(...ROADS), "(go a b) (go b c)")).toMatchObject({ valid: true, cost: 4.5 });
  expect(validate(made(...ROADS), "(go a d)").message).toContain("(toll a d) has no value");
});

test("a formula with too many cases is refused", () => {
  const variables = numbered(8, (n) => `?v${n}`);
  const problem = made(
    `(:predicates (p ${variables}))`,
    `(:objects ${numbered(50, (n) => `o${n}`)}) (:goal (exists (${variables}) (p ${variables})))`,
  );
  expect(() => validate(problem, "")).toThrow("too large to judge");
});
