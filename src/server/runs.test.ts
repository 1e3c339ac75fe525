import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect, test } from "vitest";
import { call, scripted } from "../testing.js";
import { adding, serving, step } from "./server.fixture.js";

const pluck = (items: Record<string, unknown>[], name: string) => items.map((item) => item[name]);

test("a stream that is dropped resumes with no event lost or repeated", async () => {
  const { api, run, origin, headers, journal } = await serving();
  const id = await run({ plan: adding("milk") });
  const heard: unknown[] = [];
  let last = "0";
  async function listen(until: (event: { type: string; status?: string }) => boolean) {
    const { body } = await fetch(`${origin}/api/runs/${id}/events`, { headers: { ...headers, "Last-Event-ID": last } });
    for await (const message of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
      if (message.id === undefined) continue;
      last = message.id;
      heard.push(JSON.parse(message.data));
      if (until(JSON.parse(message.data))) return;
    }
  }
  await listen(({ type }) => type === "plan");
  const rest = listen(({ type, status }) => type === "stop" && status === "done");
  await api(`/runs/${id}/approve`, {});
  await rest;
  expect(heard).toEqual(await journal.read(id));
});

test("an approval sent twice writes once, and cannot be turned into a denial", async () => {
  const { api, run, stopped, writes } = await serving();
  const id = await run({ plan: adding("milk") + adding("eggs") });
  for (const _ of [1, 2]) {
    expect(await api(`/runs/${id}/approve`, { request: "1" })).toMatchObject({ http: 202 });
    await stopped(id);
  }
  expect((await api(`/runs/${id}/deny`, { request: "1" })).error.message).toMatch(/final/);
  expect(writes).toEqual(["milk"]);
});

test("an answer to a question that no longer waits is not taken for the next one", async () => {
  const { api, run, stopped } = await serving();
  const id = await run({ plan: step("First", "ask: Which?") + step("Second", "ask: Sure?") });
  await api(`/runs/${id}/reply`, { request: "1", text: "yes" });
  await stopped(id);
  expect(await api(`/runs/${id}/reply`, { request: "1", text: "yes" })).toMatchObject({ http: 400 });
  expect(pluck((await api(`/runs/${id}`)).pending, "why")).toEqual(["Sure?"]);
});

test("a step whose write was taken back is not shown as done", async () => {
  const { api, run } = await serving();
  const plan = adding("milk", 'undo: remove({ item: "milk" })') + adding("tea") + adding("caviar") + adding("eggs");
  const id = await run({ plan, yes: true });
  const { items } = await api(`/runs/${id}/plan?key=plan-1`);
  expect(pluck(items, "state")).toEqual(["undone", "done", "failed", "todo"]);
});

test("a run whose owner died in a write is interrupted everywhere, and its step is uncertain", async () => {
  const { api, run, journal } = await serving();
  const events = await journal.read(await run({ plan: adding("milk"), yes: true }));
  const head = { id: "dead", goal: "Dead", status: "incomplete", reason: "running", tokens: 0, started: 1, updated: 1 };
  const owner = await journal.own("dead");
  owner.append(events.slice(0, events.findIndex(({ type }) => type === "intent") + 1), { flush: true, head });
  const views = async () => [
    (await api("/runs?search=dead")).items[0].reason,
    (await api("/runs/dead")).reason,
    (await api("/runs/dead/plan?key=plan-1")).items[0].state,
    (await api("/runs/dead/timeline?only=writes")).items[0].state,
  ];
  expect(await views()).toEqual(["running", "running", "running", "running"]);
  expect(await api("/runs/dead/resume", {})).toMatchObject({ http: 409 });
  owner.release();
  expect(await views()).toEqual(["interrupted", "interrupted", "uncertain", "uncertain"]);
});

test("the pages of a long plan hold each step once, and its graph the same steps", async () => {
  const { api, run } = await serving();
  const titles = Array.from({ length: 130 }, (_, n) => `Count ${n} ${"x".repeat((n * 37) % 300)}`.trim());
  const id = await run({ plan: titles.map((title) => step(title, 'call: count({ item: "milk" })')).join("") });
  for (let offset = 0; offset < titles.length; offset += 13) {
    const page = `?key=plan-1&offset=${offset}&limit=13`;
    const { items, more } = await api(`/runs/${id}/plan${page}`);
    expect([pluck(items, "title"), more]).toEqual([titles.slice(offset, offset + 13), offset + 13 < titles.length]);
    expect(new Set(pluck(items, "result"))).toEqual(new Set(["1"]));
    expect(pluck((await api(`/runs/${id}/graph${page}`)).nodes, "line")).toEqual(pluck(items, "line"));
  }
});

test("the page of each turn is what the model was sent", async () => {
  const model = scripted([call("count", { item: "milk" }), call("count", { item: "eggs" }), "One of each."]);
  const { api, run } = await serving(model);
  const id = await run({ goal: "Count" });
  const thoughts = (await api(`/runs/${id}/timeline`)).items.filter(({ kind }) => kind === "thought");
  const pages = await Promise.all(thoughts.map(({ key }) => api(`/runs/${id}/page?key=${key}`)));
  expect(pluck(pages, "messages")).toEqual(pluck(model.requests, "messages"));
});

test("a run that was pruned is gone, and a new run with its id is not mixed with it", async () => {
  const { api, host, journal } = await serving(scripted(["Fine."]));
  await host.runner.run("First", { id: "same" });
  expect(await api("/runs/same")).toMatchObject({ goal: "First" });
  await journal.remove("same");
  await host.runner.run("Second", { id: "same" });
  expect(await api("/runs/same")).toMatchObject({ goal: "Second", answer: "Fine." });
  await journal.remove("same");
  expect(await api("/runs/same")).toMatchObject({ http: 404 });
});

test("the list pages, and puts what waits first", async () => {
  const { api, run } = await serving();
  const waiting = await run({ plan: adding("milk") });
  for (const item of ["a", "b"]) await run({ plan: adding(item), yes: true });
  expect(await api("/runs?limit=1")).toMatchObject({ items: [{ id: waiting }], more: true });
  expect(await api("/runs?limit=1&offset=2")).toMatchObject({ items: [{ status: "done" }], more: false });
  expect(await api("/runs?limit=many")).toMatchObject({ http: 400 });
});

test("a plan checked for a run may use the results of that run's steps", async () => {
  const { api, run } = await serving();
  const id = await run({ plan: step("Count", "id: milk", 'call: count({ item: "milk" })') });
  const text = adding("milk", "when: milk < 2");
  expect(await api("/check", { text })).toMatchObject({
    problems: [{ code: "unknown-name", line: 3 }],
    graph: { nodes: [{ state: "failed" }] },
  });
  expect(await api("/check", { text, run: id })).toMatchObject({ problems: [] });
});
