// These run the built code, since a worker bundles its workflow from a JavaScript file.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger, Runtime } from "@temporalio/worker";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { postgres } from "../../../dist/adapters/postgres/index.js";
import { temporal, worker } from "../../../dist/adapters/temporal/index.js";
import { agent, plan, tool, UncertainError } from "../../../dist/index.js";
import { call, scripted } from "../../../dist/testing.js";
import { emptySchema, POSTGRES, sql, TEMPORAL, without } from "../postgres/postgres.fixture.js";

const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

test("an address that is no HOST:PORT is refused before anything is contacted", async () => {
  await expect(temporal({ address: "http://somewhere" })).rejects.toThrow(/must be HOST:PORT/);
  await expect(worker({ address: "" })).rejects.toThrow(/must be HOST:PORT/);
});

describe.skipIf(without("the tests on Temporal", POSTGRES, TEMPORAL))("on a real server", () => {
  const logs: string[] = [];
  let raw: Client;
  let workflowBundle: { code: string };
  beforeAll(async () => {
    const logger = new DefaultLogger("WARN", ({ message }) => logs.push(message));
    Runtime.install({ logger, telemetryOptions: { logging: { forward: {}, filter: { core: "WARN" } } } });
    raw = new Client({ connection: await Connection.connect({ address: TEMPORAL }) });
    const workflowsPath = fileURLToPath(new URL("../../../dist/adapters/temporal/workflow.js", import.meta.url));
    workflowBundle = await bundleWorkflowCode({ workflowsPath, logger });
  });
  afterAll(() => raw.connection.close());

  /** A sender, and workers whose model sends one secret parcel. `hold` can keep the call in flight. */
  async function office({ approval = false, hold = async (_: AbortSignal) => {} } = {}) {
    const url = await emptySchema();
    const [id, taskQueue] = [randomUUID(), randomUUID()];
    const journal = postgres(url);
    const sender = await temporal({ address: TEMPORAL, taskQueue, journal, heartbeatSeconds: 2 });
    onTestFinished(async () => void (await Promise.all([sender.close(), journal.close()])));
    const sent: string[] = [];
    const send = tool({
      name: "send",
      description: "Send a parcel",
      input: { type: "object", properties: { parcel: { type: "string" } } },
      effect: "write",
      approval,
      async run({ parcel }, { signal }) {
        sent.push(parcel);
        await hold(signal);
        return "secret receipt";
      },
    });
    const model = scripted(({ messages }) =>
      messages.some(({ role }) => role === "tool") ? "secret answer" : call("send", { parcel: "secret parcel" }),
    );
    function hire(changes = {}, more = {}) {
      const [stopper, own] = [new AbortController(), postgres(url)];
      const clerk = agent({ model, tools: [send], journal: own, ...changes });
      const options = { agent: clerk, address: TEMPORAL, taskQueue, signal: stopper.signal };
      const ended = worker({ ...options, ...more, tuning: { workflowBundle } }).finally(() => own.close());
      const stop = () => {
        stopper.abort();
        return ended;
      };
      onTestFinished(stop);
      return stop;
    }
    const workflow = raw.workflow.getHandle(id);
    /** The history as text, with its payloads decoded. */
    const history = async () =>
      JSON.stringify(await workflow.fetchHistory(), (key, value) =>
        key === "data" ? Buffer.from(value, "base64").toString() : value,
      );
    return { id, url, sender, journal, sent, hire, workflow, history };
  }

  test("a paused run holds no worker, goes on elsewhere once approved, and leaves no content in the history", async () => {
    const { id, sender, sent, hire, workflow, history } = await office({ approval: true });
    const stop = hire();
    const heard: string[] = [];
    const onEvent = ({ type }) => type !== "progress" && heard.push(type);
    expect(await sender.run("secret goal", { id, input: { a: "secret" }, onEvent })).toMatchObject({
      status: "paused",
    });
    expect(heard).toEqual(["start", "page", "ask", "request", "stop"]);
    await stop();
    expect((await workflow.describe()).raw.pendingActivities).toEqual([]);

    hire();
    await expect(sender.approve(id, "9")).rejects.toThrow(/has no request "9"/);
    const outcome = await sender.approve(id, undefined, { args: { parcel: "edited secret" } });
    expect(outcome).toMatchObject({ id, status: "done", answer: "secret answer" });
    expect(sent).toEqual(["edited secret"]);
    expect(await workflow.result()).toEqual({ status: "done", reason: null });
    expect(await history()).toContain("heartbeatSeconds");
    expect(await history()).not.toContain("secret");

    expect(await sender.run("secret goal", { id })).toEqual(outcome);
    expect((await sender.reply(id, "secret thanks")).usage.modelCalls).toBe(3);
    expect(await history()).not.toContain("secret");
  });

  /** A run that waits for the approval of a payment, whose schema only the worker has. */
  async function payment() {
    const place = await office();
    const paid: unknown[] = [];
    const input = z.object({
      amount: z.number().refine((amount) => amount % 5 === 0, "secret rule"),
      from: z.string().default("savings"),
    });
    const pay = tool({ name: "pay", input, effect: "write", approval: true, run: (args) => paid.push(args) });
    const stop = place.hire({ tools: [pay], strategy: plan({ text: "- Pay\n  - call: pay({ amount: 5 })" }) });
    await place.sender.run("Pay", { id: place.id });
    const decisions = async () => (await place.journal.read(place.id)).filter(({ type }) => type === "decision");
    return { ...place, paid, stop, decisions };
  }

  test("an edit that does not fit is refused before it is recorded, and the request can still be approved", async () => {
    const { id, sender, paid, decisions, history, url } = await payment();
    await expect(sender.approve(id, "1", { args: { amount: 7 } })).rejects.toThrow(/secret rule.*still waits/);
    expect(await decisions()).toEqual([]);
    expect(await sender.approve(id, undefined, { args: { amount: 10 }, by: "Ann" })).toMatchObject({ status: "done" });
    expect(paid).toEqual([{ amount: 10, from: "savings" }]);
    expect(await decisions()).toMatchObject([{ by: "Ann" }]);
    expect(await history()).not.toContain("secret");
    await soon(async () => expect(await sql(url, "SELECT id FROM surefoot_runs")).toEqual([{ id }]));
  });

  test("an edit is authorised as the worker's schema parses it", async () => {
    const { id, sender, decisions } = await payment();
    const authorize = ({ args }) => args.from !== "savings";
    await expect(sender.approve(id, "1", { args: { amount: 10 }, authorize })).rejects.toThrow(/someone else/);
    expect(await decisions()).toEqual([]);
    const outcome = await sender.approve(id, "1", { args: { amount: 10, from: "cash" }, authorize });
    expect(outcome.status).toBe("done");
  });

  test("an edit that is given up before a worker has checked it leaves the request waiting", async () => {
    const { id, sender, stop, url } = await payment();
    await stop();
    const outcome = await sender.approve(id, "1", { args: { amount: 10 }, signal: AbortSignal.timeout(300) });
    expect(outcome).toMatchObject({ status: "paused", pending: [{ id: "1" }] });
    expect(await sql(url, "SELECT id FROM surefoot_runs")).toEqual([{ id }]);
  });

  test("a denied write is in notDone", async () => {
    const { id, sender, hire } = await office({ approval: true });
    hire();
    await sender.run("Send it", { id });
    expect((await sender.deny(id)).notDone).toMatchObject([{ tool: "send", args: { parcel: "secret parcel" } }]);
  });

  test("a settlement's result reaches the next step, and not the history", async () => {
    const { id, sender, hire, history } = await office();
    const mailed: unknown[] = [];
    const tools = [
      tool({ name: "book", effect: "write", run: () => Promise.reject(new UncertainError("No reply came.")) }),
      tool({ name: "mail", effect: "write", input: z.object({ code: z.string() }), run: (args) => mailed.push(args) }),
    ];
    const text = "- Book\n  - call: book({})\n  - id: booking\n- Mail\n  - call: mail({ code: booking.code })";
    hire({ tools, strategy: plan({ text }) });
    const { pending } = await sender.run("Book it", { id });
    const outcome = await sender.settle(id, pending[0].id, "happened", { result: { code: "secret code" } });
    expect(outcome.status).toBe("done");
    expect(mailed).toEqual([{ code: "secret code" }]);
    expect(await history()).not.toContain("secret");
  });

  test("runs on several workers keep to one probed limit", async () => {
    const { sender, hire } = await office();
    let balance = 100;
    const takers = new Set<number>();
    for (const clerk of [1, 2]) {
      const withdraw = async () => {
        await new Promise((resolve) => setTimeout(resolve, 500));
        balance -= 60;
      };
      const look = () => takers.add(clerk) && balance;
      hire(
        {
          tools: [
            tool({ name: "balance", effect: "read", run: look }),
            tool({ name: "withdraw", effect: "write", requires: ["covered()"], run: withdraw }),
          ],
          probes: { "covered()": "balance({}) >= 60" },
          strategy: plan({ text: "- Withdraw\n  - call: withdraw({})" }),
        },
        { concurrency: 1 },
      );
    }
    const outcomes = await Promise.all([1, 2, 3, 4].map(() => sender.run("Withdraw")));
    expect(takers.size).toBe(2);
    expect(balance).toBe(40);
    expect(outcomes.filter(({ status }) => status === "done")).toHaveLength(1);
  });

  test("a decision can come as a bare signal, and a wrong one changes nothing", async () => {
    const { id, sender, sent, hire, workflow } = await office({ approval: true });
    hire();
    await sender.run("Send it", { id });
    for (const wrong of [null, { request: "9", verdict: "approved" }, { request: "1", verdict: "yes" }]) {
      await workflow.signal("decide", wrong);
    }
    await soon(() => expect(logs.filter((line) => line.startsWith("A decision was ignored"))).toHaveLength(3));
    expect(sent).toEqual([]);
    await workflow.signal("decide", { request: "1", verdict: "approved" });
    expect(await workflow.result()).toMatchObject({ status: "done" });
    expect(sent).toHaveLength(1);
  });

  test("a stopping worker finishes its call in flight and hands the run over", async () => {
    let finish = () => {};
    let aborted: boolean | undefined;
    const hold = async (signal: AbortSignal) => {
      await new Promise<void>((resolve) => (finish = resolve));
      aborted = signal.aborted;
    };
    const { id, sender, sent, hire } = await office({ hold });
    const stop = hire();
    const outcome = sender.run("Send it", { id });
    await soon(() => expect(sent).toHaveLength(1));
    const stopped = stop();
    setTimeout(finish, 1500);
    await stopped;
    expect(await sender.show(id)).toMatchObject({ reason: "interrupted", calls: [{ status: "ok" }] });
    hire();
    expect(await outcome).toMatchObject({ status: "done" });
    expect([sent.length, aborted]).toEqual([1, false]);
  });

  test("cancel reaches a call in flight, and ends a run that no worker has taken", async () => {
    const hold = (signal: AbortSignal) =>
      new Promise<void>((resolve) => signal.addEventListener("abort", () => resolve()));
    const { id, sender, sent, hire, workflow } = await office({ hold });
    expect(await sender.cancel(await sender.submit("Never mind"))).toMatchObject({ reason: "cancelled" });
    hire();
    await sender.submit("Send it", { id });
    await soon(() => expect(sent).toHaveLength(1));
    expect(await sender.cancel(id)).toMatchObject({ reason: "cancelled" });
    await soon(async () => expect((await workflow.describe()).status.name).toBe("CANCELLED"));
    expect(sent).toHaveLength(1);
  });

  test("a follower hears that no worker is there, and a worker's fault stays out of the history", async () => {
    const { id, sender, hire, history } = await office();
    const news: string[] = [];
    const outcome = sender.run("Send it", {
      id,
      onEvent: (event) => event.type === "progress" && news.push(event.text),
    });
    await soon(() => expect(news[0]).toMatch(/Waiting for a worker/));
    const stop = hire({ strategy: () => Promise.reject(new Error("secret fault")) });
    await expect(outcome).rejects.toThrow(/gave up on the run.*Its log says why/);
    expect(logs).toContain("secret fault");
    expect(await history()).not.toContain("secret");
    await stop();
    hire();
    expect(await sender.resume(id)).toMatchObject({ status: "done" });
  });

  test("a schedule starts runs from the latest of its accepted definitions", async () => {
    const { id, sender, journal, hire } = await office();
    await sender.schedule(id, "An old goal", { cron: "0 0 1 1 *" });
    const schedule = raw.schedule.getHandle(id);
    onTestFinished(() => schedule.delete());
    await sender.schedule(id, "A secret goal", { cron: "0 0 2 1 *", input: { to: "Ann" } });
    await expect(sender.schedule(id, "A refused goal", { cron: "often" })).rejects.toThrow(/Check the times/);
    expect(await journal.list({ limit: 9 })).toEqual([]);
    hire();
    await schedule.trigger();
    await soon(async () => expect(await journal.list({ limit: 9 })).toMatchObject([{ status: "done" }]));
    const [head] = await journal.list({ limit: 1 });
    expect(head.id).toMatch(new RegExp(`^${id}-\\d{4}`));
    expect((await journal.read(head.id))[0]).toMatchObject({
      goal: "A secret goal",
      settings: { input: { to: "Ann" } },
    });
    expect(JSON.stringify((await schedule.describe()).action)).not.toContain("secret");
  });
});
