import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bank, openGateway } from "./gateway.fixture.js";

const plan = (...calls: string[]) => calls.map((call) => `- [ ] Step\n  - call: \`${call}\`\n`).join("");
const program = (...calls: string[]) => calls.map((call) => `await ${call};`).join("\n");
const PAY = "pay({ to: input.to, amount: 5 })";

async function setUp(files: Record<string, string>, options = {}) {
  const routines = mkdtempSync(join(tmpdir(), "surefoot-routines-"));
  onTestFinished(() => rmSync(routines, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(routines, name), text);
  const world = bank();
  const opened = await openGateway({ tools: world.tools, routines, ...options });
  return { world, ...opened, ...(await opened.connect()) };
}

describe.each([
  ["tip.md", plan],
  ["tip.js", program],
])("the routine %s", (file, write) => {
  const files = { [file]: write(PAY) };

  test("is listed as a write, with its inputs as the schema", async () => {
    const { tools } = await (await setUp(files)).client.listTools();
    expect(tools.at(-1)).toMatchObject({
      name: "tip",
      inputSchema: { properties: { to: { type: "string" } }, required: ["to"] },
      annotations: { readOnlyHint: false },
    });
  });

  test("runs each time that it is called", async () => {
    const { say, world } = await setUp(files);
    for (const to of ["ann", "ann", "bob"]) await say("tip", { to });
    expect(world.log).toEqual(["pay ann 5", "pay ann 5", "pay bob 5"]);
  });

  test("waits with a trusted argument that is not in the input, and goes on once that is approved", async () => {
    const options = { contracts: { pay: { trusted: ["to"] } }, input: { friend: "ann" } };
    const { say, world, decide } = await setUp({ [file]: write('refund({ to: "eve" })', PAY) }, options);
    await say("tip", { to: "ann" });
    expect(await say("tip", { to: "eve" })).toMatch(/paused at pay.*surefoot approve run 1/s);
    await decide({ verdict: "approved" });
    await say("tip", { to: "eve" });
    expect(world.log).toEqual(["refund eve", "pay ann 5", "refund eve", "pay eve 5"]);
  });

  test.each([
    ["run_plan", plan('tip({ to: "eve" })')],
    ["run_program", program('tip({ to: "eve" })')],
  ])("does not make a literal of %s trusted", async (tool, text) => {
    const { say } = await setUp(files, { plans: true, contracts: { pay: { trusted: ["to"] } } });
    expect(await say(tool, { text })).toMatch(/paused at pay/);
  });

  test("does not give its arguments to a contract as input", async () => {
    const options = { contracts: { pay: { requires: ["to === input.to"] } }, input: { to: "ann" } };
    expect(await (await setUp(files, options)).say("tip", { to: "eve" })).toMatch(/precondition fails/);
  });

  test("tells of an edit", async () => {
    const { say, decide } = await setUp({ [file]: write(PAY) }, { contracts: { pay: { approval: true } } });
    await say("tip", { to: "ann" });
    await decide({ verdict: "approved", args: { to: "ann", amount: 1 } });
    expect(await say("tip", { to: "ann" })).toMatch(/The user changed pay.*5.* to pay.*1/);
  });

  test("asks for each write with ask", async () => {
    expect(await (await setUp(files, { ask: true })).say("tip", { to: "ann" })).toMatch(/paused at pay/);
  });

  test("goes on after an approval although it only reads", async () => {
    const { say, decide } = await setUp({ [file]: write("balance()") }, { contracts: { balance: { approval: true } } });
    await say("tip");
    await decide({ verdict: "approved" });
    expect(await say("tip")).toMatch(/100/);
  });

  test("keeps its own contract while a server is down", async () => {
    const options = { servers: { down: { command: "no-such-program" } }, contracts: { tip: { approval: true } } };
    expect(await (await setUp(files, options)).say("tip", { to: "ann" })).toMatch(/waits/);
  });

  test("may use a hidden tool, whose result no plan of a client then gets", async () => {
    const { say, world } = await setUp({ [file]: write("wipe({})", "balance()") }, { plans: true });
    expect(await say("run_plan", { text: plan("tip({})") })).not.toMatch(/number/);
    expect(world.log).toEqual(["wipe"]);
  });

  test("makes all its writes for one person after it has failed for another", async () => {
    const { say, world } = await setUp({ [file]: write('refund({ to: "bank" })', PAY) });
    for (const to of ["nobody", "ann", "bob"]) await say("tip", { to });
    expect(world.log).toEqual(["refund bank", "refund bank", "pay ann 5", "refund bank", "pay bob 5"]);
  });
});
