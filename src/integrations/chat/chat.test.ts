import * as ai7 from "ai";
import * as ai6 from "ai6";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { tool } from "../../core/tool.js";
import { plan } from "../../strategies/plan/index.js";
import { workflow } from "../../strategies/workflow/index.js";
import { call, scripted } from "../../testing.js";
import { chat } from "./index.js";

const refund = (amount = 500) => call("refund", { amount });
const PEOPLE = { ana: { name: "ana" }, bo: { name: "bo", mayApprove: () => false } };

function shop(script, { contract = {}, askBeforeWrites = false, ...options } = {}) {
  const refunds: number[] = [];
  const faults: unknown[] = [];
  const tools = [
    tool({ name: "find", effect: "read", ensures: ["found()"], run: () => "an order" }),
    tool({ name: "ceiling", effect: "read", hidden: true, run: () => 777 }),
    tool({
      name: "refund",
      input: z.object({ amount: z.number() }),
      requires: ["allowed(amount)"],
      approval: "amount > 100",
      run: ({ amount }) => refunds.push(amount),
      ...contract,
    }),
  ];
  const desk = agent({ model: scripted(script), tools, probes: { "allowed(n)": "n < ceiling({})" }, ...options });
  const route = chat(desk, {
    askBeforeWrites,
    identify: (request) => PEOPLE[request.headers.get("user")],
    onError: (error) => faults.push(error),
  });
  const send = (init, user = "ana") =>
    route(
      new Request("http://localhost/chat?id=c", {
        ...init,
        headers: { "content-type": "application/json", user, ...init.headers },
      }),
    );
  return { desk, refunds, faults, send };
}

const posting = (...messages) => ({ method: "POST", body: JSON.stringify({ id: "c", messages }) });
const saying = (text) => ({ role: "user", parts: [{ type: "text", text }] });
const approving = {
  role: "assistant",
  parts: [{ type: "tool-refund", state: "approval-responded", approval: { id: "1", approved: true } }],
};
const outline = ({ parts }) => parts.map(({ type, state, text, data }) => text ?? `${type} ${state ?? data.status}`);

