// A model writes a plan and the validator judges it, as in PlanBench. With the verdict fed back, that is LLM-Modulo.
import { type Problem, validate } from "../../languages/pddl/index.js";
import { done } from "../../runtime/ending.js";
import type { Strategy } from "../../runtime/run.js";

export type Exercise = { id: string; domainText: string; problemText: string; problem: Problem; solvable: boolean };

/** `failure` is that of the validator, or `null` for a right answer. */
export type Try = { failure: string | null; cost: number | null };

const SYSTEM = `Write a plan that solves the PDDL problem.
Reply with the plan alone, one step a line, each as (action object …).`;
const GIVE_UP = '\nIf no plan exists, reply "no plan possible".';

/**
 * Its value is the list of tries: the first alone, then at most `rounds` with feedback.
 * `mayGiveUp` must be the same for a whole set of exercises, or it would give the answer away.
 */
export function attempt(exercise: Exercise, { rounds, mayGiveUp }: { rounds: number; mayGiveUp: boolean }): Strategy {
  const { domainText, problemText, problem, solvable } = exercise;
  const system = mayGiveUp ? SYSTEM + GIVE_UP : SYSTEM;
  return async (run) => {
    const tries: Try[] = [];
    let text = `Domain:\n${domainText.trim()}\n\nProblem:\n${problemText.trim()}`;
    while (tries.length <= rounds) {
      const reply = await run.ask(`try-${tries.length + 1}`, { system, text });
      if (!reply) break;
      const { valid, failure, cost, message } = validate(problem, reply.text);
      const right = solvable ? valid : /no plan possible/i.test(reply.text);
      tries.push({ failure: right ? null : failure, cost: valid ? cost : null });
      if (right) break;
      text += `\n\nYour plan:\n${reply.text}\n\nIt is wrong. ${message}\nWrite the whole plan again.`;
    }
    return done(null, tries);
  };
}
