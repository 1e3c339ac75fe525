import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-example-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs an example's saved plan with the command, as its README does, and gives the outcome. */
export function runExample(name: string, folder: string, input: Record<string, string>) {
  const file = (path: string) => join(import.meta.dirname, name, path);
  const args = [
    ...[file("../../dist/cli/main.js"), "run", "--config", file("agent.mjs"), "--plan", file("plan.md")],
    ...["--journal", join(folder, "runs.db"), "--yes", "--json"],
    ...Object.entries(input).flatMap(([key, value]) => ["--input", `${key}=${value}`]),
  ];
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, { cwd: folder }, (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });
}
