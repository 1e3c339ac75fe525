import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agent, plan } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { beforeEach, expect, test } from "vitest";
import fridge, { GOAL_FACTS } from "./surefoot.config.mjs";

const SAVED = readFileSync(join(import.meta.dirname, "plan.md"), "utf8");
const ONE_STEP = '# Count\n\n- [ ] Count the milk\n  - call: `fridge.count({ item: "milk" })`\n';
const run = (options) =>
  agent({ ...fridge[Symbol.for("surefoot.agent")], ...options }).run("Restock.", { require: GOAL_FACTS });

beforeEach(() => {
  const [home, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), "fridge-"))];
  cpSync(join(import.meta.dirname, "fridge.json"), join(folder, "fridge.json"));
  process.chdir(folder);
  return () => {
    process.chdir(home);
    rmSync(folder, { recursive: true });
  };
});

test("the saved plan meets the goal facts", async () => {
  expect((await run({ strategy: plan({ text: SAVED }) })).status).toBe("done");
});

test("a plan that counts only the milk goes back to the model", async () => {
  const model = scripted([ONE_STEP, SAVED, "The milk is on the list."]);
  await run({ model, strategy: plan() });
  expect(model.requests[1].text).toMatch(/requires counted\(eggs\), and this plan cannot/);
});

test("the audit refuses a run that counts both and leaves the milk off the list", async () => {
  const counts = ["milk", "eggs"].map((item) => call("fridge.count", { item }));
  const outcome = await run({ model: scripted([...counts, "1"]) });
  expect(outcome).toMatchObject({ status: "incomplete", summary: expect.stringContaining('covered("milk")') });
});
