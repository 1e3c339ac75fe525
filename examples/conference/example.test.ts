import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { agent, plan } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { expect, onTestFinished, test } from "vitest";
import { runExample, scratch } from "../plan.fixture.js";
import { tools } from "./agent.mjs";
import { serve } from "./site.mjs";

async function setUp() {
  const server = await serve(0);
  onTestFinished(() => void server.close());
  const folder = scratch();
  return { folder, input: { site: `http://127.0.0.1:${server.address().port}`, file: join(folder, "abstracts.md") } };
}

test("the fixed plan fails at the page that moved, and writes nothing", async () => {
  const { folder, input } = await setUp();
  const { reason, summary } = await runExample("conference", folder, input);
  expect([reason, existsSync(input.file)]).toEqual(["failed", false]);
  expect(summary).toContain('"Open the agenda" (line 3) failed: 404');
});

test("a revision finds the page from the home page, and every abstract is saved", async () => {
  const { input } = await setUp();
  const text = readFileSync(new URL("plan.md", import.meta.url), "utf8");
  const revise = (page) => text.replace("/agenda", /"(\/[^"]*programme)"/.exec(page.text)[1]);
  const model = scripted([call("site.open", { path: "/" }), revise]);
  const { status } = await agent({ tools, model, strategy: plan({ text, repair: true }) }).run("Collect", { input });
  expect(status).toBe("done");
  expect(readFileSync(input.file, "utf8").match(/^## .*\n\n.+/gm)).toEqual([
    expect.stringMatching(/When not to retry\n\nA write/),
    expect.stringMatching(/Queues that drain\n\nThree ways/),
    expect.stringMatching(/Clocks & replays\n\nWhy a/),
  ]);
});
