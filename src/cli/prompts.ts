// Asks the user at the terminal about what a paused run waits for.
import { spawnSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as clack from "@clack/prompts";
import { readText } from "../core/files.js";
import { isObject, parseJson } from "../core/json.js";
import type { Outcome, Pending } from "../core/outcome.js";
import { showProblems } from "../core/problem.js";
import type { Project } from "../project/project.js";
import type { Move } from "./follow.js";
import { showPending } from "./outcome.js";
import { tell } from "./terminal.js";

const output = process.stderr;

/** Gives nothing if the user leaves it for later. */
export async function askAbout({ id, pending }: Outcome, project: Project): Promise<Move | undefined> {
  const request = pending.find(({ kind }) => kind === "uncertain") ?? pending[0];
  if (!request) return undefined;
  tell(`\n${showPending(request)}`);
  const move = await askDecision(id, request, project);
  if (!move || !request.requireName) return move;
  return async (runner, options) => move(runner, { ...options, by: options.by ?? (await type("Your name")) });
}

async function askDecision(id: string, request: Pending, project: Project): Promise<Move | undefined> {
  if (request.kind === "question") {
    const text = await type("Your answer (empty: later)");
    return text ? (runner, options) => runner.reply(id, text, options) : undefined;
  }
  while (request.needsResult) {
    const text = await type("Its result, as JSON (empty: later)");
    if (!text) return undefined;
    const result = parseJson(text);
    if (result !== undefined)
      return (runner, options) => runner.settle(id, request.id, "happened", { ...options, result });
    tell("That is not JSON. Put text in double quotes.");
  }
  if (request.kind === "uncertain") {
    const verdict = await choose("Did it take effect?", {
      happened: "It happened",
      "not-happened": "It did not: run it again",
    });
    return verdict && ((runner, options) => runner.settle(id, request.id, verdict, options));
  }
  return askApproval(id, request, project);
}

async function askApproval(id: string, request: Pending, project: Project): Promise<Move | undefined> {
  let edits: Pick<Pending, "text"> & { args?: Record<string, never> } = {};
  for (;;) {
    const edit = request.kind === "review" ? "Edit it in $EDITOR" : "Edit the arguments in $EDITOR";
    const choice = await choose("Go ahead?", { approve: "Approve", edit, deny: "Deny" });
    if (choice === undefined) return undefined;
    if (choice === "approve") return (runner, options) => runner.approve(id, request.id, { ...options, ...edits });
    if (choice === "deny") {
      const reason = await type("Why? The model is told (may be empty)");
      return reason === undefined
        ? undefined
        : (runner, options) => runner.deny(id, request.id, { ...options, reason: reason || undefined });
    }
    if (request.kind === "review") {
      const isPlan = /^\s*([-*+]|\d+[.)])\s/m.test(request.text ?? "");
      edits = { text: await inEditor(edits.text ?? request.text ?? "", isPlan ? "plan.md" : "program.js") };
      if (isPlan) await showCheck(edits.text ?? "", project);
    } else {
      const args = parseJson(await inEditor(JSON.stringify(edits.args ?? request.args, null, 2), "arguments.json"));
      if (isObject(args)) edits = { args: args as Record<string, never> };
      else tell("That is not a JSON object, so the arguments stay as they were.");
    }
    tell(showPending({ ...request, ...edits }));
  }
}

async function showCheck(text: string, project: Project): Promise<void> {
  const { checkPlan } = await import("../languages/plan/check.js");
  const { problems } = await checkPlan(text, (await project.agentConfig()).toolbox);
  if (problems.length > 0) tell(`Checked on its own, the edited plan has problems:\n${showProblems(problems, text)}`);
}

async function choose<Choice extends string>(
  message: string,
  labels: Record<Choice, string>,
): Promise<Choice | undefined> {
  // A stray Enter must decide nothing, so "later" comes first.
  const options = Object.entries<string>({ later: "Decide later", ...labels }).map(([value, label]) => ({
    value,
    label,
  }));
  const choice = await clack.select({ message, options, output });
  return clack.isCancel(choice) || choice === "later" ? undefined : (choice as Choice);
}

async function type(message: string): Promise<string | undefined> {
  const text = await clack.text({ message, output });
  return typeof text === "symbol" ? undefined : (text ?? "").trim();
}

async function inEditor(text: string, name: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "surefoot-"));
  try {
    const file = join(folder, name);
    await writeFile(file, text);
    const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === "win32" ? "notepad" : "vi");
    // Through a shell, since $EDITOR may hold arguments.
    const { status } = spawnSync(`${editor} "${file}"`, { shell: true, stdio: "inherit" });
    if (status === 0) return await readText(file);
    tell(`The editor (${editor}) did not end well, so nothing was changed. Set $EDITOR.`);
    return text;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
