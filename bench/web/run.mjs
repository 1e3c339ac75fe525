// How the web app's first screen grows with the size of a run, and of the list of runs.
// Usage: node bench/web/run.mjs [SAMPLES]. It needs a build and a Chromium, and makes its own data.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { sqlite } from "../../dist/adapters/sqlite/index.js";
import { agent, plan } from "../../dist/index.js";
import { tools } from "./surefoot.config.mjs";

const SAMPLES = Number(process.argv[2]) || 7;
const SIZES = [100, 10_000];
const MOST_RATIO = 2;
const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** A screen has come once all of these are on it. */
const SCREENS = {
  "a run's steps": { path: "/runs/long", parts: [".receipt", ".checklist li:nth-child(50)", ".graph .node"] },
  "a run's timeline": { path: "/runs/long?tab=timeline", parts: [".receipt", ".timeline li:nth-child(100)"] },
  "the list of runs": { path: "/runs", parts: [".runs tbody tr:nth-child(50)"] },
};

/** A project with `size` runs, of which one has `size` steps. All of them really run. */
async function makeProject(folder, size) {
  mkdirSync(folder);
  const config = new URL("surefoot.config.mjs", import.meta.url);
  writeFileSync(join(folder, "surefoot.config.mjs"), `export { default } from "${config}";`);
  const journal = await sqlite(join(folder, ".surefoot", "runs.db"));
  const run = async (id, steps) => {
    const step = (_, n) => `- [ ] Count shelf ${n}\n  - call: \`shelf.count({ shelf: ${n} })\`\n`;
    const text = `# Take stock\n\n${Array.from({ length: steps }, step).join("")}`;
    const { status, summary } = await agent({ tools, journal, strategy: plan({ text }) }).run("Take stock", { id });
    if (status !== "done") throw new Error(summary);
  };
  await run("long", size);
  for (let n = 1; n < size; n++) await run(`short-${n}`, 1);
  await journal.close();
}

/** Milliseconds from navigation to the frame after the screen has come. The server and the browser profile are new. */
async function firstScreen(browser, folder, { path, parts }) {
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(process.execPath, [COMMAND, "ui", "--port", "0", "--json"], { cwd: folder, stdio });
  const page = await browser.newPage();
  try {
    const { url, token } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
    await page.addInitScript(
      ([token, parts]) => {
        localStorage.setItem("surefoot.token", token);
        const look = () => {
          const come = parts.every((part) => document.querySelector(part));
          requestAnimationFrame(come ? () => (window.shown = performance.now()) : look);
        };
        look();
      },
      [token, parts],
    );
    await page.goto(`${new URL(url).origin}/#${path}`);
    return await (await page.waitForFunction(() => window.shown)).jsonValue();
  } finally {
    await page.close();
    if (server.kill()) await once(server, "close");
  }
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const scratch = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
try {
  const folders = SIZES.map((size) => join(scratch, String(size)));
  for (const [n, size] of SIZES.entries()) await makeProject(folders[n], size);
  for (const [name, screen] of Object.entries(SCREENS)) {
    const times = SIZES.map(() => []);
    // In turns, so that a busy spell of the machine falls on both sizes.
    for (let sample = 0; sample < SAMPLES; sample++) {
      for (const [n, folder] of folders.entries()) times[n].push(await firstScreen(browser, folder, screen));
    }
    const [small, large] = times.map(median);
    const figures = `${small.toFixed(0)} ms at ${SIZES[0]}, ${large.toFixed(0)} ms at ${SIZES[1]}`;
    console.log(`${name}: ${figures}, ratio ${(large / small).toFixed(2)} (at most ${MOST_RATIO})`);
    if (large / small > MOST_RATIO) process.exitCode = 1;
  }
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true, force: true });
}
