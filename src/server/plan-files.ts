// The plans in the project's folder. Nothing else is read or written: not another kind of file, not a hidden
// folder, and nothing that a link leads out to.
import { createHash, randomUUID } from "node:crypto";
import { access, chmod, constants, readdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errorMessage, SurefootError } from "../core/errors.js";
import { decodeText } from "../core/files.js";
import { clip } from "../core/show.js";
import { readPlan, type WrittenStep } from "../languages/plan/read.js";
import { Refusal } from "./faults.js";
import type { PlanList, PlanText } from "./views.js";

const MAX_BYTES = 3 * 2 ** 20;
const MAX_SEARCHED = { folders: 2000, files: 1000 };
/** A file that shows no step this early is not listed, but can still be opened. */
const HEAD = 20_000;

const MARKDOWN = /\.(md|markdown)$/i;
const CHECKBOX = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]+\[[ x]?\]/im;

const isHidden = (name: string) => name.startsWith(".") || name === "node_modules";
const hasKeys = (steps: WrittenStep[]): boolean =>
  steps.some((step) => Object.keys(step.keys).length > 0 || hasKeys(step.steps));

/** Any list can be run as a plan. `others` holds the files whose list has no checkbox and no key, such as `call:`. */
export async function listPlans(folder: string): Promise<PlanList> {
  const [folders, files] = [[""], [] as string[]];
  for (const one of folders) {
    for (const entry of await readdir(join(folder, one), { withFileTypes: true }).catch(() => [])) {
      if (isHidden(entry.name)) continue;
      if (entry.isDirectory() && folders.length < MAX_SEARCHED.folders) folders.push(`${one}${entry.name}/`);
      if (entry.isFile() && MARKDOWN.test(entry.name)) files.push(one + entry.name);
    }
  }
  const plans: PlanList = { items: [], others: [] };
  for (const path of files.slice(0, MAX_SEARCHED.files).sort()) {
    const head = (await openPlan(folder, path).catch(() => undefined))?.text.slice(0, HEAD) ?? "";
    const { goal, steps } = readPlan(head);
    const isPlan = CHECKBOX.test(head) || hasKeys(steps);
    if (isPlan || steps.length > 0) plans[isPlan ? "items" : "others"].push({ path, goal: clip(goal, 200) });
  }
  return plans;
}

export async function openPlan(folder: string, path: string): Promise<PlanText> {
  const file = await readPlanFile(await inside(folder, path), path);
  if (!file) throw new SurefootError("not-found", `There is no file "${path}" in this folder.`);
  return { path, text: file.text.replace(/\r\n?/g, "\n"), version: file.version };
}

/** `version` is that of the file as it was opened, or "" for a new file. */
export async function savePlan(folder: string, { path, text, version }: PlanText): Promise<PlanText> {
  const file = await inside(folder, path);
  const old = await readPlanFile(file, path);
  if (old && old.version !== version) {
    const why = version ? "was changed elsewhere since you opened it" : "exists. Choose another name";
    throw new Refusal(409, "conflict", `"${path}" ${why}.`);
  }
  // A rename would replace even a file that may not be written.
  if (old && !(await isWritable(file))) {
    throw new Refusal(403, "read-only", `"${path}" is read-only. Save your text under another name.`);
  }
  // A rename is all or nothing, so a full disk cannot leave half a plan.
  const temporary = join(dirname(file), `.${randomUUID()}.tmp`);
  try {
    await writeFile(temporary, old?.text.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
    if (old) await chmod(temporary, (await stat(file)).mode);
    await rename(temporary, file);
  } catch (cause) {
    await rm(temporary, { force: true });
    throw new SurefootError("usage", `Cannot save "${path}": ${errorMessage(cause)}`, { cause });
  }
  return openPlan(folder, path);
}

/** Where a new plan with this path goes. */
export async function placeNewPlan(folder: string, path: string): Promise<string> {
  const file = await inside(folder, path);
  if (await readPlanFile(file, path)) throw new Refusal(409, "conflict", `"${path}" exists. Choose another name.`);
  return file;
}

/** The mode is tested too, since root may write any file. */
async function isWritable(file: string): Promise<boolean> {
  const allowed = await access(file, constants.W_OK).then(
    () => true,
    () => false,
  );
  return allowed && ((await stat(file)).mode & 0o222) !== 0;
}

async function inside(folder: string, path: string): Promise<string> {
  const root = await realpath(folder);
  const check = (file: string) => {
    const way = relative(root, file);
    if (MARKDOWN.test(file) && !file.includes("\0") && !isAbsolute(way) && !way.split(sep).some(isHidden)) return file;
    throw new Refusal(403, "forbidden", "A plan must be a .md file inside the project's folder, and not a hidden one.");
  };
  const named = check(resolve(root, path));
  const real = await realpath(named)
    .catch(async () => join(await realpath(dirname(named)), basename(named)))
    .catch(() =>
      Promise.reject(new SurefootError("not-found", `There is no folder "${dirname(path)}". Create it first.`)),
    );
  return check(real);
}

async function readPlanFile(file: string, path: string): Promise<{ text: string; version: string } | undefined> {
  try {
    const found = await stat(file);
    if (!found.isFile() || found.size > MAX_BYTES) throw new Error("it is not a file of at most 3 MB");
    const bytes = await readFile(file);
    return { text: decodeText(bytes), version: createHash("sha256").update(bytes).digest("base64url") };
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new SurefootError("usage", `Cannot read "${path}": ${errorMessage(cause)}.`, { cause });
  }
}
