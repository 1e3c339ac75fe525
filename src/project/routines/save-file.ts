import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { routineKind } from "../../adapters/routines.js";
import { errorMessage, SurefootError } from "../../core/errors.js";
import { notFound } from "../../runtime/execution/runs.js";
import type { Project } from "../project.js";
import { type Saved, writeRoutine } from "./save.js";

/** Writes the file only if the routine passed its test. */
export async function saveRun(
  project: Pick<Project, "journal" | "resolveWriter">,
  id: string,
  { file, force }: { file: string; force?: boolean },
): Promise<Saved> {
  const kind = routineKind(file);
  if (!kind)
    throw new SurefootError("usage", `Name a .md file for a plan, or a .js file for a program, and not ${file}.`);
  if (!force && existsSync(file)) {
    throw new SurefootError("usage", `${file} exists already. Choose another name, or add --force.`);
  }
  const events = await (await project.journal()).read(id);
  const [start] = events;
  if (start?.type !== "start") throw notFound(id);
  const { agentConfig, limits } = await project.resolveWriter(start.settings);
  const saved = await writeRoutine(id, events, kind, agentConfig, limits);
  if ("why" in saved) return saved;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, saved.text, { flag: force ? "w" : "wx" });
  } catch (cause) {
    throw new SurefootError("usage", `Cannot write ${file}: ${errorMessage(cause)}`, { cause });
  }
  return saved;
}
