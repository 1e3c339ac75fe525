import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../budget.js";
import { ground } from "../ground/ground.js";
import { solve, validate } from "../index.js";
import { BLOCKS, loose, made, numbered, read } from "../problems.fixture.js";
import { randomWorlds } from "../random.fixture.js";
import { astar } from "./astar.js";
import { FF } from "./ff.js";
import { GreedySearch } from "./greedy.js";
import { findLandmarks } from "./landmarks.js";
import { findPlan } from "./portfolio.js";
import { Space } from "./space.js";
import { findLikeness, Symmetry } from "./symmetry.js";
import { findUseless } from "./useless.js";
import { WidthSearch } from "./width.js";

const settings = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 200), endOnFailure: true };
const budget = () => new Budget(60, 1024);

function finish(work) {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

const spaceOf = (problem) => new Space(finish(ground(problem, budget())));
const namesOf = (space, steps) => steps.map(space.task.operators.nameOf);
const factsOf = (state) => [...Array(32 * state.length).keys()].filter((fact) => state[fact >> 5] & (1 << fact));

function search(method) {
  while (!method.plan && method.advance());
  return method.plan;
}

/** Runs `check` on random problems that brute force has solved or ruled out. Gives how often it returned true. */
function onRandomProblems(check): number {
  let telling = 0;
  const holds = fc.property(randomWorlds, ({ problems, oracle }) => {
    for (const { domain, problem, goal } of problems) {
      const cheapest = oracle.cheapest(goal);
      const task = cheapest !== undefined && finish(ground(read(domain, problem), budget()));
      if (task && check(new Space(task), cheapest, (plan) => oracle.judge(plan, goal).failure)) telling++;
    }
  });
  fc.assert(holds, settings);
  return telling;
}

test("with no head start, the race agrees with brute force on whether there is a plan", () => {
  const solved = onRandomProblems((space, cheapest, faultOf) => {
    const steps = finish(findPlan(space, budget(), 0));
    expect(steps !== undefined).toBe(cheapest !== null);
    if (steps) expect(faultOf(namesOf(space, steps))).toBe(null);
    return steps?.length > 1;
  });
  expect(solved).toBeGreaterThan(50);
});

test("a plan of the width search is valid", () => {
  const solved = onRandomProblems((space, _, faultOf) => {
    const steps = search(new WidthSearch(space, new FF(space.task), budget()));
    if (steps) expect(faultOf(namesOf(space, steps))).toBe(null);
    return steps?.length > 1;
  });
  expect(solved).toBeGreaterThan(50);
});

/** Actions that use up what they need, so that many facts exclude each other. Some have a negation or a conditional effect. */
const fact = fc.nat(7).map((n) => `(p${n})`);
const facts = (maxLength: number) => fc.uniqueArray(fact, { minLength: 1, maxLength });
const sometimes = (text) => fc.oneof({ weight: 4, arbitrary: fc.constant("") }, text);
const action = fc
  .tuple(
    facts(2),
    facts(2),
    sometimes(fact.map((one) => `(not ${one})`)),
    sometimes(fc.tuple(fact, fact, fact).map(([when, add, drop]) => `(when ${when} (and ${add} (not ${drop})))`)),
  )
  .map(([needs, adds, unless, more]) => {
    return `:precondition (and ${needs.join("")} ${unless}) :effect (and (not ${needs[0]}) ${adds.join("")} ${more})`;
  });
const tokenGames = fc
  .tuple(fc.array(action, { minLength: 12, maxLength: 18 }), facts(2), facts(2))
  .map(([actions, init, goal]) =>
    made(
      `(:predicates ${numbered(8, (n) => `(p${n})`)}) ${actions.map((body, n) => `(:action a${n} ${body})`).join("")}`,
      `(:init ${init.join("")}) (:goal (and ${goal.join("")}))`,
    ),
  );

test("no operator or state of a plan is called useless", () => {
  let telling = 0;
  const keeps = fc.property(tokenGames, (problem) => {
    const task = finish(ground(problem, budget()));
    const steps = task && finish(astar(new Space(task), budget()));
    if (!steps) return;
    const { operators, viable } = finish(findUseless(task, budget()));
    expect(steps.filter((step) => operators[step])).toEqual([]);
    const space = new Space(task);
    const state = space.initial();
    for (const step of steps) {
      space.open(state);
      space.apply(state.slice(), step, state);
      expect(viable.allows(state, space.blank())).toBe(true);
    }
    if (steps.length > 1 && operators.includes(1)) telling++;
  });
  fc.assert(keeps, { ...settings, numRuns: 10 * settings.numRuns });
  // Most of these problems are trivial or have no plan, and those would prove little.
  expect(telling).toBeGreaterThan(30);
});

test("a goal whose facts exclude each other is unsolvable, however many states there are", async () => {
  expect((await solve(read(BLOCKS, loose(14, "(on b0 b1) (on b1 b0)")))).status).toBe("unsolvable");
});

test("each landmark is true at some point of a plan", () => {
  const met = onRandomProblems((space) => {
    const steps = finish(astar(space, budget()));
    const landmarks = factsOf(finish(findLandmarks(space, new FF(space.task), budget())));
    const state = space.initial();
    space.open(state);
    const seen = steps?.flatMap((step) => {
      space.take(state, step);
      return factsOf(state);
    });
    if (steps) expect(seen).toEqual(expect.arrayContaining(landmarks));
    return steps && landmarks.length > 0;
  });
  expect(met).toBeGreaterThan(10);
});

test("an operator whose conditions never hold together is useless", () => {
  const { task } = spaceOf(read(BLOCKS, loose(2, "(on b0 b1)")));
  const useless = finish(findUseless(task, budget())).operators;
  const names = [...useless.keys()].filter((operator) => useless[operator]).map(task.operators.nameOf);
  expect(names).toContain("(stack b0 b0)");
});

test("an operator after which the goals cannot hold together is useless", () => {
  const { task } = spaceOf(
    made(
      `(:predicates (door) (key) (hole) (a) (b))
       (:action force :precondition (door) :effect (and (a) (hole) (not (door))))
       (:action crawl :precondition (hole) :effect (b))
       (:action fetch :effect (key))
       (:action unlock :precondition (key) :effect (a))
       (:action pass :precondition (and (a) (door)) :effect (b))`,
      "(:init (door)) (:goal (and (b) (door)))",
    ),
  );
  const useless = finish(findUseless(task, budget())).operators;
  expect([...useless.keys()].filter((operator) => useless[operator]).map(task.operators.nameOf)).toContain("(force)");
});

/** Each guest needs a ticket of their own. */
const seating = (guests: number, tickets: number) =>
  made(
    `(:types guest ticket) (:predicates (free ?t - ticket) (seated ?g - guest))
     (:action seat :parameters (?g - guest ?t - ticket) :precondition (free ?t) :effect (and (seated ?g) (not (free ?t))))`,
    `(:objects ${numbered(guests, (n) => `g${n}`)} - guest ${numbered(tickets, (n) => `t${n}`)} - ticket)
     (:init ${numbered(tickets, (n) => `(free t${n})`)}) (:goal (and ${numbered(guests, (n) => `(seated g${n})`)}))`,
  );

test("states that differ only in equal objects are expanded once", () => {
  const [space, spent] = [spaceOf(seating(13, 12)), budget()];
  search(new GreedySearch(space, new FF(space.task), spent, new Symmetry(space, findLikeness(space.task), spent)));
  // At most one state for each count of seated guests and of used tickets, where there are millions in all.
  expect(spent.expanded).toBeLessThan(13 * 12);
});

test("objects that the goal tells apart are not alike", () => {
  expect(findLikeness(spaceOf(read(BLOCKS, loose(3, "(on b0 b1) (on b1 b2)"))).task)).toBeUndefined();
});

test("a search that skips symmetric states proves nothing", async () => {
  expect((await solve(seating(21, 20), { seconds: 1 })).status).toBe("limit");
});

test("a problem that outlasts the head start gets the same valid plan each time", async () => {
  const problem = read(
    BLOCKS,
    loose(
      12,
      numbered(11, (n) => `(on b${(n * 5) % 12} b${((n + 1) * 5) % 12})`),
    ),
  );
  const [first, second] = [0, 1].map(() => finish(findPlan(spaceOf(problem), budget(), 0.001)));
  expect(validate(problem, namesOf(spaceOf(problem), first).join("\n")).valid).toBe(true);
  expect(second).toEqual(first);
});
