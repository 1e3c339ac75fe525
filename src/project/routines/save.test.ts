import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent, resolveAgent } from "../../agent.js";
import { bank, ID, steps } from "../../runtime/bank.fixture.js";
import { call, scripted } from "../../testing.js";
import { writeRoutine } from "./save.js";

const LATE = [
  { id: "A7", total: 30 },
  { id: "B2", total: 12 },
];
const refunds = LATE.map(({ id, total }) => call("refund", { id, amount: total }));

async function saving(kind, drafts, made = refunds) {
  const b = bank();
  const tools = [
    b.tool("late", {}, { effect: "read", run: () => LATE }),
    b.tool("order", ID, { effect: "read", run: ({ id }) => LATE.find((one) => one.id === id) }),
    b.tool("refund", { ...ID, amount: z.number(), note: z.string().default("late") }),
    b.tool("diff", {}, { effect: "read", run: () => "-timeout = 30\n+timeout = 2" }),
    b.tool("open", { name: z.string() }, { run: ({ name }) => `Opened ${name}` }),
    b.tool("report", { text: z.string().optional(), total: z.number().optional() }),
  ];
  const desk = agent({ tools, model: scripted([call("late"), ...made, "Done."]) });
  const { id, events } = await desk.show((await desk.run("Refund the late orders.", { input: { desk: "north" } })).id);
  const [ran, model] = [b.order().length, scripted(drafts)];
  const saved = await writeRoutine(id, events, kind, await resolveAgent({ tools, model }));
  return { ...saved, model, realCalls: b.order().length - ran };
}

const LOOP = "for (const { id, total } of await late({})) await refund({ id, amount: total });";
const COPIED = 'await refund({ id: "A7", amount: 30 }); await refund({ id: "B2", amount: 12 });';

test.each([
  ["program", LOOP],
  [
    "plan",
    steps({ id: "orders", call: "late({})" }, { for: "o of orders", call: "refund({ id: o.id, amount: o.total })" }),
  ],
])("a %s that works its values out is saved, and no real tool runs", async (kind, draft) => {
  expect(await saving(kind, [draft])).toMatchObject({ text: expect.stringContaining("refund("), realCalls: 0 });
});

test.each([
  ["copies every value", COPIED, /writes the same when "A7"/],
  ["copies one value", LOOP.replace("amount: total", "amount: total > 20 ? 30 : total"), /writes the same when "30"/],
  ["writes in another order", LOOP.replace("await late({})", "(await late({})).reverse()"), /write 1 is .*B2/],
  ["writes more", `${LOOP} await report({});`, /write 3 is report/],
  ["writes less", "await late({});", /write 1 is none/],
  ["needs a model", `await ask("Well?"); ${LOOP}`, /no model/],
  ["the model says would need judgement", '{"needsJudgement": "The notes are free text."}', /judgement.*free text/],
  ["calls no such tool", "await refnd({});", /refnd/],
])("a routine that %s is refused", async (_, draft, why) => {
  expect((await saving("program", [draft])).why).toMatch(why);
});

test("an id that was copied into a read is found too", async () => {
  const draft = 'const o = await order({ id: "A7" }); await refund({ id: "A7", amount: o.total });';
  expect((await saving("program", [draft], [call("order", { id: "A7" }), refunds[0]])).why).toMatch(/"A7"/);
});

test.each([
  ["a total", { total: 42 }, "{ total: 42 }", "{ total: (await late({})).reduce((sum, o) => sum + o.total, 0) }"],
  ["an input", { text: "north" }, '{ text: "north" }', "{ text: input.desk }"],
])("%s that was copied goes back to the model", async (_, args, copied, computed) => {
  const drafts = [copied, computed].map((given) => `await report(${given});`);
  expect((await saving("program", drafts, [call("report", args)])).text).toContain(computed);
});

test("a value that an earlier write only echoed need not be taken from its result", async () => {
  const draft = 'const name = "batch" + (await late({})).length; await open({ name }); await report({ text: name });';
  const made = [call("open", { name: "batch2" }), call("report", { text: "batch2" })];
  expect((await saving("program", [draft], made)).text).toContain(draft);
});

test("a line that was copied from a diff goes back to the model, and one that is read from it is saved", async () => {
  const drafts = ['"timeout = 30"', '(await diff({})).split("\\n")[0].slice(1)'].map(
    (text) => `await report({ text: ${text} });`,
  );
  const made = [call("diff"), call("report", { text: "timeout = 30" })];
  expect((await saving("program", drafts, made)).text).toContain(drafts[1]);
});

