// Jobs that are done by a saved plan or program. After its job each one makes a read that may fail.
import { planText, programText } from "./writers.mjs";

export const ROUTINES = { "plan routine": "plan", "program routine": "program" };

const CHECK = { number: 0, tool: "check", args: {} };

export function routineText(stage, job) {
  const jobs = [{ ...job, by: undefined, together: false, about: undefined }, CHECK];
  const author = { ...stage, jobs, model: {} };
  return ROUTINES[job.by] === "plan" ? planText(author, jobs) : programText(author);
}

/** `tools`, and a routine for each job that has one. */
export async function withRoutines(stage, tools) {
  const { product, turns } = stage;
  const jobs = turns.flat().filter(({ by }) => by in ROUTINES);
  const toolbox = jobs.length > 0 && (await product.Toolbox.of(tools));
  const routines = jobs.map((job) =>
    product.routineTool(
      { name: `routine${job.number}`, kind: ROUTINES[job.by], text: routineText(stage, job) },
      toolbox,
    ),
  );
  return [...tools, ...(await Promise.all(routines))];
}
