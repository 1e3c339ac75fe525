// The built command, serving the app from a scratch folder, and a browser to look at it with.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect } from "vitest";
import { postgres } from "../../src/adapters/postgres/index.js";
import { emptySchema, POSTGRES, without } from "../../src/adapters/postgres/postgres.fixture.js";
import { sqlite } from "../../src/adapters/sqlite/index.js";
import type { Journal } from "../../src/core/journal.js";

const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";
const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const CONFIG = new URL("kitchen.fixture.mjs", import.meta.url);
/** Long enough for a busy machine. Set a shorter one while you work on a test that fails. */
const PATIENCE_MS = Number(process.env.SUREFOOT_BROWSER_PATIENCE ?? 45_000);

const skipped = !existsSync(CHROMIUM) && process.env.SUREFOOT_BROWSER !== "required";
if (skipped) console.warn(`The browser tests are skipped: there is no ${CHROMIUM}. Install Chromium, or set CHROMIUM.`);

const noPostgres = without("the browser tests on PostgreSQL", POSTGRES);

export const step = (title: string, ...keys: string[]) =>
  `- [ ] ${title}\n${keys.map((key) => `  - ${key}\n`).join("")}`;
export const adding = (item: string) => step(`List the ${item}`, `call: \`shopping.add({ item: "${item}" })\``);
export const soon = <Value>(read: () => Promise<Value> | Value) => expect.poll(read, { timeout: PATIENCE_MS });

/** Runs the tests once on each kind of journal. */
export function inBrowser(name: string, tests: (at: ReturnType<typeof stage>) => void) {
  describe.skipIf(skipped)(`${name}, on SQLite`, () => tests(stage(false)));
  describe.skipIf(skipped || noPostgres)(`${name}, on PostgreSQL`, () => tests(stage(true)));
}

function stage(onPostgres: boolean) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-browser-"));
  const env = { PATH: process.env.PATH, SUREFOOT_JOURNAL: "" };
  const children = new Set<ChildProcess>();
  let browser: Browser;
  let server: ChildProcess | undefined;
  let faults: string[];
  /** The old view stays on screen until `hashchange` fires, which is some time after the address has changed. */
  const arrived = (): Promise<void> => soon(() => at.page.evaluate("shownHash === location.hash")).toBe(true);
  const at = {
    url: "",
    page: undefined as unknown as Page,
    path: (name: string) => join(folder, name),
    write: (name: string, text: string) => writeFileSync(join(folder, name), text),
    read: (name: string) => readFileSync(join(folder, name), "utf8"),
    open: (path: string) => at.page.goto(`${new URL(at.url).origin}/#${path}`).then(arrived),
    /** Opens the printed address in the open tab, which takes the token and then loads again. */
    enter: () => Promise.all([at.page.waitForEvent("load"), at.page.goto(at.url)]),
    back: () => at.page.goBack().then(arrived),
    press: (name: string) => at.page.getByRole("button", { name, exact: true }).last().click(),
    follow: (name: string) => at.page.getByRole("link", { name, exact: true }).click().then(arrived),
    see: (text: string | RegExp) => at.page.getByText(text, { exact: true }).first().waitFor(),
    region: (name: string) => at.page.getByRole("region", { name, exact: true }),
    /** Runs the command in the same folder, and gives what it printed. */
    surefoot: (...args: string[]) =>
      new Promise<{ id: string; status: string; reason: string }>((resolve, reject) =>
        execFile(process.execPath, [COMMAND, ...args, "--json"], { cwd: folder, env }, (error, stdout) =>
          stdout && error?.code !== 2 ? resolve(JSON.parse(stdout)) : reject(error),
        ),
      ),
    /** Starts the command, and leaves it running. */
    spawn(args: string[], more: object = {}) {
      const child = spawn(process.execPath, [COMMAND, ...args, "--json"], {
        cwd: folder,
        env: { ...env, ...more },
        stdio: ["ignore", "pipe", "inherit"],
      });
      children.add(child.once("close", () => children.delete(child)));
      return child;
    },
    /** Starts the app, or starts it again on the same port. */
    async serve(more: object = {}, ...flags: string[]) {
      if (server) await end(server);
      const child = at.spawn(["ui", "--port", at.url ? new URL(at.url).port : "0", ...flags], more);
      server = child;
      at.url = JSON.parse((await once(createInterface(child.stdout), "line"))[0]).url;
    },
    async api(method: string, path: string, body?: object) {
      const { origin, hash } = new URL(at.url);
      const headers = { Authorization: `Bearer ${hash.slice("#token=".length)}` };
      return (await fetch(`${origin}/api${path}`, { method, headers, body: JSON.stringify(body) })).json();
    },
    /** Starts a run through the API, opens it, and gives its id. */
    async start(body: object): Promise<string> {
      const reply = await at.api("POST", "/runs", body);
      expect(reply).toEqual({ id: expect.any(String) });
      await at.open(`/runs/${reply.id}`);
      return reply.id;
    },
    async withJournal(use: (journal: Journal) => Promise<unknown>) {
      const journal = await (onPostgres ? postgres(env.SUREFOOT_JOURNAL) : sqlite(at.path(".surefoot/runs.db")));
      await use(journal).finally(() => journal.close());
    },
    /** Keeps a picture of the page, if `SUREFOOT_BROWSER_PICTURES` names a folder. */
    async picture(name: string) {
      const place = process.env.SUREFOOT_BROWSER_PICTURES;
      if (place) await at.page.screenshot({ path: join(place, `${name.replace(/\W+/g, "-")}.png`), fullPage: true });
    },
    editor: () => at.page.getByRole("textbox", { name: "Plan" }),
    /** The text in the editor. */
    edited: async () => (await at.page.locator(".cm-line").allTextContents()).join("\n"),
    async typeAtEnd(text: string) {
      await at.editor().press("Control+End");
      await at.page.keyboard.insertText(text);
    },
  };

  beforeAll(async () => {
    at.write("surefoot.config.mjs", `export { default } from "${CONFIG}";`);
    if (onPostgres) env.SUREFOOT_JOURNAL = await emptySchema();
    await at.serve();
    browser = await chromium.launch({ executablePath: CHROMIUM });
    at.page = await browser.newPage();
    at.page.setDefaultTimeout(PATIENCE_MS);
    at.page.on("pageerror", ({ message }) => faults.push(message));
    at.page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    at.page.on("request", (sent) => sent.url().startsWith(new URL(at.url).origin) || faults.push(sent.url()));
    faults = [];
    await at.page.addInitScript("shownHash = location.hash; onhashchange = () => { shownHash = location.hash; };");
    await at.page.goto(at.url);
  });
  beforeEach(() => at.write("writes.log", ""));
  afterEach(({ task }) => at.picture(task.name));
  // No test may throw in the page, break its policy, or make it reach for another host.
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await Promise.all([...children].map((child) => end(child, "SIGKILL")));
    rmSync(folder, { recursive: true, force: true });
  });
  return at;
}

export async function end(child: ChildProcess, signal: NodeJS.Signals = "SIGTERM") {
  if (child.kill(signal)) await once(child, "close");
}
