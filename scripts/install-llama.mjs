// npm never installs a project's own optional peer, so a clone gets the embedded model's engine beside it, and a link.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const NAME = "node-llama-cpp";
const root = fileURLToPath(new URL("..", import.meta.url));

export function installLlama() {
  const link = join(root, "node_modules", NAME);
  if (existsSync(link)) return;
  const version = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).peerDependencies[NAME];
  console.error(`Installing ${NAME} into .cache/llama. It takes up to 730 MB…`);
  const command = `npm install --prefix .cache/llama --ignore-scripts --no-audit --no-fund --loglevel=error ${NAME}@${version}`;
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  rmSync(link, { force: true });
  symlinkSync(join(root, ".cache/llama/node_modules", NAME), link, "junction");
}
