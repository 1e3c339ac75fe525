// Where a config keeps its journal.
import { resolve } from "node:path";
import { readText } from "../../core/files.js";
import { isObject } from "../../core/json.js";
import { configFolder, isEditorFile } from "./find.js";
import type { Config } from "./index.js";

/**
 * A config with nothing but its journal, which spares loading what checks the rest. Gives `undefined` if it takes the
 * whole reader to read it, or to say what is wrong with it.
 */
export async function readJournalOnly(file: string): Promise<Config | undefined> {
  const folder = configFolder(file);
  const config: Config = { folder, mcpServers: {}, tools: {}, probes: {}, limits: {} };
  if (!(await readText(file, 1)).includes("journal")) return config;
  const [{ readSource }, { expand }] = await Promise.all([import("./source.js"), import("./variables.js")]);
  const { value } = await readSource(file);
  if (isEditorFile(file) || !isObject(value)) return undefined;
  if (value.journal === undefined) return config;
  const { value: place, faults } = expand(value.journal, process.env, folder);
  if (faults.length > 0 || typeof place !== "string" || place === "" || isOtherUrl(place)) return undefined;
  return { ...config, journal: resolveJournal(place, folder) };
}

const isPostgres = (place: string) => /^postgres(ql)?:\/\//.test(place);
const isOtherUrl = (place: string) => /^\w+:\/\//.test(place) && !isPostgres(place);

export function resolveJournal(written: string, folder: string): string {
  if (isOtherUrl(written)) throw new Error("journal must be the path of a SQLite file, or a postgres:// URL.");
  return isPostgres(written) ? written : resolve(folder, written);
}
