import fc from "fast-check";
import { expect, test } from "vitest";
import { call } from "../../testing.js";
import { eggs, ended, kitchen, milk } from "../kitchen.fixture.js";
import { contextAt } from "./context-at.js";
import { clipBytes } from "./observation.js";

const count = call("fridge.count", milk);
const failure = (message, more) => Object.assign(new Error(message), more);

test("a page only grows, through refusals, challenges and a reply, and can be rebuilt from the journal", async () => {
  const script = [
    { reasoning: "First count.", ...count },
    call("no such!", "[1]"),
    "",
    "One.",
    call("shopping.add", eggs),
    "Ok.",
  ];
  const k = kitchen(script);
  const { id } = await k.run("Count.", { onEvent() {} });
  await k.reply(id, "List eggs.");
  const { requests } = k.model;
  for (const [n, { messages, tools }] of requests.slice(1).entries()) {
    expect(messages.slice(0, requests[n].messages.length)).toEqual(requests[n].messages);
    expect(tools).toEqual(requests[n].tools);
  }
  expect(requests.at(-1).text).toMatch(/First count\..*no_such_\(\{\}\).*One\.\nList eggs\./s);
  const { events } = await k.show(id);
  const pages = events.filter(({ type }) => type === "ask").map(({ key }) => contextAt(id, events, key).messages);
  expect(pages).toEqual(requests.map(({ messages }) => messages));
});

test("a full page gives way to a fresh one with the goal, the writes and the latest observations", async () => {
  const script = (_, n) =>
    n === 1 ? call("shopping.add", { item: "saffron" }) : n > 40 ? "Read." : call("fridge.count", { item: `${n}` });
  const k = kitchen(script, { window: 3000, count: { run: ({ item }) => `第${item}页${"奶".repeat(300)}` } });
  expect(ended(await k.run("把账本读完。"))).toBe("done");
  for (const [n, { text, messages }] of [...k.model.requests.entries()].slice(2)) {
    expect(text).toMatch(new RegExp(`把账本读完.*saffron.*第${n}页`, "s"));
    expect(Buffer.byteLength(JSON.stringify(messages)) / 4).toBeLessThan(3000);
  }
});

test("a provider that finds the page too long gets a fresh, smaller one", async () => {
  const script = ({ text }, n) => {
    if (text.length > 4000) return failure("maximum context length exceeded", { statusCode: 400 });
    return n > 30 ? "Read." : call("fridge.count", { item: `${n}` });
  };
  expect(ended(await kitchen(script, { count: { run: () => "x".repeat(500) } }).run("Read."))).toBe("done");
});

test("a large result shows its head and tail, and the rest can be read and searched", async () => {
  const log = `start${"-".repeat(100_000)}Needle${"-".repeat(100_000)}end`;
  const script = [
    count,
    call("read_result", { call: 1, find: "needle" }),
    call("read_result", { call: 1, from: 100_005 }),
    "Found.",
  ];
  const k = kitchen(script, { window: 8000, count: { run: () => log } });
  expect((await k.run("Find it.")).calls).toHaveLength(1);
  expect(k.model.requests[1].text).toMatch(/start-+\n.*read_result with call 1.*\n-+end/);
  expect(k.model.requests[3].text).toMatch(/At 100005: -+Needle.*Characters 100005 to \d+ of 200014:\nNeedle/s);
});

test("a small model is shown a built-in tool only once it has a use", async () => {
  const shown = async (window, script, options) => {
    const k = kitchen([...script, "Done."], { window, ...options });
    await k.run("Go.");
    return k.model.requests.map(({ tools }) => tools.includes("read_result") && tools.includes("replace_write"));
  };
  const long = { count: { run: () => "x".repeat(9000) } };
  const failing = { add: { run: () => Promise.reject(new Error("full")) } };
  const writes = [call("shopping.add", milk), call("shopping.remove", milk)];
  expect(await shown(32_000, [count])).toEqual([true, true]);
  expect(await shown(8000, [count])).toEqual([false, false]);
  expect(await shown(8000, [count], long)).toEqual([false, true]);
  expect((await shown(8000, writes, failing)).slice(0, 4)).toEqual([false, false, true, true]);
});

test("a small model sees what it read before its write runs, and what a call did before it repeats it", async () => {
  const ran = async (window, ...tools) => {
    const k = kitchen([{ calls: tools.map((tool) => ({ tool, args: milk })) }, "Done."], { window });
    await k.run("Go.");
    return k.ran.map((line) => line.split(" ")[0]);
  };
  const [read, write] = ["fridge.count", "shopping.add"];
  expect(await ran(8000, read, write)).toEqual([read]);
  expect(await ran(8000, write, read, write)).toEqual([write, read]);
  expect(await ran(8000, write, write)).toEqual([write]);
  expect(await ran(32_000, read, write)).toEqual([read, write]);
});

test("a probe's read cannot be fetched by the model", async () => {
  const options = {
    add: { requires: ["ok()"] },
    probes: { "ok()": 'fridge.count({ item: "x" })' },
    count: { run: () => "secret" },
  };
  const k = kitchen([call("shopping.add", milk), call("read_result", { call: 1 }), "Done."], options);
  await k.run("List.");
  expect(k.model.requests[2].text).not.toMatch(/secret/);
});

test("an image goes as a file, and a model that cannot see gets the words alone", async () => {
  const run = (_, { attach }) => attach({ mediaType: "image/png", data: "AAAA" }) ?? "a login page";
  const k = kitchen([count, failure("no images here", { statusCode: 400 }), "A login page."], { count: { run } });
  expect(ended(await k.run("Look."))).toBe("done");
  const [, seeing, blind] = k.model.requests.map(({ messages }) => JSON.stringify(messages));
  expect(seeing).toContain('{"type":"file","mediaType":"image/png","data":"AAAA"}');
  expect([blind.includes("AAAA"), blind.includes("a login page")]).toEqual([false, true]);
});

test("a sealed page shows nothing that came from a tool", async () => {
  const strategy = async (run) => {
    await run.call("add", "shopping.add", milk);
    const writer = run.scope("outer", { notes: "POISON", feedback: "POISON" }).scope("writer", { sealed: true });
    return { status: "done", answer: (await writer.ask("write", { system: "Write." })).text };
  };
  const k = kitchen(["POISON"], { strategy, add: { run: () => "POISON" } });
  await k.reply((await k.run("List.")).id, "Again.");
  expect(k.model.requests.map(({ text }) => text).join()).not.toMatch(/POISON/);
});

test("clipping keeps whole characters, within the bytes", () => {
  const texts = fc.string({ unit: "grapheme", maxLength: 400, size: "max" });
  const property = fc.property(texts, fc.integer({ min: 1, max: 600 }), (text, bytes) => {
    const kept = clipBytes(text, bytes);
    return kept.isWellFormed() && Buffer.byteLength(kept) <= bytes + 9;
  });
  fc.assert(property, { seed: 1 });
});

test("a result's room grows with the window", async () => {
  const k = kitchen([count, "Read."], { window: 1_000_000, count: { run: () => "x".repeat(500_000) } });
  await k.run("Read.");
  expect(k.model.requests[1].text).toContain("x".repeat(500_000));
});
