import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { errorMessage } from "../core/errors.js";
import type { Outcome } from "../core/outcome.js";
import type { Project } from "../project/project.js";
import type { Recipe } from "../project/recipe.js";
import { tell } from "./terminal.js";

/** Saves the plan of a finished planning run, whichever command finished it. Gives the file, if it was written. */
export async function savePlan(project: Project, { id, status, answer }: Outcome): Promise<string | undefined> {
  if (status !== "done" || answer === null) return undefined;
  const events = await (await project.journal()).read(id);
  const recipe: Recipe | undefined = events[0]?.type === "start" ? events[0].settings.recipe : undefined;
  const { file, force } = recipe?.planOnly ?? {};
  if (file === undefined) return undefined;
  const whole = (text: string) => `${text.trimEnd()}\n`;
  const written = events.flatMap((event) => (event.type === "stop" && event.answer ? [whole(event.answer)] : []));
  try {
    const replaceable =
      !existsSync(file) || (force && written.length === 1) || written.includes(await readFile(file, "utf8"));
    if (!replaceable) throw new Error("it has been changed since this run wrote it");
    await writeFile(file, whole(answer));
    return file;
  } catch (error) {
    tell(`The plan was not saved to ${file}: ${errorMessage(error)}. Save it with: surefoot show ${id} --plan > FILE`);
    return undefined;
  }
}