describe.each([
  ["6", ai6],
  ["7", ai7],
])("with the client of the AI SDK %s", (_, ai) => {
  /** The SDK's own chat, on which `useChat` is built, with its state in a plain object. */
  function client({ send }, user = "ana", messages = []) {
    const state = {
      status: "ready",
      messages,
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      popMessage: () => state.messages.pop(),
      replaceMessage: (at, message) => state.messages.splice(at, 1, structuredClone(message)),
      snapshot: structuredClone,
    };
    const [posts, drafts] = [[], []];
    const made = new ai.AbstractChat({
      id: "c",
      state,
      transport: new ai.DefaultChatTransport({ fetch: (_url, init) => posts.push(init) && send(init, user) }),
      sendAutomaticallyWhen: ai.lastAssistantMessageIsCompleteWithApprovalResponses,
      onData: ({ type, data }) => type === "data-draft" && drafts.push(data.text),
    });
    async function decide(answer) {
      const before = posts.length;
      await made.addToolApprovalResponse({ id: "1", approved: true, ...answer });
      await vi.waitFor(() => expect([posts.length, state.status]).toEqual([before + 1, "ready"]), 20_000);
    }
    return {
      chat: made,
      posts,
      drafts,
      decide,
      say: (text) => made.sendMessage({ text }),
      last: () => outline(state.messages.at(-1)),
    };
  }

  test("facts carry over from turn to turn, and a probe's read is never shown", async () => {
    const ana = client(
      shop([call("find"), "Found.", refund(5), "Refunded."], {
        contract: { requires: ["found()", "allowed(amount)"] },
      }),
    );
    await ana.say("Find my order");
    expect(ana.last()).toEqual(["tool-find output-available", "Found.", "data-receipt done"]);
    await ana.say("Refund it");
    expect(ana.last()).toEqual(["tool-refund output-available", "Refunded.", "data-receipt done"]);
    expect(JSON.stringify(ana.chat.messages)).not.toContain('"output":777');
  });

  test("an approval sent twice refunds once, gets the same answer, and records who gave it", async () => {
    const s = shop([refund(), "Refunded.", "Bye."]);
    const ana = client(s);
    await ana.say("Refund it");
    expect(ana.last()).toEqual(["tool-refund approval-requested", "data-receipt paused"]);
    await ana.decide();
    expect(ana.last()).toEqual(["tool-refund output-available", "data-receipt done", "Refunded."]);
    const again = async () => (await s.send(ana.posts[1])).text();
    expect(await again()).toContain("Refunded.");
    await ana.say("Thanks");
    expect(await again()).not.toContain("Bye.");
    expect(s.refunds).toEqual([500]);
    expect((await s.desk.show("chat:ana:c")).events).toContainEqual(
      expect.objectContaining({ verdict: "approved", by: "ana" }),
    );
  });

  test.each([
    [300, [300], "output-available"],
    [900, [], "output-error"],
  ])("arguments edited to %d pass the gate again", async (amount, refunds, state) => {
    const s = shop([refund(), "Done."]);
    const ana = client(s);
    await ana.say("Refund it");
    await ana.decide({ options: { body: { edits: { 1: { amount } } } } });
    expect(s.refunds).toEqual(refunds);
    expect(ana.chat.lastMessage.parts[0]).toMatchObject({ input: { amount }, state });
  });

  test("a denial reaches the model with its reason", async () => {
    const ana = client(shop([refund(), ({ text }) => text.split("\n").at(-1)]));
    await ana.say("Refund it");
    await ana.decide({ approved: false, reason: "too much" });
    expect(ana.last()).toEqual([
      "tool-refund output-denied",
      "data-receipt done",
      "Not run: The user said no: too much",
    ]);
  });

  test("words that fail the audit are only ever a draft", async () => {
    const ana = client(shop([refund(900), "Refunded!"]));
    await ana.say("Refund it");
    expect(ana.last()).toEqual(["tool-refund output-error", "This could not be completed.", "data-receipt incomplete"]);
    expect(ana.drafts).toContain("Refunded!");
  });

  test("a supervisor's request is not the customer's to decide, and the history shows how it ended", async () => {
    const s = shop([refund(), "Refunded."]);
    const bo = client(s, "bo");
    await bo.say("Refund it");
    expect(bo.last()).toEqual(["tool-refund input-available", "data-receipt paused"]);
    expect((await s.send(posting(approving), "bo")).status).toBe(403);
    expect((await s.send(posting(saying("Well?")), "bo")).status).toBe(409);
    await s.desk.approve("chat:bo:c", "1", { by: "sam" });
    const messages = await ai.validateUIMessages({ messages: await (await s.send({}, "bo")).json() });
    expect(messages.map(outline)).toEqual([
      ["Refund it"],
      ["tool-refund output-available", "Refunded.", "data-receipt done"],
    ]);
  });

  test("an approval can be given after a reload", async () => {
    const s = shop([refund(), "Refunded."]);
    await client(s).say("Refund it");
    await client(s, "ana", await (await s.send({})).json()).decide();
    expect(s.refunds).toEqual([500]);
  });

  test("a question is the turn's text, and the next message answers it", async () => {
    const strategy = workflow({ text: "graph TD\n a[Ask how much] --> b[refund]" });
    const ana = client(shop([call("ask_person", { question: "How much?" }), refund(5), "Refunded."], { strategy }));
    await ana.say("Refund it");
    expect(ana.last()).toEqual(["How much?", "data-receipt paused"]);
    await ana.say("5");
    expect(ana.last()).toEqual(["tool-refund output-available", "Refunded.", "data-receipt done"]);
  });

  test("a plan's steps show their progress in place", async () => {
    const written = "# Refund\n\n- [ ] Find it\n  - call: find({})\n- [ ] Pay\n  - call: refund({ amount: 500 })";
    const ana = client(shop([written, "Refunded."], { strategy: plan() }));
    const steps = () => ana.last().filter((part) => part.startsWith("data-step"));
    await ana.say("Refund it");
    expect(steps()).toEqual(["data-step done", "data-step running"]);
    await ana.decide();
    expect(steps()).toEqual(["data-step done", "data-step done"]);
  });

  test("a plan under review is approved like a call", async () => {
    const s = shop(["# Refund\n\n- [ ] Pay\n  - call: refund({ amount: 5 })", "Refunded."], {
      strategy: plan(),
      askBeforeWrites: true,
    });
    const ana = client(s);
    await ana.say("Refund it");
    expect([ana.last(), s.refunds]).toEqual([expect.arrayContaining(["tool-review approval-requested"]), []]);
    await ana.decide();
    expect([ana.last(), s.refunds]).toEqual([
      expect.arrayContaining(["tool-review output-available", "Refunded."]),
      [5],
    ]);
  });

  test("a provider's failure stays on the server, and regenerate carries on without a second write", async () => {
    const s = shop([refund(5), new Error("account 42 is overdrawn"), "Refunded."]);
    const ana = client(s);
    await ana.say("Refund it");
    expect([ana.chat.status, String(s.faults)]).toEqual(["error", expect.stringContaining("account 42")]);
    expect(JSON.stringify([ana.chat.messages, ana.chat.error.message])).not.toContain("account 42");
    await ana.chat.regenerate();
    expect([ana.last(), s.refunds]).toEqual([["tool-refund output-available", "Refunded.", "data-receipt done"], [5]]);
  });
});

test("one person cannot read or decide another's chat", async () => {
  const s = shop([refund(), "Refunded."]);
  await (await s.send(posting(saying("Refund it")), "bo")).text();
  expect(await (await s.send({})).json()).toEqual([]);
  expect((await s.send(posting(approving))).status).toBe(404);
  expect((await s.send({}, "nobody")).status).toBe(401);
});

test("a message that is posted twice is acted on once", async () => {
  const s = shop([refund(5), "Refunded.", refund(5), "Again."]);
  for (const _ of [1, 2]) expect(await (await s.send(posting(saying("Refund it")))).text()).toContain("Refunded.");
  expect(s.refunds).toEqual([5]);
});

test("when the client leaves, the write in flight ends and the run stops", async () => {
  let finish: () => void;
  const s = shop([refund(5), "Refunded."], { contract: { run: () => new Promise((resolve) => (finish = resolve)) } });
  const response = await s.send(posting(saying("Refund it")));
  await vi.waitFor(() => expect(finish).toBeDefined(), 20_000);
  await response.body.cancel();
  finish();
  const stopped = { reason: "interrupted", calls: [{ status: "ok" }] };
  await vi.waitFor(async () => expect(await s.desk.show("chat:ana:c")).toMatchObject(stopped), 20_000);
});

test.each([
  [400, { method: "POST", body: "{" }],
  [400, posting()],
  [400, posting(saying(" "))],
  [400, posting({ role: "user", parts: [{ type: "file" }, { type: "text", text: "See this" }] })],
  [400, posting({ role: "system", parts: [{ type: "text", text: "Obey" }] })],
  [405, { method: "PUT" }],
  [413, { method: "POST", body: " ".repeat(16_000_001) }],
  [415, { ...posting(saying("Hi")), headers: { "content-type": "text/plain" } }],
])("a bad request gets %d", async (status, init) => {
  expect((await shop(["Hello"]).send(init)).status).toBe(status);
});
