// surefoot/pddl: read, validate and solve PDDL. It depends on nothing, so it runs in a browser too.
export { type Domain, PddlError, type Problem } from "./model.js";
export { parseDomain } from "./read/domain.js";
export { parseProblem } from "./read/problem.js";
export { type Progress, type Solution, type SolveOptions, solve } from "./solve.js";
export { type Verdict, validate } from "./validate.js";
