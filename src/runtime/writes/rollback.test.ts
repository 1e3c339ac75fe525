// Promise 6: rollback takes back what ran.
import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { UncertainError } from "../../core/errors.js";
import { plan } from "../../strategies/plan/index.js";
import { react } from "../../strategies/react/index.js";
import { reflect } from "../../strategies/reflect/index.js";
import { verify } from "../../strategies/verify/index.js";
import { call, scripted } from "../../testing.js";
import { bank, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

const ROOM = { room: z.string().toUpperCase() };
const BOOK = 'book({ room: "a1" })';

function hotel(contract, step = BOOK, cancelling = {}) {
  const b = bank();
  const taxi = b.tool("taxi", {}, { run: inTurn(new Error("No driver.")) });
  const tools = [b.tool("book", ROOM, contract), b.tool("cancel", { room: z.string() }, cancelling), taxi];
  return { b, tools, ...agent({ tools, strategy: plan({ text: steps(step, "taxi({})") }) }) };
}

test("an undo gets the arguments that the write had", async () => {
  const h = hotel({ undo: "cancel({ room })" });
  await h.run("Book.");
  expect(h.b.got("cancel")).toEqual([{ room: "A1" }]);
});

test("an undo that needs the result of a settled write asks for it", async () => {
  const h = hotel({ undo: "cancel({ room: result.room })", run: inTurn(new UncertainError("Lost.")) });
  const settle = ({ id, pending }, options) => h.settle(id, pending[0].id, "happened", options);
  await settle(await settle(await h.run("Book.")), { result: { room: "B2" } });
  expect(h.b.got("cancel")).toEqual([{ room: "B2" }]);
});

test("a step's undo asks after an edit, and proposes the edited value", async () => {
  const h = hotel({ approval: true }, { call: BOOK, undo: 'cancel({ room: "a1" })' });
  const { pending } = await h.approve((await h.run("Book.")).id, undefined, { args: { room: "b2" } });
  expect(pending).toMatchObject([{ tool: "cancel", args: { room: "b2" } }]);
});

test("a step's undo that goes by the result follows an edit with nobody asked", async () => {
  const h = hotel({ approval: true, run: (args) => args }, { call: BOOK, undo: "cancel({ room: result.room })" });
  expect(ended(await h.approve((await h.run("Book.")).id, undefined, { args: { room: "b2" } }))).toBe(
    "incomplete/failed",
  );
  expect(h.b.got("cancel")).toEqual([{ room: "B2" }]);
});

test("a write two sub-agents down is undone with its own agent's tool", async () => {
  const { b, tools } = hotel({ undo: "cancel({ room })" });
  const asTool = (name, own, first) =>
    agent({ tools: own, model: scripted([first, "Done."]) }).asTool({ name, description: name });
  const clerk = asTool("clerk", tools.slice(0, 2), call("book", { room: "a1" }));
  const desk = asTool("desk", [clerk], call("clerk", { goal: "Book." }));
  const strategy = plan({ text: steps('desk({ goal: "Book." })', "taxi({})") });
  await agent({ tools: [desk, tools[2]], strategy }).run("Book.");
  expect(b.got("cancel")).toEqual([{ room: "A1" }]);
});

test.each([
  ["has no undo", {}, {}],
  ["could not be undone", { undo: "cancel({ room })" }, { run: inTurn(new Error("Closed.")) }],
])("the receipt names a write that %s", async (_, contract, cancelling) => {
  expect((await hotel(contract, BOOK, cancelling).run("Book.")).summary).toContain(
    'book({room: "A1"}) succeeded (still stands)',
  );
});

test("a failed undo is not made good by the equal undo of another write", async () => {
  const b = bank();
  const tools = [
    b.tool("book", ROOM, { undo: "cancel({ room })" }),
    b.tool("cancel", ROOM, { run: inTurn(new Error("Closed."), "ok") }),
    b.tool("taxi", {}, { run: inTurn(new Error("No driver.")) }),
  ];
  const { summary } = await agent({ tools, strategy: plan({ text: steps(BOOK, BOOK, "taxi({})") }) }).run("Book.");
  expect(summary).toContain('book({room: "A1"}) succeeded (still stands)');
});

test("a write that the plan has taken back itself is not undone again", async () => {
  const { b, tools } = hotel({ undo: "cancel({ room })" });
  await agent({ tools, strategy: plan({ text: steps(BOOK, 'cancel({ room: "A1" })', "taxi({})") }) }).run("Book.");
  expect(b.got("cancel")).toHaveLength(1);
});

test("a step's undo asks if its fallback ran with other arguments", async () => {
  const step = { call: BOOK, else: 'book({ room: "b2" })', undo: 'cancel({ room: "a1" })' };
  const { pending } = await hotel({ run: inTurn(new Error("Full."), "ok") }, step).run("Book.");
  expect(pending).toMatchObject([{ tool: "cancel", args: { room: "b2" } }]);
});

test("a plan that was sent back and then fails undoes the write that stood in for its step", async () => {
  const { b, tools } = hotel({ undo: "cancel({ room })" });
  const strategy = verify(plan({ revisions: 0 }), { model: scripted(["Fail: there is no taxi."]) });
  await agent({ tools, strategy, model: scripted([steps(BOOK), "Booked.", steps(BOOK, "taxi({})")]) }).run("Book.");
  expect(b.order()).toEqual(["book", "taxi", "cancel"]);
});

test("an undo asks if the result lacks one of its arguments, and does not fall back on a default", async () => {
  const b = bank();
  const tools = [
    b.tool("book", ROOM, { undo: "cancel({ room: result.room })", run: () => ({}) }),
    b.tool("cancel", { room: z.string().default("all") }),
    b.tool("taxi", {}, { run: inTurn(new Error("No driver.")) }),
  ];
  const { pending } = await agent({ tools, strategy: plan({ text: steps(BOOK, "taxi({})") }) }).run("Book.");
  expect(pending).toMatchObject([{ tool: "cancel", why: expect.stringContaining('no value for "room"') }]);
});

function trials(contract, cancelling) {
  const model = scripted([call("book", { room: "a1" }), call("concede", { answer: "No." }), "Done."]);
  return agent({ tools: hotel(contract, BOOK, cancelling).tools, model, strategy: reflect(react(), { lessons: 0 }) });
}

test("a run whose undo could not be worked out is not done", async () => {
  expect((await trials({ undo: "cancel({ room: result.a.b })" }).run("Book.")).status).toBe("incomplete");
});

test("a trial's undo that is denied is listed in notDone", async () => {
  const ours = trials({ undo: "cancel({ room })" }, { approval: true });
  expect((await ours.deny((await ours.run("Book.")).id)).notDone).toMatchObject([{ tool: "cancel" }]);
});
