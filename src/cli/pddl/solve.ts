import { MAX, solve } from "../../languages/pddl/solve.js";
import { type Command, numberFlag, readDomain, readProblem, tell, writeText } from "./command.js";

export const command: Command = {
  help: `Usage: surefoot pddl solve DOMAIN PROBLEM [options]

Prints a plan, one step a line. Exits 1 if there is none, or if a limit is reached.

  --optimal           find a cheapest plan, which can take far longer
  --seconds N         the time limit (60)
  --megabytes N       the memory limit (1024)
  -o, --output FILE   also write the plan to a file
  --json              print { status, plan, cost, expanded, message }`,
  files: [2, 2],
  options: {
    optimal: { type: "boolean" },
    seconds: { type: "string" },
    megabytes: { type: "string" },
    output: { type: "string", short: "o" },
  },
  async run([domain = "", problem = ""], flags) {
    let told = 0;
    const solution = await solve(readProblem(problem, readDomain(domain)), {
      optimal: flags.optimal === true,
      seconds: numberFlag(flags, "seconds", 0.001, MAX.seconds),
      megabytes: numberFlag(flags, "megabytes", 1, MAX.megabytes),
      onProgress({ seconds, expanded, estimate }) {
        if (seconds < told + 2) return;
        told = seconds;
        const outlook = flags.optimal ? `no plan costs less than ${estimate}` : `about ${estimate} steps to go`;
        tell(`${Math.round(seconds)} s: ${estimate === null ? "grounding" : `${expanded} states, ${outlook}`}`);
      },
    });
    const { status, plan, message } = solution;
    const text = [...plan, `; ${message}`].join("\n");
    if (status === "solved" && typeof flags.output === "string") writeText(flags.output, `${text}\n`);
    return { exit: status === "solved" ? 0 : 1, value: solution, text };
  },
};
