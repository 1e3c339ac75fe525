import { expect, test } from "vitest";
import { PddlError, parseDomain, solve, validate } from "../index.js";
import { BLOCKS, made, read, SWAP, SWAP_PLAN } from "../problems.fixture.js";

test.each([
  ["a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["bare carriage returns", (text) => text.replaceAll("\n", "\r")],
  ["capitals", (text) => text.toUpperCase()],
  ["no requirements", (text) => text.replace(/\(:requirements[^)]*\)/, "")],
  ["glued words", (text) => text.replaceAll(" ?", "?").replaceAll("- block", "-block").replaceAll(") (", ")(")],
  ["a Lisp preamble", (text) => `(in-package "PDDL")\n${text}`],
])("files with %s mean the same", async (_, saved) => {
  expect((await solve(read(saved(BLOCKS), saved(SWAP)))).plan).toEqual(SWAP_PLAN);
});

test("either types, two parents, names with a leading digit and empty lists are read", () => {
  const problem = made(
    `(:types car boat - object duck - car duck - boat rock) (:predicates (wet ?x))
     (:action sail :parameters (?x - boat) :precondition () :effect (wet ?x))
     (:action wash :parameters (?x - (either car rock)) :precondition (and) :effect ())`,
    "(:objects 1st - duck 2nd - rock) (:init (not (wet 1st))) (:goal (wet 1st))",
  );
  expect(validate(problem, "(wash 1st) (wash 2nd) (sail 1st)").valid).toBe(true);
  expect(validate(problem, "(sail 2nd)").message).toContain('"2nd" is not of the type boat');
});

test("a domain may name an object that the problem declares", () => {
  const domain = "(:predicates (at ?x)) (:action return :effect (at home))";
  expect(validate(made(domain, "(:objects home) (:goal (at home))"), "(return)").valid).toBe(true);
  expect(() => made(domain, "(:goal (and))")).toThrow('uses "home", which is neither');
});

test.each([
  ["(holding ?block)\n", "(holds ?block)\n", 15, 19, 'no predicate "holds"'],
  ["(holding ?block)\n", "(holding ?b)\n", 15, 28, '"?b" is not declared'],
  ["(holding ?block)\n", "(holding block)\n", 15, 28, 'Did you mean "?block"'],
  ["(holding ?block)\n", "(holding)\n", 15, 19, "takes 1 argument, but has 0"],
  ["(:types block)", "(:types brick)", 5, 36, 'no type "block"'],
  ["(:types block)", "(:types block", 4, 3, "never closed"],
  [":precondition (holding", ":precondtion (holding", 15, 5, "not part of an action"],
  ["put-down", "pick-up", 13, 3, "Two actions"],
])("a fault has a line and a column: %j → %j", (right, wrong, line, column, reason) => {
  const fault = { name: "PddlError", line, column, reason: expect.stringContaining(reason) };
  expect(() => parseDomain(BLOCKS.replace(right, wrong))).toThrow(expect.objectContaining(fault));
});

test.each([
  ["(:durative-action fly)", "", "Durative actions"],
  ["(:functions (fuel)) (:action a :precondition (> (fuel) 0))", "", "Numeric fluents"],
  ["(:functions (fuel)) (:action a :effect (decrease (fuel) 1))", "", "Numeric fluents"],
  ["(:action a :effect (when (p) (increase (total-cost) 1)))", "", "Costs inside"],
  ["(:action a :effect (oneof (p) (not (p))))", "", "chance"],
  ["", "(:init (at 10 (p)))", "Timed"],
  ["", "(:metric maximize (total-cost))", "metrics"],
  ["", "(:constraints (always (p)))", "Constraints"],
])("what is not supported says so: %s%s", (domain, problem, what) => {
  expect(() => made(`(:predicates (p)) ${domain}`, `${problem} (:goal (p))`)).toThrow(
    new RegExp(`${what}.*not supported`),
  );
});

test("a derived predicate can be neither set nor defined by its own negation", () => {
  expect(() => made("(:derived (p) (not (q))) (:derived (q) (p))", "")).toThrow("own negation");
  expect(() => made("(:derived (p) (and)) (:action a :effect (p))", "")).toThrow("only its rules");
});

test("swapped files and deep nesting are named", () => {
  expect(() => parseDomain(SWAP)).toThrow('Expected "(define (domain NAME) …)", but found "(problem …)"');
  expect(() => parseDomain("(".repeat(1_000_000))).toThrow("nest more than 200 deep");
});

test("a file that lacks any one word gives a PddlError or is read", () => {
  const faults = [...BLOCKS.matchAll(/[()]|[^\s()]+/g)].flatMap(({ index, 0: word }) => {
    try {
      read(BLOCKS.slice(0, index) + BLOCKS.slice(index + word.length), SWAP);
      return [];
    } catch (error) {
      return [error];
    }
  });
  expect(faults.length).toBeGreaterThan(200);
  expect(faults.filter((error) => !(error instanceof PddlError))).toEqual([]);
});