test("a long path with a space in it is not prose", async () => {
  const name = "/home/desk/shared/reports/spring/late parcels.txt";
  const draft = `await open({ name: "${name}" });`;
  expect((await saving("program", [draft], [call("open", { name })])).text).toContain(draft);
});

test("a run that wrote a model's prose is refused, with no model call", async () => {
  const prose = call("report", {
    text: "Sadly two parcels got stuck in snow, so we apologised and paid both customers.",
  });
  const { why, model } = await saving("program", [LOOP], [prose]);
  expect(why).toMatch(/prose/);
  expect(model.requests).toEqual([]);
});

describe("a run that read more than its routine needs", () => {
  async function save(made, draft, { goal = "Open what is in inbox/.", ...options } = {}) {
    let opened = 0;
    const read = (name, run, input = {}) => ({ name, effect: "read", input: z.object(input), run });
    const tools = [
      read("list", () => ["a.txt", "b.txt"]),
      read("search", () => ["inbox/a.txt", "old/b.txt", "/srv/desk", "Heading"]),
      read("lines", () => "timeout = 30"),
      read("diff", () => "-timeout = 30"),
      read("order", ({ id }) => ({ id, total: 30 }), ID),
      read("status", () => `opened${opened}`),
      read("tabs", () => "\tone\ttwo\tthree\tfour\tfive\tsix"),
      { name: "open", input: z.object({ name: z.string() }), run: () => void opened++ },
    ];
    const desk = agent({ tools, model: scripted([...made, "Done."]), ...options });
    const { id, events } = await desk.show((await desk.run(goal, { input: { order: "A7" } })).id);
    const config = await resolveAgent({ tools, model: scripted([draft]), ...options });
    return (await writeRoutine(id, events, "program", config)).why;
  }
  const open = (name) => call("open", { name });
  const opening = (code) => `await open({ name: ${code} });`;
  const both = [call("search"), call("list")];

  test.each([
    ["builds a path that another read gave whole", [...both, open("inbox/a.txt")], '"inbox/" + (await list({}))[0]'],
    [
      "takes a line from a diff, which another read gave whole",
      [call("lines"), call("diff"), open("timeout = 30")],
      "(await diff({})).slice(1)",
    ],
    [
      "takes the input back from the record that it names",
      [call("order", { id: "A7" }), open("A7")],
      "(await order({ id: input.order })).id",
    ],
    [
      "joins cells that tabs parted",
      [call("tabs"), open("one two three four five six")],
      '(await tabs({})).trim().replaceAll("\\t", " ")',
    ],
  ])("is saved as one that %s", async (_, made, code) => {
    expect(await save(made, opening(code))).toBeUndefined();
  });

  test("is saved with a value from the instructions", async () => {
    const options = { instructions: "The folder is /srv/desk." };
    expect(await save([call("search"), open("/srv/desk")], opening('"/srv/desk"'), options)).toBeUndefined();
  });

  test("is saved with a word that the user wrote in a path, and in another letter case", async () => {
    const options = { goal: "Open docs/heading/: the second." };
    expect(await save([call("search"), open("heading 2")], opening('"heading 2"'), options)).toBeUndefined();
  });

  test("gives a read after a write the result from after it", async () => {
    const made = [call("status"), call("status"), open("inbox"), call("status"), open("opened1")];
    expect(await save(made, `await status({}); ${opening('"inbox"')} ${opening("await status({})")}`)).toBeUndefined();
  });

  test.each([
    ["a whole path", [...both, open("inbox/a.txt")], `await list({}); ${opening('"inbox/a.txt"')}`],
    ["a path's folder", [...both, open("old/b.txt")], opening('"old/" + (await list({}))[1]')],
    [
      "a path whose name it also reads",
      [...both, open("inbox/a.txt"), open("a.txt")],
      opening('"inbox/a.txt"') + opening("(await list({}))[0]"),
    ],
    ["the input", [call("order", { id: "A7" }), open("A7")], `await order({ id: input.order }); ${opening('"A7"')}`],
  ])("is not saved as one that copies %s", async (_, made, draft) => {
    expect(await save(made, draft)).toMatch(/writes the same/);
  });
});
