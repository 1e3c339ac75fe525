import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDomain, parseProblem, solve, validate } from "./index.js";
import { randomWorlds } from "./random.fixture.js";

const settings = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 400), endOnFailure: true };

test("both searches agree with brute force on whether there is a plan, and the optimal one on its cost", async () => {
  const seen = { proofsBySearch: 0, longPlans: 0 };
  const agrees = fc.asyncProperty(randomWorlds, async ({ problems, oracle }) => {
    for (const { domain, problem, goal } of problems) {
      const cheapest = oracle.cheapest(goal);
      if (cheapest === undefined) continue;
      const parsed = parseProblem(problem, parseDomain(domain));
      const [good, best] = [await solve(parsed), await solve(parsed, { optimal: true })];
      for (const { status, plan } of [good, best]) {
        expect(status).toBe(cheapest === null ? "unsolvable" : "solved");
        if (status === "solved") expect(oracle.judge(plan, goal).failure).toBe(null);
      }
      expect(best.cost).toBe(cheapest);
      if (cheapest === null && best.expanded > 1) seen.proofsBySearch++;
      if (best.plan.length >= 3) seen.longPlans++;
    }
  });
  await fc.assert(agrees, settings);
  // Trivial problems would prove little.
  expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(50);
});

test("the validator agrees with brute force on any sequence of steps", () => {
  const agrees = fc.property(randomWorlds, fc.array(fc.nat(), { minLength: 8 }), ({ problems, oracle }, picks) => {
    const [{ domain, problem, goal }] = problems;
    const parsed = parseProblem(problem, parseDomain(domain));
    let plan: string[] = [];
    for (const pick of picks) {
      const longer = [...plan, oracle.steps[pick % oracle.steps.length]];
      const verdict = oracle.judge(longer, goal);
      expect(validate(parsed, longer.join("\n"))).toMatchObject(verdict);
      if (verdict.failure !== "precondition") plan = longer;
    }
  });
  fc.assert(agrees, { ...settings, numRuns: settings.numRuns / 4 });
});
