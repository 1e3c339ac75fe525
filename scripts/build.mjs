// Installs what is missing and builds what is stale, so that `npm test` and `npm start` work in a fresh clone.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

const changed = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true }).reduce(
    (at, name) => Math.max(at, changed(join(folder, name))),
    0,
  );

function run(command) {
  // Standard output is kept for the command that `npm start` runs.
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// npm calls `prepare` from within an install.
const installing = process.env.npm_lifecycle_event === "prepare";
if (!installing && changed("node_modules/.package-lock.json") === 0) {
  console.error("Installing…");
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error");
}
const source = newestIn("src");
const built = changed("dist/web/index.html");
if (built < Math.max(source, newestIn("web"), changed("package-lock.json"))) {
  console.error("Building…");
  run("npm run --silent build");
}
