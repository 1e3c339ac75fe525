// A plan's facts are about the arguments that its tools get.
import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { bank, ID, steps } from "../../runtime/bank.fixture.js";
import { ended } from "../../runtime/kitchen.fixture.js";
import { plan } from "./index.js";

const ENV = { env: z.string().toLowerCase().default("prod") };
const saved = (tools, probes, ...all) => agent({ tools, probes, strategy: plan({ text: steps(...all) }) });

test.each(["deploy({})", 'deploy({ env: "PROD" })'])("a step's requires judges what %s comes to", async (call) => {
  const b = bank();
  await saved([b.tool("deploy", ENV)], { "frozen(env)": 'env === "prod"' }, { call, requires: "not frozen(env)" }).run(
    "Go.",
  );
  expect(b.order()).toEqual([]);
});

test("a step's requires judges an approver's edit", async () => {
  const b = bank();
  const step = { call: 'refund({ id: "a" })', requires: "own(id)" };
  const ours = saved([b.tool("refund", ID, { approval: true })], { "own(id)": 'id === "a"' }, step);
  await ours.approve((await ours.run("Go.")).id, undefined, { args: { id: "b" } });
  expect(b.order()).toEqual([]);
});

test.each(["build({})", 'build({ env: "PROD" })'])("the check knows which fact %s establishes", async (build) => {
  const b = bank();
  const tools = [b.tool("build", ENV, { ensures: ["built(env)"] }), b.tool("ship", ENV, { requires: ["built(env)"] })];
  expect(ended(await saved(tools, {}, build, 'ship({ env: "prod" })').run("Go."))).toBe("done");
});

test("a step's negated fact that nothing can establish is a problem", async () => {
  const b = bank();
  const tools = [b.tool("lock", ID, { ensures: ["locked(id)"] }), b.tool("open", ID)];
  const { summary } = await saved(tools, {}, { call: 'open({ id: "a" })', requires: "not lockd(id)" }).run("Go.");
  expect(summary).toContain('Did you mean "locked"?');
});
