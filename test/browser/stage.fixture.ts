// The built command, serving the app from a scratch folder, and a browser to look at it with.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect } from "vitest";

const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";
const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const CONFIG = new URL("kitchen.fixture.mjs", import.meta.url);

const skipped = !existsSync(CHROMIUM) && process.env.SUREFOOT_BROWSER !== "required";
if (skipped) console.warn(`The browser tests are skipped: there is no ${CHROMIUM}. Install Chromium, or set CHROMIUM.`);

export const inBrowser = describe.skipIf(skipped);

export function stage() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-browser-"));
  let browser: Browser;
  let server: ReturnType<typeof spawn>;
  let faults: string[];
  const at = {
    url: "",
    page: undefined as unknown as Page,
    write: (name: string, text: string) => writeFileSync(join(folder, name), text),
    read: (name: string) => readFileSync(join(folder, name), "utf8"),
    open: (path: string) => at.page.goto(`${new URL(at.url).origin}/#${path}`),
    press: (name: string) => at.page.getByRole("button", { name, exact: true }).last().click(),
    follow: (name: string) => at.page.getByRole("link", { name, exact: true }).click(),
    see: (text: string | RegExp) => at.page.getByText(text, { exact: true }).first().waitFor(),
    region: (name: string) => at.page.getByRole("region", { name, exact: true }),
    /** Runs the command in the same folder, and gives what it printed. */
    surefoot: (...args: string[]) =>
      new Promise<{ id: string; status: string; reason: string }>((resolve, reject) =>
        execFile(process.execPath, [COMMAND, ...args, "--json"], { cwd: folder }, (error, stdout) =>
          stdout && error?.code !== 2 ? resolve(JSON.parse(stdout)) : reject(error),
        ),
      ),
    /** Starts a run through the API, and opens it. */
    async start(body: object) {
      const { origin, hash } = new URL(at.url);
      const headers = { Authorization: `Bearer ${hash.slice("#token=".length)}` };
      const reply = await (
        await fetch(`${origin}/api/runs`, { method: "POST", headers, body: JSON.stringify(body) })
      ).json();
      expect(reply).toEqual({ id: expect.any(String) });
      await at.open(`/runs/${reply.id}`);
    },
  };

  beforeAll(async () => {
    at.write("surefoot.config.mjs", `export { default } from "${CONFIG}";`);
    const child = spawn(process.execPath, [COMMAND, "ui", "--port", "0", "--json"], {
      cwd: folder,
      stdio: ["ignore", "pipe", "inherit"],
    });
    server = child;
    at.url = JSON.parse((await once(createInterface(child.stdout), "line"))[0]).url;
    browser = await chromium.launch({ executablePath: CHROMIUM });
    at.page = await browser.newPage();
    at.page.setDefaultTimeout(45_000);
    at.page.on("pageerror", ({ message }) => faults.push(message));
    at.page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    at.page.on("request", (sent) => sent.url().startsWith(new URL(at.url).origin) || faults.push(sent.url()));
    faults = [];
    await at.page.goto(at.url);
  });
  beforeEach(() => at.write("writes.log", ""));
  // No test may throw in the page, break its policy, or make it reach for another host.
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    if (server.kill()) await once(server, "close");
    rmSync(folder, { recursive: true, force: true });
  });
  return at;
}
