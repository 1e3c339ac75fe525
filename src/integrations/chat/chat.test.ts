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

function shop(script, { contract = {}, askBeforeWrites = false, statement, ...options } = {}) {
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
    statement,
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
const saying = (text, id?) => ({ id, role: "user", parts: [{ type: "text", text }] });
const approving = {
  role: "assistant",
  parts: [{ type: "tool-refund", state: "approval-responded", approval: { id: "1", approved: true } }],
};
const receiptOf = ({ parts }) => parts.find(({ type }) => type === "data-receipt").data;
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
      onData: ({ type, data }) => type === "data-draft" && drafts.push(data),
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
      "Not done: refund({amount: 500}). The user said no: too much",
    ]);
  });

  test("words that fail the audit are only ever a draft", async () => {
    const ana = client(shop([refund(900), "Refunded!"]));
    await ana.say("Refund it");
    expect(ana.last()).toEqual([
      "tool-refund output-error",
      "This could not be completed.",
      "Not done: refund({amount: 900}). A precondition fails: allowed(900) does not hold.",
      "data-receipt incomplete",
    ]);
    expect(ana.drafts).toContainEqual(expect.objectContaining({ text: "Refunded!" }));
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

  test("a turn that was cut short says what it did", async () => {
    const ana = client(shop([refund(5), new Error("down")]));
    await ana.say("Refund it");
    expect(ana.last().slice(1, 3)).toEqual(["This reply was cut short.", "Done: refund({amount: 5})."]);
  });

  test("an edit shows beside an answer that ignores it, in the stream and in the history", async () => {
    const s = shop([refund(), "Refunded 500."]);
    const ana = client(s);
    await ana.say("Refund it");
    await ana.decide({ options: { body: { edits: { 1: { amount: 150 } } } } });
    const why = "The approver changed it to refund({amount: 150}).";
    for (const message of [ana.chat.lastMessage, (await (await s.send({})).json()).at(-1)]) {
      expect(receiptOf(message)).toMatchObject({
        status: "done",
        notDone: [{ tool: "refund", args: { amount: 500 }, why }],
        writes: [{ args: { amount: 150 }, asked: { amount: 500 }, status: "done" }],
      });
      expect(message.parts.findLast(({ type }) => type === "text")).toMatchObject({
        text: `Not done: refund({amount: 500}). ${why}`,
        providerMetadata: { surefoot: { statement: true } },
      });
    }
  });

  test("a message has one statement, of its own writes", async () => {
    const statement = ({ writes }) => `Paid ${writes.map(({ args }) => args.amount)}.`;
    const ana = client(shop([refund(5), refund(), "Both.", refund(7), "One."], { statement }));
    const statements = () => ana.last().filter((part) => part.startsWith("Paid"));
    await ana.say("Refund both");
    await ana.decide();
    expect(statements()).toEqual(["Paid 5,500."]);
    await ana.say("And another");
    expect(statements()).toEqual(["Paid 7."]);
  });

  test("an undone write and its step never show as done, even if a question came between", async () => {
    const text = `# Refund
- [ ] Pay
  - call: refund({ amount: 5 })
  - undo: refund({ amount: -5 })
- [ ] Ask
  - ask: Anything else?
- [ ] Pay more
  - call: refund({ amount: 900 })`;
    const s = shop(["Unused"], { strategy: plan({ text }) });
    const ana = client(s);
    await ana.say("Refund it");
    await ana.say("No");
    expect(s.refunds).toEqual([5, -5]);
    expect(ana.last()).toContain(
      "Undone: refund({amount: 5}).\n\nNot done: refund({amount: 900}). A precondition fails: allowed(900) does not hold.",
    );
    const history = await ai.validateUIMessages({ messages: await (await s.send({})).json() });
    for (const { parts } of [ana.chat.lastMessage, history[1], history[3]]) {
      expect(parts.find(({ data }) => data?.title === "Pay").data.status).toBe("undone");
      expect(parts.find(({ input }) => input?.amount === 5).state).toBe("output-error");
    }
  });

  test("a message after a request has expired shows the denial and is answered", async () => {
    const ana = client(shop([refund(), "It expired.", "Hello."], { approvals: { expireHours: 1e-7 } }));
    await ana.say("Refund it");
    await ana.say("Well?");
    expect(ana.last()).toEqual(["tool-refund output-denied", "Hello.", "data-receipt done"]);
  });

  test("a reply that is retried and then regenerated streams its words once", async () => {
    const model = scripted(["Hello there."]);
    const errors = [{ code: 503 }, { code: 400 }];
    const { doStream } = model;
    model.doStream = async (request) => {
      const error = errors.shift();
      const broken = [
        { type: "text-delta", id: "t", delta: "Hel" },
        { type: "error", error },
      ];
      return error ? { stream: ReadableStream.from(broken) } : doStream(request);
    };
    const ana = client(shop([], { model }));
    await ana.say("Hi");
    await ana.chat.regenerate();
    expect(ana.drafts).toHaveLength(3);
    expect(ana.drafts.reduce((shown, { text, restart }) => (restart ? "" : shown) + text, "")).toBe("Hello there.");
  });
});

