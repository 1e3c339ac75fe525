import { expect, test } from "vitest";
import { memory } from "../../core/memory-journal.js";
import { agent, session } from "../../index.js";
import { call, scripted } from "../../testing.js";

const input = { type: "object", properties: { to: { type: "array" } } };

/** Agents that pay once each time the user speaks. A copy of the journal has its own cache, as another process has. */
function bank(contract = {}) {
  const store = memory();
  const paid = [];
  const seen = { events: 0, failAppend: false };
  const journal = {
    ...store,
    async read(id, skip) {
      const events = await store.read(id, skip);
      seen.events += events.length;
      return events;
    },
    async own(id) {
      const owner = await store.own(id);
      // It keeps a copy, as a database does.
      const append = (events, options) =>
        seen.failAppend ? Promise.reject(new Error("Disk full.")) : owner.append(structuredClone(events), options);
      return { append, release: owner.release };
    },
  };
  const tools = [{ name: "pay", input, effect: "write", ...contract, run: ({ to }) => ({ count: paid.push(to) }) }];
  const model = scripted(({ messages }) => (messages.at(-1).role === "tool" ? "Paid." : call("pay", { to: ["ann"] })));
  const [here, elsewhere] = [journal, { ...store }].map((one) => agent({ model, tools, journal: one }));
  return { here, elsewhere, journal, tools, model, paid, seen };
}

async function talk(one, ...lines) {
  await one.run("Start", { id: "r" });
  for (const line of lines) await one.reply("r", line);
}

test("a later turn reads only the last event that it knows", async () => {
  const { here, seen } = bank();
  await talk(here, "Two", "Three");
  seen.events = 0;
  await here.reply("r", "Four");
  expect(seen.events).toBe(1);
});

test("a turn has what another process added", async () => {
  const { here, elsewhere, model } = bank();
  await talk(here, "Two");
  await elsewhere.reply("r", "From elsewhere");
  const outcome = await here.reply("r", "Four");
  const { events: _events, ...shown } = await elsewhere.show("r");
  expect(outcome).toEqual(shown);
  expect(model.requests.at(-1).text).toContain("From elsewhere");
});

test("a pruned run is not mistaken for a new one with its id", async () => {
  const { here, elsewhere, journal, model } = bank();
  await talk(here, "Old words");
  await journal.remove("r");
  await talk(elsewhere, "New words", "More");
  await here.reply("r", "Last");
  expect(model.requests.at(-1).text).not.toContain("Old words");
});

test("what the journal failed to take is forgotten", async () => {
  const { here, seen, model } = bank();
  await talk(here, "Two");
  seen.failAppend = true;
  await expect(here.reply("r", "Lost words")).rejects.toThrow("Disk full.");
  seen.failAppend = false;
  await here.reply("r", "Three");
  expect(model.requests.at(-1).text).not.toContain("Lost words");
});

test("to change an outcome does not change what is approved", async () => {
  const { here, paid } = bank({ approval: true });
  await talk(here);
  await here.approve("r");
  const { pending } = await here.reply("r", "Again");
  pending[0].args.to.push("eve");
  await here.approve("r");
  expect(paid).toEqual([["ann"], ["ann"]]);
});

test("a replay gets a result as it was recorded, whatever the strategy did to it", async () => {
  const { journal, tools } = bank();
  const counts = [];
  async function strategy(run) {
    const { value } = await run.call("first", "pay", { to: [] });
    counts.push(value.count);
    await run.execution.commit();
    value.count += 100;
    await run.call("second", "ask", {});
    return { status: "done", answer: "Done." };
  }
  const ask = { name: "ask", effect: "write", approval: true, run: () => "ok" };
  const one = agent({ tools: [...tools, ask], journal, strategy });
  await talk(one);
  await one.approve("r");
  await one.reply("r", "Again");
  await one.approve("r");
  expect(counts).toEqual([1, 1, 2, 2]);
});

test("a session's resent call gets its result as it was recorded", async () => {
  const { journal, tools } = bank();
  const send = () => session({ tools, journal, id: "s" }).call("pay", { to: [] }, { id: "c" });
  await send();
  (await send()).value.count = 100;
  expect((await send()).value).toEqual({ count: 1 });
});

test("damage among the new events is reported as damage", async () => {
  const { here, journal } = bank();
  await talk(here, "Two");
  const owner = await journal.own("r");
  await owner.append([{ type: "result", key: "unknown", status: "ok", at: 1 }], {});
  await owner.release();
  await expect(here.reply("r", "Three")).rejects.toThrow(/is damaged at entry/);
});
