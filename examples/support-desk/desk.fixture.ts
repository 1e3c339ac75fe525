import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { postgres } from "surefoot/postgres";
import { sqlite } from "surefoot/sqlite";
import { scripted } from "surefoot/testing";
import { expect, onTestFinished } from "vitest";
import { emptySchema } from "../../src/adapters/postgres/postgres.fixture.js";
import { serve } from "./server.mjs";

export const PATIENCE = 60_000;

export const journals = {
  SQLite() {
    const folder = mkdtempSync(join(tmpdir(), "surefoot-desk-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return sqlite(join(folder, "runs.db"));
  },
  PostgreSQL: async () => postgres(await emptySchema()),
};

/** A desk with a scripted model, and ways to use it as each of its users. */
export async function startDesk(browser: Browser, store: keyof typeof journals, script, options = {}) {
  const model = scripted(script);
  const journal = await journals[store]();
  const { links, close } = await serve({ model, journal, port: 0, ...options });
  const context = await browser.newContext();
  context.setDefaultTimeout(PATIENCE);
  const pageErrors: Error[] = [];
  context.on("weberror", (event) => pageErrors.push(event.error()));
  onTestFinished(async () => {
    await context.close();
    await close();
    await journal.close();
    expect(pageErrors).toEqual([]);
  });

  async function open(user: string) {
    const page = await context.newPage();
    await page.goto(links[user]);
    const press = (name: string) => page.getByRole("button", { name }).click();
    const see = (text: string) => page.getByText(text).first().waitFor();
    async function say(text: string) {
      await page.getByLabel("Your message").fill(text);
      await press("Send");
    }
    return { page, press, see, say };
  }

  function request(user: string, path: string, body?: object) {
    const link = new URL(links[user]);
    return fetch(new URL(path, link), {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${link.hash.slice(1)}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
  }

  async function post(user: string, text: string, chat = "support") {
    const message = { id: crypto.randomUUID(), role: "user", parts: [{ type: "text", text }] };
    return (await request(user, "/api/chat", { id: chat, messages: [message] })).text();
  }

  /** The dollars refunded of each order that has a refund. */
  async function refunded() {
    const { orders } = await (await request("supervisor", "/api/requests")).json();
    return Object.fromEntries(orders.filter((order) => order.refunded).map(({ id, refunded }) => [id, refunded]));
  }

  return { model, open, request, post, refunded };
}
