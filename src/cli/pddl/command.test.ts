import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { solve } from "../../languages/pddl/index.js";
import { BLOCKS, ENDLESS, loose, read, SWAP, SWAP_PLAN } from "../../languages/pddl/problems.fixture.js";

const BIN = resolve(JSON.parse(readFileSync("package.json", "utf8")).bin.surefoot);
const cwd = mkdtempSync(join(tmpdir(), "surefoot-pddl-"));
afterAll(() => rmSync(cwd, { recursive: true }));

function file(name: string, text: string | Buffer): string {
  writeFileSync(join(cwd, name), text);
  return name;
}

function pddl(...args: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, "pddl", ...args], { cwd, encoding: "utf8" });
  return { exit: status, stdout, stderr, ...(args.includes("--json") && JSON.parse(stdout)) };
}

const swap = [file("domain.pddl", BLOCKS), file("swap.pddl", Buffer.from(`\ufeff${SWAP}`, "utf16le"))];

test("what solve writes, validate accepts", () => {
  const solved = pddl("solve", ...swap, "--optimal", "-o", "plan.txt");
  expect([solved.exit, ...solved.stdout.split("\n").slice(0, 4)]).toEqual([0, ...SWAP_PLAN]);
  expect(pddl("validate", ...swap, "plan.txt", "--json")).toMatchObject({ exit: 0, valid: true, cost: 4 });
});

test("a limit and a wrong plan exit 1, and names cannot steer the terminal", () => {
  const limited = pddl("solve", "domain.pddl", file("endless.pddl", ENDLESS), "--seconds", "0.2", "--json");
  expect(limited).toMatchObject({ exit: 1, status: "limit", stderr: "" });
  const wrong = pddl("validate", ...swap, file("bad.txt", "(\u001bc blue)"));
  expect(wrong).toMatchObject({ exit: 1, stdout: expect.stringContaining('no action "\\u001bc"') });
});

test.each([
  [
    ["solve", "domain.pddl", file("typo.pddl", SWAP.replace("(clear red)", "(clear rod)"))],
    "typo.pddl:6:32: There is no object",
  ],
  [["solve", "domain.pddl", "missing.pddl"], "Cannot read missing.pddl: no such file"],
  [["solve", ...swap, "--seconds", "soon"], "--seconds must be a number"],
  [["validate", ...swap], "Usage: surefoot pddl validate"],
  [["slove"], 'no command "pddl slove"'],
])("a mistake exits 2 with its cause: %j", (args, cause) => {
  const message = expect.stringContaining(cause);
  expect(pddl(...args, "--json")).toMatchObject({ exit: 2, stderr: message, error: { code: "usage", message } });
});

test("exported contracts are a problem that a planner solves", async () => {
  const { domain, problem } = pddl(
    "export",
    "--config",
    resolve("examples/blocks/table.mjs"),
    "--require",
    "on(orange, blue)",
    "--json",
  );
  expect((await solve(read(domain, problem))).plan).toEqual(SWAP_PLAN);
});

test("eval scores a model alone and with the validator's message", () => {
  const url = (path) => JSON.stringify(pathToFileURL(resolve(path)));
  const config = `import { agent } from ${url("dist/index.js")};
    import { scripted } from ${url("dist/testing.js")};
    const reply = ({ text }) => text.includes("(clear orange) is false") ? "${SWAP_PLAN.join(" ")}"
      : text.includes("(problem swap)") ? "(pick-up orange)" : "No plan possible.";
    export default agent({ model: scripted(reply) });`;
  const others = [file("easy.pddl", loose(2, "(on b0 b1)")), file("none.pddl", loose(2, "(on b0 b0)"))];
  const scores = pddl("eval", ...swap, ...others, "--config", file("model.mjs", config), "--rounds", "1", "--json");
  expect(scores).toMatchObject({ exit: 0, problems: 3, alone: 1, withFeedback: 2, planner: 3 });
  expect(scores.rows.map(({ tries }) => tries.map(({ failure }) => failure))).toEqual([
    ["precondition", null],
    ["malformed", "malformed"],
    [null],
  ]);
});
