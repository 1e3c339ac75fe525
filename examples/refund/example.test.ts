import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agent, workflow } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { expect, onTestFinished, test } from "vitest";
import { shop } from "./agent.mjs";

const strategy = workflow({ text: readFileSync(new URL("refund.mmd", import.meta.url), "utf8") });
const find = (id: string) => call("order.find", { id });
const refund = (id: string) => call("order.refund", { id });

function ledgerFile() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-refund-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "refunds.txt");
}

test("a wrong number is asked for again, and the right order is refunded once", async () => {
  const input = { ledger: ledgerFile() };
  const asking = call("ask_person", { question: "Which order?" });
  const model = scripted([
    find("X"),
    asking,
    find("A1"),
    refund("A1"),
    "Refunded.",
    find("A1"),
    refund("A1"),
    "Again.",
  ]);
  const desk = agent({ ...shop, model, strategy });
  const { id, reason } = await desk.run("Refund order X", { input });
  expect(reason).toBe("question");
  expect((await desk.reply(id, "A1")).status).toBe("done");
  expect((await desk.reply(id, "Once more")).status).toBe("incomplete");
  expect(readFileSync(input.ledger, "utf8")).toBe("A1 40\n");
});

test.each(["A2", "A1"])("an order that is too old is not refunded after a look at %s", async (seen) => {
  const input = { ledger: ledgerFile() };
  await agent({ ...shop, model: scripted([find(seen), refund("A2"), "No."]), strategy }).run("Refund A2", { input });
  expect(readFileSync(input.ledger, "utf8")).toBe("");
});
