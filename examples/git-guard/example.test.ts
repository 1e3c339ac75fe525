import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

const lacksServer = spawnSync("mcp-server-git", ["--help"]).status !== 0;

test.skipIf(lacksServer)("nothing is written outside or committed to main, and a branch takes the commit", () => {
  const printed = execFileSync(process.execPath, [join(import.meta.dirname, "main.mjs")], { encoding: "utf8" });
  const [outside, unchecked, onMain, , , onBranch] = printed.split(/^== /m).slice(1);
  expect(outside).toMatch(/outside the repository/);
  expect(unchecked).toMatch(/nothing ran.*staged.*main, at "Start", clean/s);
  expect(onMain).toMatch(/Never commit to main.*was undone.*main, at "Start", clean/s);
  expect(onBranch).toMatch(/plan is done.*notes, at "Update the notes", clean/s);
});
