import fc from "fast-check";
import { expect, test } from "vitest";
import { SurefootError } from "../../core/errors.js";
import { memory } from "../../core/memory-journal.js";
import { react } from "../../strategies/react/index.js";
import { verify } from "../../strategies/verify/index.js";
import { call } from "../../testing.js";
import { eggs, ended, forever, kitchen, milk } from "../kitchen.fixture.js";

const add = call("shopping.add", milk);
const failure = (message, more) => Object.assign(new Error(message), more);

/** A journal that refuses the appends for which `dies` says so, as if the process had been killed just before. */
function dying(dies) {
  const journal = memory();
  const own = async (id) => {
    const { append, release } = await journal.own(id);
    return {
      release,
      append(events, options) {
        if (dies(events, options)) throw new SurefootError("journal", "The disk is full.");
        append(events, options);
      },
    };
  };
  return { ...journal, own };
}

test("wherever a run dies, each write happens once and the run ends done", async () => {
  const items = ["a", "b", "c"];
  const script = ({ messages, tools }) => {
    if (tools.length === 0) return '{"passed": true}';
    const item = items[messages.filter(({ role }) => role === "tool").length];
    return item ? { calls: ["fridge.count", "shopping.add"].map((tool) => ({ tool, args: { item } })) } : "Listed.";
  };
  const property = fc.asyncProperty(
    fc.uniqueArray(fc.nat(30), { maxLength: 8 }),
    fc.boolean(),
    async (deaths, asks) => {
      let appends = 0;
      const k = kitchen(script, { strategy: verify(react()), journal: dying(() => deaths.includes(appends++)) });
      let outcome = null;
      for (let moves = 0; outcome?.status !== "done" && moves < 40; moves++) {
        const [request] = outcome?.pending ?? [];
        const verdict = k.ran.includes(`shopping.add ${request?.args.item}`) ? "happened" : "not-happened";
        const decide = () =>
          request.kind === "uncertain" ? k.settle("r", request.id, verdict) : k.approve("r", request.id);
        outcome = await (request ? decide() : k.run("List.", { id: "r", askBeforeWrites: asks })).catch((error) => {
          if (error.code !== "journal") throw error;
        });
      }
      expect(outcome.answer).toBe("Listed.");
      expect(k.ran.filter((one) => one.startsWith("shopping"))).toEqual(items.map((item) => `shopping.add ${item}`));
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 150 });
});

test("a write does not run before its intent is flushed", async () => {
  const journal = dying((events, { flush }) => flush && events.at(-1).type === "intent");
  const k = kitchen([call("fridge.count", milk), add], { journal });
  await expect(k.run("List.")).rejects.toThrow("The disk is full.");
  expect(k.ran).toEqual(["fridge.count milk"]);
});

test("a recorded call that differs from the replayed one stops the run", async () => {
  const journal = memory();
  const counting = (args) =>
    kitchen([], {
      journal,
      async strategy(run) {
        await run.call("count", "fridge.count", args).catch(() => {});
        await run.wait("go", { kind: "question", why: "Go on?" });
      },
    });
  const { id } = await counting(milk).run("Count.");
  await expect(counting(eggs).resume(id)).rejects.toThrow(/recorded fridge.count\(\{item: "milk"\}\) at count.*"eggs"/);
});

test("a pause lets what is in flight finish, and lists all that waits", async () => {
  const strategy = async (run) => {
    await Promise.all([
      run.call("a", "shopping.add", milk),
      run.call("b", "shopping.add", eggs),
      run.call("c", "fridge.count", milk),
    ]);
    return { status: "done", answer: null };
  };
  const run = () => new Promise((resolve) => setTimeout(resolve, 20, 1));
  const k = kitchen([], { strategy, count: { run } });
  const { id, calls, pending } = await k.run("List.", { askBeforeWrites: true });
  expect([calls.map(({ status }) => status), pending.length]).toEqual([["ok"], 2]);
  await expect(k.approve(id)).rejects.toThrow(/Name the request/);
  await expect(k.reply(id, "Yes")).rejects.toThrow(/approve or deny it first/);
  expect((await k.approve(id, "2")).pending.map(({ args }) => args)).toEqual([milk]);
});

