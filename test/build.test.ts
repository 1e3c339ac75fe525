import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import Module from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

/** tsc alone writes no source maps, and leaves each module in a file of its own. */
const isBundled = existsSync("dist/index.js") && readFileSync("dist/index.js", "utf8").includes("./chunks/");

const node = (flags: string[], script: string) =>
  spawnSync(process.execPath, [...flags, "--input-type=module", "--eval", script], { encoding: "utf8" });

test.runIf(isBundled)("a stack trace names the source file", () => {
  const script = `(await import("surefoot/pddl")).parseDomain("(");`;
  expect(node(["--enable-source-maps"], script).stderr).toMatch(
    /at readLists .*src.languages.pddl.read.syntax\.ts:\d+/,
  );
});

test.runIf(isBundled && "enableCompileCache" in Module)(
  "the CLI keeps its compiled code in the user's cache, and a stack trace still names the source file",
  () => {
    const cache = mkdtempSync(join(tmpdir(), "surefoot-cache-"));
    onTestFinished(() => rmSync(cache, { recursive: true }));
    const options = { encoding: "utf8", env: { XDG_CACHE_HOME: cache, SUREFOOT_DEBUG: "1" } } as const;
    const check = () => spawnSync(process.execPath, ["dist/cli/bin.cjs", "check", "missing.md"], options);
    check();
    expect(readdirSync(join(cache, "surefoot", "compiled"), { recursive: true }).length).toBeGreaterThan(1);
    expect(check().stderr).toMatch(/at readWith .*src.core.files\.ts:\d+/);
  },
);

test("the entries share one copy of each class", () => {
  const script = `const { SurefootError } = await import("surefoot");
    const { modelFrom } = await import("surefoot/models");
    console.log(await modelFrom("nonsense").catch((error) => error instanceof SurefootError));`;
  expect(node([], script).stdout.trim()).toBe("true");
});

test("the built planner loads no package and no module of Node", () => {
  const hook = `export function resolve(name, context, next) { process._rawDebug(name); return next(name, context); }`;
  const script = `(await import("node:module")).register("data:text/javascript,${hook}"); await import("surefoot/pddl");`;
  const names = node([], script).stderr.trim().split("\n");
  expect(names.filter((name) => !name.startsWith("."))).toEqual(["surefoot/pddl"]);
});
