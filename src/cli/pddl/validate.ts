import { validate } from "../../languages/pddl/validate.js";
import { TooLargeError } from "../../languages/pddl/world.js";
import { type Command, Mistake, readDomain, readProblem, readText } from "./command.js";

export const command: Command = {
  help: `Usage: surefoot pddl validate DOMAIN PROBLEM PLAN [--json]

Says whether a plan is valid. If it is not, names the step and the fact at fault, and exits 1.
The plan may be as a planner or a model printed it, and "-" reads it from standard input.

  --json   print { valid, failure, step, cost, message }`,
  files: [3, 3],
  options: {},
  async run([domain = "", problem = "", plan = ""]) {
    try {
      const verdict = validate(readProblem(problem, readDomain(domain)), readText(plan));
      return { exit: verdict.valid ? 0 : 1, value: verdict, text: verdict.message };
    } catch (error) {
      throw error instanceof TooLargeError ? new Mistake(error.message) : error;
    }
  },
};
