import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDomain, parseProblem, solve, validate } from "./index.js";
import { randomProblems } from "./random.fixture.js";

const settings = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 1200), endOnFailure: true };

test("both searches agree with brute force on whether there is a plan, and the optimal one on its cost", async () => {
  const seen = { unsolvable: 0, searched: 0, long: 0 };
  await fc.assert(
    fc.asyncProperty(fc.noBias(randomProblems), async ({ domain, problem, oracle }) => {
      const cheapest = oracle.cheapest();
      fc.pre(cheapest !== undefined);
      const parsed = parseProblem(problem, parseDomain(domain));
      for (const optimal of [false, true]) {
        const { status, plan, cost, expanded } = await solve(parsed, { optimal });
        expect(status).toBe(cheapest === null ? "unsolvable" : "solved");
        if (status === "solved") expect(oracle.judge(plan).failure).toBe(null);
        if (!optimal) continue;
        expect(cost).toBe(cheapest);
        if (cheapest === null) seen[expanded > 0 ? "searched" : "unsolvable"]++;
        if (plan.length >= 3) seen.long++;
      }
    }),
    settings,
  );
  // The problems must not all be trivial: some proofs need a search, and some plans several steps.
  expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(10);
});

test("the validator agrees with brute force on any sequence of steps", () => {
  fc.assert(
    fc.property(
      fc.noBias(randomProblems),
      fc.array(fc.nat(), { maxLength: 6 }),
      ({ domain, problem, oracle }, picks) => {
        const parsed = parseProblem(problem, parseDomain(domain));
        let plan: string[] = [];
        for (const pick of picks) {
          const longer = [...plan, oracle.steps[pick % oracle.steps.length]];
          const verdict = oracle.judge(longer);
          expect(validate(parsed, longer.join("\n"))).toMatchObject(verdict);
          if (verdict.failure !== "precondition") plan = longer;
        }
      },
    ),
    { ...settings, numRuns: settings.numRuns / 2 },
  );
});