describe("after a turn was cut short", () => {
  async function refundsAfter(...messages) {
    const s = shop([
      refund(5),
      new Error("down"),
      ({ text }) => (/Refund it.*refund (it|more)/is.test(text) ? refund(5) : "Refunded."),
      "Done.",
    ]);
    for (const message of [saying("Refund it", "m1"), ...messages]) await (await s.send(posting(message))).text();
    return s;
  }

  test.each(["Refund it", " refund  IT\n"])("the same words, typed as %j, resume it", async (text) => {
    expect((await refundsAfter(saying(text, "m2"))).refunds).toEqual([5]);
  });

  test("the message that resumed it is known by its id from then on", async () => {
    const s = await refundsAfter(saying("Refund it", "m2"), saying("Refund it", "m2"));
    expect(await (await s.send({})).json()).toMatchObject([{ id: "m2" }, { role: "assistant" }]);
  });

  test("other words start a new turn", async () => {
    expect((await refundsAfter(saying("Refund more", "m2"))).refunds).toEqual([5, 5]);
  });
});

test.each([
  ["approved", (desk) => desk.approve("chat:ana:c"), "The supervisor approved the call."],
  ["changed", (desk) => desk.approve("chat:ana:c", "1", { args: { amount: 150 } }), "The supervisor changed the call"],
  ["denied", (desk) => desk.deny("chat:ana:c"), "The supervisor said no."],
])("the model is told who %s a call", async (_, decide, told) => {
  const s = shop([refund(), ({ text }) => text], { contract: { approver: "supervisor" } });
  await (await s.send(posting(saying("Refund it")))).text();
  expect((await decide(s.desk)).answer).toContain(told);
});

test("a statement that throws ends the stream with an error", async () => {
  const s = shop(["Hello."], { statement: ({ writes }) => writes[0].tool });
  expect(await (await s.send(posting(saying("Hi")))).text()).toContain('"type":"error"');
});

test("when the client leaves, a model that hangs is not waited for", async () => {
  const model = scripted(() => new Promise(() => {}));
  const s = shop([], { model });
  const response = await s.send(posting(saying("Hi")));
  await vi.waitFor(() => expect(model.requests).toHaveLength(1), 20_000);
  await response.body.cancel();
  await vi.waitFor(async () => expect((await s.desk.show("chat:ana:c")).reason).toBe("interrupted"), 20_000);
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
  const run = (_, { signal }) =>
    new Promise((resolve, reject) => {
      finish = resolve;
      signal.addEventListener("abort", reject);
    });
  const s = shop([refund(5), "Refunded."], { contract: { run } });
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
  [413, { method: "POST", body: " ".repeat(32_000_001) }],
  [415, { ...posting(saying("Hi")), headers: { "content-type": "text/plain" } }],
])("a bad request gets %d", async (status, init) => {
  expect((await shop(["Hello"]).send(init)).status).toBe(status);
});
