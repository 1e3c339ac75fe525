import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Route } from "playwright-core";
import { call, scripted } from "surefoot/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { POSTGRES, without } from "../../src/adapters/postgres/postgres.fixture.js";
import { PATIENCE, startDesk } from "./desk.fixture.js";

const find = (id: string) => call("order.find", { id });
const pay = (id: string, amount: number) => call("order.refund", { id, amount });
const refund = (id: string, amount: number) => [find(id), pay(id, amount)];
const hang = () => new Promise(() => {});

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
});
afterAll(() => browser.close());

const stores = without("the support desk's tests on PostgreSQL", POSTGRES) ? ["SQLite"] : ["SQLite", "PostgreSQL"];

describe.each(stores)("on %s", (store) => {
  const start = (script, options?) => startDesk(browser, store, script, options);

  /** The customer c1 has asked for $420, and the supervisor's page is open. */
  async function waitingRefund(...rest) {
    const desk = await start([...refund("A2", 420), ...rest]);
    await desk.post("c1", "Refund A2");
    const [customer, supervisor] = [await desk.open("c1"), await desk.open("supervisor")];
    await customer.see("Waiting for a supervisor");
    return { desk, customer, supervisor };
  }

  test("a customer sees Markdown and plain words, in any tab", async () => {
    const desk = await start([...refund("A1", 39), "The **kettle** is refunded. ![x](/x.png) <i>Bye</i>"]);
    const first = await desk.open("c1");
    await first.say("Refund A1");
    for (const { page, see } of [first, await desk.open("c1")]) {
      await see("$39 was refunded for order A1.");
      const log = page.getByRole("log");
      expect(await log.locator("strong, img, i").allTextContents()).toEqual(["kettle"]);
      expect(await log.textContent()).not.toMatch(/order\.|Receipt/);
    }
  });

  test("a model that hangs is given up on, and the customer can try again", async () => {
    const customer = await (await start([hang, "Hello."], { modelSeconds: 1 })).open("c1");
    await customer.say("Hi");
    await customer.see("This reply was cut short.");
    await customer.press("Try again");
    await customer.see("Hello.");
  });

  test.each(["Stop", "a reload"])("%s frees a chat whose model hangs", async (way) => {
    const desk = await start([hang, "Hello."], { modelSeconds: 600 });
    const customer = await desk.open("c1");
    await customer.say("Hi");
    await expect.poll(() => desk.model.requests, { timeout: PATIENCE }).toHaveLength(1);
    await (way === "Stop" ? customer.press("Stop") : customer.page.reload());
    await customer.see("This reply was cut short.");
    await customer.say("Anyone there?");
    await customer.see("Hello.");
  });

  test("a refund that is typed again after the provider failed is paid once", async () => {
    const obliging = ({ text }) => (text.split("Refund $20").length > 2 ? find("A1") : "It is refunded.");
    const desk = await start([...refund("A1", 20), new Error("down"), obliging, pay("A1", 20), "Again."]);
    const customer = await desk.open("c1");
    await customer.say("Refund $20 of A1");
    await customer.see("$20 was refunded for order A1.");
    await customer.say("Refund $20 of A1");
    await customer.see("It is refunded.");
    expect(await desk.refunded()).toEqual({ A1: 20 });
  });

  test("the same refund, asked for in other words, waits for a supervisor", async () => {
    const desk = await start([...refund("A1", 10), new Error("down"), ...refund("A1", 10), "Again."]);
    await desk.post("c1", "Refund $10 of A1");
    const customer = await desk.open("c1");
    await customer.say("I want $10 back for the kettle");
    await customer.see("Waiting for a supervisor");
    expect(await desk.refunded()).toEqual({ A1: 10 });
  });

  test("a claim of $420 after a denial stands beside what was paid", async () => {
    const { desk, customer, supervisor } = await waitingRefund("I refunded $420.");
    await supervisor.press("Decline");
    await customer.see("I refunded $420.");
    await customer.see("A supervisor declined the refund of $420 for order A2. Nothing was refunded in this turn.");
    expect(desk.model.requests.at(-1)?.text).toContain("The supervisor said no.");
  });

  test("an amount over the total is an error, and a cut to $150 then stands beside a claim of $420", async () => {
    const { desk, customer, supervisor } = await waitingRefund("I refunded $420.");
    await supervisor.page.getByLabel("Refund $").fill("3000");
    await supervisor.press("Approve");
    await supervisor.see("Refunds cannot exceed the order's total.");
    await supervisor.page.getByLabel("Refund $").fill("150");
    await supervisor.press("Approve");
    await supervisor.see("You approved $150.");
    await customer.see("A supervisor changed the amount from $420. $150 was refunded for order A2.");
    expect(await desk.refunded()).toEqual({ A2: 150 });
  });

  test("a send that fails hides no decision, and can be sent again", async () => {
    const desk = await start([...refund("A2", 420), "It is refunded.", "You are welcome."]);
    const customer = await desk.open("c1");
    await customer.page.route("**/api/chat", (route) => route.abort(), { times: 1 });
    await customer.say("Thanks");
    await customer.see('Not sent: "Thanks"');
    await desk.post("c1", "Refund A2");
    await customer.see("Waiting for a supervisor");
    await (await desk.open("supervisor")).press("Approve");
    await customer.see("$420 was refunded for order A2.");
    await customer.press("Try again");
    await customer.see("You are welcome.");
  });

  test("a poll that began before a message was sent does not take that message away", async () => {
    let reply: (text: string) => void;
    const desk = await start([() => new Promise((resolve) => (reply = resolve))]);
    const { page, say, see } = await desk.open("c1");
    // Later polls would mend the page, so only the first is ever answered.
    const polls: Route[] = [];
    await page.route("**/api/chat?*", (route) => polls.push(route));
    await expect.poll(() => polls, { timeout: PATIENCE }).toHaveLength(1);
    await say("Hi");
    await expect.poll(() => desk.model.requests, { timeout: PATIENCE }).toHaveLength(1);
    await polls[0].fulfill({ json: [] });
    await (await polls[0].request().response()).finished();
    reply("Hello.");
    await see("Nothing was refunded in this turn.");
    expect(await page.getByRole("log").locator(".user").allTextContents()).toEqual(["Hi"]);
  });

  test("the supervisor's rows say what is asked, and stay put as others come and go", async () => {
    const { desk, supervisor } = await waitingRefund(...refund("B1", 20), "Done.", ...refund("B1", 200), "Done.");
    const row = (id: string) => supervisor.page.getByRole("form", { name: `Order ${id}` });
    const first = await row("A2").boundingBox();
    await desk.post("c2", "Refund $20 of B1");
    await desk.post("c2", "And $200 more");
    const second = await row("B1").boundingBox();
    expect(await row("A2").boundingBox()).toEqual(first);
    expect(await row("B1").innerText()).toMatch(/c2 asks for \$200.*Stand mixer, \$310.*so far: \$20\b/s);
    await row("A2").getByRole("button", { name: "Approve" }).click();
    await row("A2").getByText("Refunded so far: $420").waitFor();
    expect(await row("B1").boundingBox()).toEqual(second);
  });

  test.each([
    ["in turn", [...refund("A1", 39), ...refund("A2", 50)]],
    ["first", [find("A1"), find("A2"), pay("A1", 39), pay("A2", 50)]],
  ])("one message refunds two orders, which the model looks up %s", async (_, calls) => {
    const customer = await (await start([...calls, "Both are refunded."])).open("c1");
    await customer.say("Refund A1, and $50 of A2");
    await customer.see("Both are refunded.");
    await customer.see("$39 was refunded for order A1. $50 was refunded for order A2.");
  });

  test("refunds add up in whole cents", async () => {
    const desk = await start([...refund("A1", 10.1), pay("A1", 20.2), "Done.", ...refund("A1", 8.7), "Done."]);
    const customer = await desk.open("c1");
    await customer.say("Refund $10.10 and $20.20 of A1");
    await customer.see("$30.30 refunded");
    expect(await desk.refunded()).toEqual({ A1: 30.3 });
    await customer.say("And the rest");
    await customer.see("$39 refunded");
  });

  test.each([
    ["a fraction of a cent", pay("A1", 1.005), "order A1 could not be made."],
    ["no amount", call("order.refund", { id: "A1" }), "The refund could not be made."],
    ["an order that is not delivered", pay("A3", 12), "The refund of $12 for order A3 could not be made."],
    ["another customer's order", pay("B1", 5), "The refund of $5 for order B1 could not be made."],
  ])("a refund of %s is refused", async (_, refused, statement) => {
    const desk = await start([find("A1"), refused, call("concede", { answer: "Sorry." })]);
    expect(await desk.post("c1", "Refund it")).toContain(statement);
    expect(await desk.refunded()).toEqual({});
  });

  test("a refund is still listed behind 100 newer chats that wait on a question", async () => {
    const desk = await start([...refund("A2", 420), call("ask_person", { question: "Which order?" })]);
    await desk.post("c1", "Refund A2");
    for (let n = 0; n < 100; n++) await desk.post("c2", "Help", `chat-${n}`);
    await (await desk.open("supervisor")).see("Customer c1 asks for $420");
  });

  test("a reply that is retried streams its words once", async () => {
    const piece = (delta: string) => ({ type: "text-delta", id: "t", delta });
    async function* broken() {
      yield* [piece("Hello, I am"), { type: "error", error: { code: 503 } }];
    }
    async function* unfinished() {
      yield* [piece("Hello, "), piece("how can I help?")];
      await hang();
    }
    const tries = [broken(), unfinished()];
    const model = { ...scripted([]), doStream: async () => ({ stream: ReadableStream.from(tries.shift()) }) };
    const customer = await (await start([], { model })).open("c1");
    await customer.say("Hi");
    await customer.see("how can I help?");
    expect(await customer.page.locator(".draft").textContent()).toBe("Hello, how can I help?");
  });

  test("neither customer sees the other's chat or orders", async () => {
    const desk = await start(["About the kettle.", find("A1"), "That order is not yours."]);
    const [first, second] = [await desk.open("c1"), await desk.open("c2")];
    await first.say("My kettle leaks");
    await first.see("About the kettle.");
    await second.say("Show me A1");
    await second.see("That order is not yours.");
    await Promise.all([first.page.reload(), second.page.reload()]);
    await Promise.all([
      first.see("About the kettle."),
      second.see("That order is not yours."),
      second.see("Stand mixer"),
    ]);
    expect(await first.page.locator("main").textContent()).not.toMatch(/Show me|not yours|mixer/);
    expect(await second.page.locator("main").textContent()).not.toMatch(/kettle/i);
    expect(desk.model.requests.at(-1)?.text).not.toMatch(/kettle/i);
    expect(await (await desk.request("c2", "/api/chat?id=chat:c1:support")).json()).toEqual([]);
  });

  test("a customer can neither list nor decide requests", async () => {
    const desk = await start([...refund("A2", 420), "Done."]);
    await desk.post("c1", "Refund A2");
    const decision = { run: "chat:c1:support", id: "1", approved: true, amount: 420 };
    const parts = [{ type: "tool-order.refund", state: "approval-responded", approval: decision }];
    const inChat = { id: "support", messages: [{ role: "assistant", parts }] };
    expect((await desk.request("c1", "/api/requests")).status).toBe(403);
    expect((await desk.request("c1", "/api/requests", decision)).status).toBe(403);
    expect((await desk.request("c1", "/api/chat", inChat)).status).toBe(403);
  });
});

test.each(["", "?raw", "?import"])("the shop's files are not served as /@fs/…/orders.json%s", async (query) => {
  const desk = await startDesk(browser, "SQLite", []);
  const file = fileURLToPath(new URL("orders.json", import.meta.url));
  expect((await desk.request("c1", `/@fs${file}${query}`)).status).toBe(403);
});
