// The saved plans and programs of a folder, as tools.
import { readdir } from "node:fs/promises";
import { join, parse } from "node:path";
import type { Contracts } from "../core/contracts.js";
import { errorMessage, SurefootError } from "../core/errors.js";
import { readText } from "../core/files.js";
import type { Tool } from "../core/tool.js";
import { Toolbox } from "../core/toolbox.js";
import { withContracts } from "../core/with-contracts.js";
import { type Routine, routineTool } from "../strategies/routine/index.js";

const MAX_ROUTINES = 1000;

export function routineKind(file: string): Routine["kind"] | undefined {
  return /\.(md|markdown)$/i.test(file) ? "plan" : /\.m?js$/i.test(file) ? "program" : undefined;
}

/** The names of its files. A folder that is not there yet has none. */
export async function listRoutines(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error) => {
    if (error.code === "ENOENT") return [];
    throw new SurefootError("config", `Cannot read the routines in ${folder}: ${errorMessage(error)}`);
  });
  const files = names.filter((name) => routineKind(name) && !/^(\.|readme\.)/i.test(name)).sort();
  if (files.length > MAX_ROUTINES) throw new SurefootError("config", `${folder} has over ${MAX_ROUTINES} routines.`);
  return files;
}

/** The tools and the folder's routines, each with its contract. */
export async function withRoutines(tools: readonly Tool[], contracts: Contracts, folder: string): Promise<Tool[]> {
  const files = await listRoutines(folder);
  const stems = new Set(files.map((file) => parse(file).name));
  const ofTools = Object.entries(contracts).filter(([name]) => !stems.has(name));
  const toolbox = await Toolbox.of(withContracts(tools, Object.fromEntries(ofTools)));
  const taken = new Set(tools.map(({ name }) => name));
  const routines: Tool[] = [];
  for (const file of files) {
    const { name } = parse(file);
    if (taken.has(name)) {
      throw new SurefootError("config", `${join(folder, file)}: another tool is named "${name}". Rename the file.`);
    }
    taken.add(name);
    const text = await readText(join(folder, file));
    routines.push(await routineTool({ name, kind: routineKind(file) ?? "plan", text }, toolbox));
  }
  // A pattern is written for the tools' own parameters, and holds for each call that a routine makes.
  const ofRoutines = Object.entries(contracts).filter(([name]) => stems.has(name));
  return [
    ...toolbox.tools.map(({ definition }) => definition),
    ...withContracts(routines, Object.fromEntries(ofRoutines)),
  ];
}
