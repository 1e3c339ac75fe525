import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { call, scripted } from "surefoot/testing";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "./server.mjs";

const find = (id: string) => call("order.find", { id });
const refund = (id: string, amount: number) => call("order.refund", { id, amount });

test("in a browser, a small refund goes through, a large one waits, and another's order is out of reach", async () => {
  const model = scripted([
    ...[find("A1"), refund("A1", 39), "The kettle is refunded."],
    ...[find("A2"), refund("A2", 420), "The machine is partly refunded."],
    ...[find("B1"), "That order is not yours."],
  ]);
  const folder = mkdtempSync(join(tmpdir(), "surefoot-desk-"));
  const desk = await serve({ model, folder, port: 0 });
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  onTestFinished(async () => {
    await browser.close();
    await desk.close();
    rmSync(folder, { recursive: true });
  });
  const [customer, supervisor] = [await browser.newPage(), await browser.newPage()];
  customer.setDefaultTimeout(90_000);
  const say = async (text: string) => {
    await customer.getByLabel("Your message").fill(text);
    await customer.getByRole("button", { name: "Send" }).click();
  };

  await customer.goto(desk.url);
  await say("Refund order A1");
  await customer.getByText("$39 refunded").waitFor();

  await say("Refund order A2");
  await customer.getByText("Waiting for a supervisor").waitFor();
  await customer.reload();
  expect((await fetch(`${desk.url}api/requests`)).status).toBe(401);
  await supervisor.goto(desk.supervisorUrl);
  await supervisor.getByLabel("Order A2").fill("300");
  await supervisor.getByRole("button", { name: "Approve" }).click();
  await customer.getByText("The machine is partly refunded.").waitFor();
  await customer.getByText("$300 refunded").waitFor();

  await say("Refund order B1");
  await customer.getByText("That order is not yours.").waitFor();
  expect(model.requests.at(-1)?.text).toContain('own("B1") does not hold');
  expect(model.requests.at(-1)?.text + (await customer.content())).not.toContain("Stand mixer");
});
