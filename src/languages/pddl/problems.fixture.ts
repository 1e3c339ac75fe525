import { readFileSync } from "node:fs";
import { parseDomain, parseProblem } from "./index.js";

export const BLOCKS = readFileSync("examples/blocks/domain.pddl", "utf8");
export const SWAP = readFileSync("examples/blocks/problem.pddl", "utf8");
export const SWAP_PLAN = ["(unstack blue orange)", "(put-down blue)", "(pick-up orange)", "(stack orange blue)"];

export const read = (domain: string, problem: string) => parseProblem(problem, parseDomain(domain));

/** A problem from the sections of its domain and its own. */
export const made = (domain: string, problem: string) =>
  read(`(define (domain d) ${domain})`, `(define (problem p) (:domain d) ${problem})`);

export const numbered = (count: number, text: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => text(n)).join(" ");

/** Blocks that all lie on the table. */
export const loose = (count: number, goal: string) => `(define (problem loose) (:domain blocks)
  (:objects ${numbered(count, (n) => `b${n}`)} - block)
  (:init (hand-empty) ${numbered(count, (n) => `(on-table b${n}) (clear b${n})`)}) (:goal (and ${goal})))`;

/** It has no plan, and far too many states to prove that. */
export const ENDLESS = loose(14, "(or (and (on b0 b1) (on b1 b0)) (and (on b2 b3) (on b3 b2)))");

export const ROADS = [
  `(:predicates (at ?x) (road ?x ?y)) (:functions (total-cost) (toll ?x ?y) - number)
   (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
     :effect (and (not (at ?x)) (at ?y) (increase (total-cost) (toll ?x ?y))))`,
  `(:objects a b c d) (:goal (at c)) (:metric minimize (total-cost))
   (:init (at a) (road a b) (road b c) (road a c) (road a d)
     (= (total-cost) 1) (= (toll a b) 1.5) (= (toll b c) 2) (= (toll a c) 9))`,
] as const;
