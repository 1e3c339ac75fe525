// Where a config is, and whose it is.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SurefootError } from "../../core/errors.js";

const NAMES = ["surefoot.json", "surefoot.yaml", "surefoot.yml"];

/** The path of the folder's config. Folders above are not searched, as a config starts programs. */
export function findConfig(folder: string): string | undefined {
  const found = NAMES.filter((name) => existsSync(join(folder, name)));
  if (found.length > 1) {
    throw new SurefootError("config", `There are both ${found.join(" and ")}. Keep one, or choose with --config.`);
  }
  return found[0] && join(folder, found[0]);
}

/** Whether the file belongs to another app, by its name. Any other file is Surefoot's, where each key must be known. */
export function isEditorFile(file: string): boolean {
  return /^(?!.*surefoot)(.*mcp.*|.*claude.*|settings(\.local)?|opencode)\.jsonc?$/i.test(basename(file));
}

/** What a config's paths start from: its own folder, or the project's for a file in an editor's folder. */
export function configFolder(file: string): string {
  const home = dirname(resolve(file));
  return /^\.(vscode|cursor|gemini|qwen|roo|zed)$/.test(basename(home)) ? dirname(home) : home;
}
