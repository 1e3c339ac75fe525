// What the gateway's checks share: the CLI, a folder to work in, and the peers that the project does not depend on.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const BIN = path("dist/cli/bin.cjs");

// A check that is stopped must still remove its folders and end its processes.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
process.setMaxListeners(200);

/** Starts a Node program that ends with this process. */
export function start(args, stdio) {
  const child = spawn(process.execPath, args, { stdio });
  const end = () => child.kill();
  process.once("exit", end);
  return child.once("exit", () => process.off("exit", end));
}

const PEERS = path(".cache/gateway");
// The suite needs a newer Node than Surefoot does.
const NPM = ["@modelcontextprotocol/conformance@0.2.0-alpha.12", "@ai-sdk/mcp@2.0.108", "node@24"];
const PYPI = ["mcp==2.4.1", "mcp-server-git==2026.10.19"];

/** The path of a file among the peers, which are installed on first use. */
export function peer(file) {
  if (!existsSync(join(PEERS, "installed"))) {
    mkdirSync(PEERS, { recursive: true });
    const run = (command, ...args) => execFileSync(command, args, { stdio: ["ignore", 2, 2] });
    run("npm", "install", "--silent", "--prefix", PEERS, ...NPM);
    run("python3", "-m", "venv", join(PEERS, "venv"));
    run(join(PEERS, "venv/bin/pip"), "install", "--quiet", ...PYPI);
    writeFileSync(join(PEERS, "installed"), "");
  }
  return join(PEERS, file);
}

export function official(name, ...args) {
  return {
    command: process.execPath,
    args: [path(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  };
}

/** A new folder, which lasts as long as this process. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "surefoot-gateway-")));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes a config, and gives the flags that make the CLI use it and a journal beside it. */
export function configure(folder, config) {
  const file = join(folder, "surefoot.json");
  writeFileSync(file, JSON.stringify({ journal: "runs.db", ...config }));
  return ["--config", file];
}

/** Starts a Node program that prints a URL. */
export async function listen(args) {
  const child = start(args, ["ignore", "pipe", "pipe"]);
  const exited = once(child, "exit");
  let said = "";
  const url = await new Promise((resolve, reject) => {
    const read = (text) => {
      said += text;
      const [found] = /http:\/\/\S+(?=\s)/.exec(said) ?? [];
      if (found) resolve(found);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
    exited.then(() => reject(new Error(`${args.join(" ")} ended:\n${said}`)));
  });
  return { url, child, exited, stop: (signal) => child.kill(signal) && exited };
}
