// Installs the package as users do, from a tarball and from a git URL, and uses it. Needs a registry.
// Usage: node scripts/check-install.mjs [FOLDER-OF-ANOTHER-NODE…]
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const root = process.cwd();
const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "surefoot-install-"));
const own = (name) => join(root, "node_modules/.bin", name);
const must = (command, args, options) =>
  execFileSync(command, args, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", ...options });

async function tryOut(source, nodeFolder, cwd) {
  const env = { ...process.env, PATH: `${nodeFolder}${delimiter}${process.env.PATH}` };
  const here = { cwd, env };
  const surefoot = join(cwd, "node_modules/.bin/surefoot");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  // A server gets none of the environment's registry settings, so npx must find the one that `init` names here.
  const beside = ["@types/node@20", "@modelcontextprotocol/server-filesystem"];
  must("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", source, ...beside], here);
  const { packages } = JSON.parse(readFileSync(join(cwd, "package-lock.json"), "utf8"));
  const scripted = Object.keys(packages).filter(
    (name) => packages[name].hasInstallScript && !name.endsWith("/surefoot"),
  );
  assert.deepEqual(scripted, [], "a default install runs no script");

  must(surefoot, ["init"], here);
  assert.equal(JSON.parse(must(surefoot, ["run", "--plan", "plan.md", "--yes", "--json", "-q"], here)).status, "done");
  assert.match(readFileSync(join(cwd, "surefoot-listing.txt"), "utf8"), /plan\.md/);

  const ui = spawn(surefoot, ["ui", "--port", "0", "--json"], { ...here, stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [line] = await once(createInterface(ui.stdout), "line", { signal: AbortSignal.timeout(60_000) });
    const { url } = JSON.parse(line);
    const script = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text())[1];
    assert.equal((await fetch(new URL(script, url))).status, 200);
  } finally {
    ui.kill();
  }

  // Nothing listens at this journal's port: the missing package is found before any connection.
  const { stderr } = spawnSync(surefoot, ["runs", "--journal", "postgres://127.0.0.1:1/none"], {
    ...here,
    encoding: "utf8",
  });
  assert.match(stderr, /^[^\n]*npm (i|install) pg[^\n]*\n$/, "one line says what to add");

  const entries = Object.keys(exports).filter((path) => !path.endsWith(".json"));
  const lines = entries.map((path, n) => `export * as entry${n} from "${join("surefoot", path)}";`);
  writeFileSync(join(cwd, "all.ts"), lines.join("\n"));
  copyFileSync(join(root, "test/consumer.ts"), join(cwd, "consumer.ts"));
  const strict = ["--strict", "--module", "nodenext", "--target", "es2022", "--types", "node"];
  must(own("tsc"), ["all.ts", "consumer.ts", ...strict], { ...here, stdio: "inherit" });
  assert.ok(existsSync(join(cwd, "all.js")));
  must("node", ["all.js"], here);
  console.log(`ok: ${source.split(":")[0]} install on Node ${must("node", ["--version"], here).trim()}`);
}

try {
  const packed = must("npm", ["pack", "--silent", "--pack-destination", scratch]).trim().split("\n").at(-1);
  const tarball = join(scratch, packed);
  must(own("publint"), [tarball, "--strict"], { stdio: "inherit" });
  must(own("attw"), [tarball, "--profile", "esm-only", "--format", "ascii", "--quiet"], { stdio: "inherit" });
  const nodes = [dirname(process.execPath), ...process.argv.slice(2).map((folder) => resolve(folder))];
  let n = 0;
  for (const source of [`file:${tarball}`, `git+${pathToFileURL(root)}`]) {
    for (const node of nodes) await tryOut(source, node, join(scratch, `project-${++n}`));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
