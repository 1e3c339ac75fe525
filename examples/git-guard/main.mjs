// Sends the gateway what an assistant might, on a new repository, and prints each reply. There is no model here.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const folder = realpathSync(mkdtempSync(join(tmpdir(), "git-guard-")));
const repo = join(folder, "repo");
const git = (...args) => execFileSync("git", ["-C", repo, ...args], { encoding: "utf8" }).trim();

execFileSync("git", ["init", "--quiet", "--initial-branch=main", repo]);
git("config", "user.name", "Example");
git("config", "user.email", "example@localhost");
writeFileSync(join(repo, "notes.md"), "# Notes\n");
git("add", ".");
git("commit", "--message", "Start");

const serve = ["serve", "--plans", "--config", here("surefoot.yaml"), "--input", `repo=${repo}`];
const args = [here("../../dist/cli/bin.cjs"), ...serve, "--journal", join(folder, "runs.db")];
const client = new Client({ name: "example", version: "1" });
await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { REPO: repo } }));

async function send(title, name, values) {
  const { content } = await client.callTool({ name, arguments: values });
  const state = `${git("branch", "--show-current")}, at "${git("log", "-1", "--format=%s")}"`;
  console.log(`== ${title}\n${content.map(({ text }) => text).join("\n")}`);
  console.log(`-- git: ${state}, ${git("status", "--short") || "clean"}\n`);
}
const plan = (file) => ({ text: readFileSync(here(file), "utf8") });

try {
  await send("A write outside", "write_file", { path: `${repo}/../outside.md`, content: "" });
  await send("A plan that forgets to stage", "run_plan", plan("forgets-to-add.md"));
  await send("A plan that commits to main", "run_plan", plan("commits.md"));
  await send("A new branch", "git_create_branch", { repo_path: repo, branch_name: "notes" });
  await send("A switch to it", "git_checkout", { repo_path: repo, branch_name: "notes" });
  await send("The same plan again", "run_plan", plan("commits.md"));
} finally {
  await client.close();
  rmSync(folder, { recursive: true });
}
