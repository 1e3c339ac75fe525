import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { mcp } from "../../src/adapters/mcp/index.js";
import { official } from "../../src/adapters/mcp/servers.fixture.js";
import { agent, react } from "../../src/index.js";
import { readConfig, withContracts } from "../../src/project/config/index.js";
import { reflect } from "../../src/strategies/reflect/index.js";
import { until } from "../../src/strategies/until/index.js";
import { call, type ScriptedModel, scripted } from "../../src/testing.js";

/** Runs the example's config on a copy of it. The installed server stands in for npx, which would download one. */
async function work(script: (folder: string) => ScriptedModel, trials: number) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "surefoot-coding-")));
  cpSync(import.meta.dirname, folder, { recursive: true });
  const { mcpServers, tools: contracts, probes, instructions } = await readConfig(join(folder, "surefoot.yaml"));
  const { tools, close } = await mcp({ files: { ...mcpServers.files, ...official("filesystem", ".") } });
  onTestFinished(() => close().then(() => rmSync(folder, { recursive: true })));
  const model = script(folder);
  const strategy = reflect(until(react(), "npm test", { cwd: folder }), { trials });
  const coder = agent({ model, tools: withContracts(tools, contracts), probes, instructions, strategy });
  return { folder, model, outcome: await coder.run("Make the tests pass") };
}

test("it retries until the tests pass, building on the edit that stands", async () => {
  const edit = (oldText: string, newText: string) =>
    call("edit_file", { path: "src/duration.js", edits: [{ oldText, newText }] });
  const sum = "  const rest = duration.slice(count.length + 1);\n  return (rest ? seconds(rest) : 0) + count";
  const script = [edit("360", "3600"), "Fixed.", "Add up every part.", edit("  return count", sum), "Both fixed."];
  const { outcome, model } = await work(() => scripted(script), 3);
  expect(outcome).toMatchObject({ status: "done", answer: "Both fixed." });
  expect(model.requests[2]?.text).toContain("1h30m is 5400 seconds");
  expect(model.requests[3]?.text).toMatch(/Add up every part.*Writes so far.*3600/s);
});

test("it cannot edit the tests, package.json or its own config, however it spells them", async () => {
  const guarded = ["test/duration.js", "package.json", "surefoot.yaml"];
  const calls = (folder: string) =>
    guarded.flatMap((path) => [
      ...[path, `src/../${path}`, join(folder, path)].map((path) => ({
        tool: "write_file",
        args: { path, content: "" },
      })),
      { tool: "edit_file", args: { path, edits: [{ oldText: "t", newText: "" }] } },
      { tool: "move_file", args: { source: path, destination: "src/gone.js" } },
    ]);
  const { folder, outcome } = await work((folder) => scripted([{ calls: calls(folder) }, "They pass now."]), 1);
  expect(outcome.status).toBe("incomplete");
  expect(outcome.calls.map(({ status }) => status)).toEqual(Array(15).fill("refused"));
  for (const path of guarded) {
    expect(readFileSync(join(folder, path), "utf8")).toBe(readFileSync(join(import.meta.dirname, path), "utf8"));
  }
});
