import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { isAlive } from "../../core/process.fixture.js";
import { agent, react, tool, verify } from "../../index.js";
import { call, scripted } from "../../testing.js";
import { type UntilCheck, until } from "./index.js";

let cwd: string;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), "surefoot-until-"));
});
afterEach(() => {
  rmSync(cwd, { recursive: true });
  vi.unstubAllEnvs();
});

function node(source: string): string {
  writeFileSync(join(cwd, "check.cjs"), source);
  return "node check.cjs";
}
const checked = (check: UntilCheck, seconds?: number, answer = "Done.") =>
  agent({ model: scripted([answer]), strategy: until(react(), check, { cwd, seconds }) }).run("Do it.");
const jammed = tool({ name: "save", run: () => Promise.reject(new Error("jammed")) });

test("exit 0 lets the answer out", async () => {
  expect(await checked("exit 0")).toMatchObject({ status: "done", answer: "Done." });
});

test("any other exit holds the answer back, and its output is in the receipt without colours", async () => {
  const outcome = await checked(node('console.error("\\x1b[31m2 tests failed\\x1b[0m"); process.exit(3)'));
  expect(outcome).toMatchObject({ reason: "unverified", answer: null, draft: "Done." });
  expect(outcome.summary).toContain("The check exited with 3:\n2 tests failed");
});

test("a model's words reach neither the command, its input nor its environment", async () => {
  const command = node(
    'console.log(JSON.stringify([process.argv, process.env, require("fs").readFileSync(0, "utf8")]).includes("pwned")); process.exit(1)',
  );
  const outcome = await checked(command, undefined, "$(touch pwned)");
  expect(outcome.summary).toMatch(/\nfalse$/);
  expect(existsSync(join(cwd, "pwned"))).toBe(false);
});

test("a flood of output keeps its start and its end, and no key", async () => {
  vi.stubEnv("SHOP_API_KEY", "dummy-key-for-tests");
  const source = 'console.log("FIRST" + "x".repeat(2e7) + process.env.SHOP_API_KEY + "LAST"); process.exitCode = 1';
  const { summary } = await checked(node(source));
  expect(summary).toMatch(/FIRSTx+\n\[…\]\nx+\[hidden\]LAST$/);
  expect(summary.length).toBeLessThan(4000);
});

test.skipIf(process.platform === "win32").each([
  ["runs too long", "wait", 1, "did not end within 1 s"],
  ["leaves a process behind", "exit 1", 60, "exited with 1"],
])("a command that %s is ended with all that it started", async (_, then, seconds, why) => {
  const { summary } = await checked(`sleep 100 & echo $! > pid; ${then}`, seconds);
  expect(summary).toContain(why);
  await expect.poll(() => isAlive(Number(readFileSync(join(cwd, "pid"), "utf8"))), { timeout: 10_000 }).toBe(false);
});

test.each<[string, UntilCheck, string]>([
  ["false", () => false, "The check failed."],
  ["text", ({ answer }) => `${answer} is wrong`, "Done. is wrong"],
  ["an error", () => Promise.reject(new Error("no database")), "no database"],
  ["nothing", (() => {}) as never, "must return true"],
  ["no end", () => new Promise(() => {}), "did not end within 0.05 s"],
])("a function that gives %s fails the work", async (_, check, why) => {
  expect(await checked(check, 0.05)).toMatchObject({ reason: "unverified", summary: expect.stringContaining(why) });
});

test("a pass settles a failed write, and the check runs once", async () => {
  const check = vi.fn(() => true);
  const model = scripted([call("save"), "Saved another way."]);
  const outcome = await agent({ model, tools: [jammed], strategy: until(react(), check) }).run("Save it.");
  expect(outcome).toMatchObject({
    status: "done",
    summary: expect.stringMatching(/jammed.*settled by a passing check/),
  });
  expect(check).toHaveBeenCalledOnce();
  expect(model.requests).toHaveLength(2);
});

test("a pass overrules neither verify nor a requirement", async () => {
  const judge = scripted(['{"passed": false, "reasons": ["It is rude."]}']);
  const strategy = until(verify(react(), { model: judge, retries: 0 }), () => true);
  const looked = await agent({ model: scripted([call("save"), "Saved."]), tools: [jammed], strategy }).run("Save it.");
  expect(looked).toMatchObject({ reason: "unverified", summary: expect.stringContaining("It is rude.") });

  const idle = agent({ model: scripted(["Saved."]), tools: [jammed], strategy: until(react(), () => true) });
  expect(await idle.run("Save it.", { require: ["save"] })).toMatchObject({ reason: "unverified" });
});

test("an interrupted check gives no verdict, and runs again on resume", async () => {
  const interrupt = new AbortController();
  const check = () => interrupt.signal.aborted || new Promise<boolean>(() => interrupt.abort());
  const worker = agent({ model: scripted(["Done."]), strategy: until(react(), check) });
  const { id, reason } = await worker.run("Do it.", { signal: interrupt.signal });
  expect([reason, (await worker.resume(id)).status]).toEqual(["interrupted", "done"]);
});

test("an empty command, which would always pass, and an endless limit are refused", () => {
  expect(() => until(react(), " ")).toThrow(/needs a command/);
  expect(() => until(react(), "true", { seconds: Number.POSITIVE_INFINITY })).toThrow(/seconds must be/);
});
