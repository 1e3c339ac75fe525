import { expect, test } from "vitest";
import { solve, validate } from "./index.js";
import { BLOCKS, ENDLESS, loose, made, numbered, ROADS, read } from "./problems.fixture.js";

test("the optimal search takes the cheap way, not the short one", async () => {
  expect(await solve(made(...ROADS), { optimal: true })).toMatchObject({ plan: ["(go a b)", "(go b c)"], cost: 4.5 });
});

test("a goal that holds already has an empty plan", async () => {
  expect(await solve(read(BLOCKS, loose(2, "(clear b0)")))).toMatchObject({ status: "solved", plan: [], cost: 0 });
});

test.each([false, true])("a goal that only a search can rule out is unsolvable (optimal: %s)", async (optimal) => {
  const solution = await solve(read(BLOCKS, loose(4, "(on b0 b1) (on b1 b0)")), { optimal });
  // Four blocks have 125 states.
  expect(solution).toMatchObject({ status: "unsolvable", plan: [], cost: null, expanded: 125 });
});

test("a large, easy problem takes far fewer estimates than steps, with derived facts on the way", async () => {
  const problem = made(
    `(:predicates (at ?x) (seen ?x) (shut ?x) (key))
     (:action go :parameters (?x ?y) :precondition (and (at ?x) (or (key) (not (shut ?y)))) :effect (and (not (at ?x)) (at ?y)))
     (:action look :parameters (?x) :effect (and (when (at ?x) (seen ?x)) (when (at o7) (key))))`,
    `(:objects ${numbered(40, (n) => `o${n}`)}) (:init (at o0) (shut o3) (shut o30)) (:goal (forall (?x) (seen ?x)))`,
  );
  const { plan, expanded } = await solve(problem);
  expect(validate(problem, plan.join("\n")).valid).toBe(true);
  expect(expanded).toBeLessThan(plan.length / 2);
});

test("no step of a plan can be dropped with the steps that depend on it", async () => {
  const tower = numbered(11, (n) => `(on b${(n * 5) % 12} b${((n + 1) * 5) % 12})`);
  const problem = read(BLOCKS, loose(12, tower));
  const { plan } = await solve(problem);
  expect(validate(problem, plan.join("\n")).valid).toBe(true);
  for (const skipped of plan.keys()) {
    const rest = plan.toSpliced(skipped, 1);
    const verdict = () => validate(problem, rest.join("\n"));
    for (let { step } = verdict(); step !== null; { step } = verdict()) rest.splice(step - 1, 1);
    expect(verdict().failure).toBe("goal");
  }
});

test.each([false, true])("time and memory end in limit, never unsolvable (optimal: %s)", async (optimal) => {
  const endless = read(BLOCKS, ENDLESS);
  expect(await solve(endless, { optimal, seconds: 0.1 })).toMatchObject({
    status: "limit",
    message: "No answer within 0.1 s.",
  });
  expect(await solve(endless, { optimal, megabytes: 0.3 })).toMatchObject({
    status: "limit",
    message: "No answer within 0.3 MB.",
  });
});

test("timers run during a search, which reports progress and can be aborted", async () => {
  const abort = new AbortController();
  let ticks = 0;
  const timer = setInterval(() => ticks++, 1);
  const onProgress = ({ expanded }) => expanded > 0 && abort.abort(new Error("enough"));
  await expect(solve(read(BLOCKS, ENDLESS), { signal: abort.signal, onProgress })).rejects.toThrow("enough");
  clearInterval(timer);
  expect(ticks).toBeGreaterThan(3);
});

test("a grounding that is too large is refused, whether of actions or of one condition", async () => {
  const variables = numbered(6, (n) => `?v${n}`);
  const objects = `(:objects ${numbered(50, (n) => `o${n}`)})`;
  const actions = made(
    `(:predicates (p)) (:action big :parameters (${variables}) :effect (p))`,
    `${objects} (:goal (p))`,
  );
  expect(await solve(actions)).toMatchObject({ status: "limit", message: expect.stringMatching(/2 million.*"big"/) });
  const cases = made(`(:predicates (p ${variables}))`, `${objects} (:goal (forall (${variables}) (= ?v0 ?v0)))`);
  expect(await solve(cases)).toMatchObject({ status: "limit", message: expect.stringContaining("million cases") });
});

test.each([0, Number.POSITIVE_INFINITY, Number.NaN])("%s is no time limit", async (seconds) => {
  await expect(solve(made(...ROADS), { seconds })).rejects.toThrow("seconds must be above 0");
});