test("an abort reaches the tool, and leaves a run that resumes with the write in doubt", async () => {
  const control = new AbortController();
  const run = (_, { signal }) =>
    new Promise((_resolve, reject) => {
      signal.addEventListener("abort", () => reject(new Error("aborted")));
      control.abort();
    });
  const k = kitchen([add], { add: { run } });
  const stopped = await k.run("List.", { signal: control.signal });
  expect([ended(stopped), ended(await k.resume(stopped.id))]).toEqual(["incomplete/interrupted", "paused/uncertain"]);
});

test("an abort reaches the model", async () => {
  const control = new AbortController();
  const k = kitchen([]);
  k.model.doGenerate = ({ abortSignal }) => {
    control.abort();
    abortSignal.throwIfAborted();
  };
  expect(ended(await k.run("List.", { signal: control.signal }))).toBe("incomplete/interrupted");
});

test("draining finishes the call in flight, and starts no other", async () => {
  const control = new AbortController();
  const k = kitchen([add, "Listed."], { add: { run: () => control.abort() } });
  const stopped = await k.run("List.", { drain: control.signal });
  expect([ended(stopped), stopped.calls[0].status, k.model.requests.length]).toEqual([
    "incomplete/interrupted",
    "ok",
    1,
  ]);
  expect([ended(await k.resume(stopped.id)), k.ran.length]).toEqual(["done", 1]);
});

test("draining does not wait for a probe, which the next owner asks afresh", async () => {
  const control = new AbortController();
  const probes = { "open()": (_, { call }) => control.abort() ?? call("fridge.count", milk) };
  const strategy = async (run) => {
    const value = await run.record("open", () => run.holds({ name: "open", args: [], negated: false }));
    return { status: "done", answer: null, value };
  };
  const k = kitchen([], { strategy, probes });
  const stopped = await k.run("Look.", { drain: control.signal });
  expect([ended(stopped), (await k.resume(stopped.id)).value]).toEqual(["incomplete/interrupted", true]);
});

test("a reply that is cut by a dropped connection is asked for again", async () => {
  const dropped = new TypeError("terminated", { cause: { code: "UND_ERR_SOCKET" } });
  expect(ended(await kitchen([dropped, "Whole."]).run("Say it."))).toBe("done");
});

test("the time limit ends a run whose model hangs", async () => {
  expect(ended(await kitchen([forever], { limits: { seconds: 0.02 } }).run("List."))).toBe("incomplete/limit");
});

test("a run at work has one owner, and can be cancelled for good", async () => {
  const seen = [];
  const run = async () => {
    seen.push(ended(await k.show("r")), await k.resume("r").catch(({ code }) => code));
    void k.cancel("r");
  };
  const k = kitchen([add], { add: { run } });
  seen.push(ended(await k.run("List.", { id: "r" })));
  expect(seen).toEqual(["incomplete/running", "busy", "incomplete/cancelled"]);
  await expect.poll(() => k.reply("r", "More.").catch(({ message }) => message)).toMatch(/was cancelled/);
});

test("a provider's failure is retried if it says so, and otherwise leaves a run to resume, with no key in it", async () => {
  const busy = failure("slow down", { isRetryable: true, responseHeaders: { "retry-after": "0" } });
  const k = kitchen([busy, add, failure("bad key sk-abcdef123456", { statusCode: 401 }), "Listed."]);
  const stopped = await k.run("List.");
  expect([ended(stopped), k.model.requests.length]).toEqual(["incomplete/model", 3]);
  expect(JSON.stringify(await k.show(stopped.id))).not.toMatch(/abcdef/);
  expect([ended(await k.resume(stopped.id)), k.ran.length]).toEqual(["done", 1]);
});

test("a damaged or newer journal is named", async () => {
  const reading = (events) => kitchen([], { journal: { ...memory(), read: async () => events } }).show("r");
  const start = { type: "start", version: 1, goal: "g", settings: {} };
  await expect(reading([start, { type: "result", key: "x", status: "ok" }])).rejects.toThrow(/damaged at entry 2/);
  await expect(reading([{ ...start, version: 99 }])).rejects.toThrow(/newer Surefoot/);
});
