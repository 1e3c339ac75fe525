// The package under test: today's source, or a built copy of some release.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { SAFEGUARDS } from "./safeguards.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Bundles the source into a folder of its own, so a long run is not changed by a build. `without` names a safeguard. */
export async function loadSource(without) {
  const { build } = await import("rolldown");
  mkdirSync(join(ROOT, ".cache"), { recursive: true });
  const dir = mkdtempSync(join(ROOT, ".cache", "simulation-"));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  await build({
    input: join(ROOT, "test/simulation/entry.ts"),
    external: /^[@\w][^:]|^node:/,
    platform: "node",
    plugins: without ? [switchOff(SAFEGUARDS[without])] : [],
    logLevel: "silent",
    output: { dir },
  });
  return { ...(await import(pathToFileURL(join(dir, "entry.js")))), hasLocks: true };
}

function switchOff({ file, edit: [from, to] }) {
  return {
    name: "switch-off",
    transform(code, id) {
      if (resolve(id) !== join(ROOT, file)) return undefined;
      if (!code.includes(from)) throw new Error(`${file} no longer has "${from}". Update safeguards.mjs.`);
      return code.replace(from, to);
    },
  };
}

/** Loads a built copy as a user's program does. What it does not export is left out of the scenarios. */
export async function loadPackage(folder) {
  const require = createRequire(resolve(folder, "package.json"));
  const entries = ["surefoot", "surefoot/chat", "surefoot/testing"];
  const modules = await Promise.all(entries.map((name) => import(pathToFileURL(require.resolve(name)))));
  const product = Object.assign({}, ...modules);
  return { ...product, hasLocks: takesLock(product) };
}

function takesLock({ tool }) {
  try {
    return Boolean(tool({ name: "probe", lock: "all()", run() {} }));
  } catch {
    return false;
  }
}
