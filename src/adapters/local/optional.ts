import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { SurefootError } from "../../core/errors.js";

/** Loads a package that is too large for a default install. */
export async function optionalPackage<Package>(name: string, version: string, user: string): Promise<Package> {
  let file: string;
  try {
    // A Surefoot that runs through npx or a global install does not lie inside the user's project.
    file = resolveFrom(name, [import.meta.url, join(process.cwd(), "package.json")]);
  } catch (cause) {
    throw new SurefootError("config", `${user} needs one more package: npm install ${name}@${version}`, { cause });
  }
  const loaded = await import(pathToFileURL(file).href);
  return loaded.default ?? loaded;
}

function resolveFrom(name: string, [surefoot, project]: [string, string]): string {
  try {
    return createRequire(surefoot).resolve(name);
  } catch {
    return createRequire(project).resolve(name);
  }
}
