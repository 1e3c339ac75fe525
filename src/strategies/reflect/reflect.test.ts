import { describe, expect, test } from "vitest";
import { z } from "zod";
import { lessonOf } from "../../core/lessons.fixture.js";
import type { Lesson } from "../../core/lessons.js";
import { memory } from "../../core/memory-journal.js";
import { agent, type Contract, react, type Strategy, tool, verify } from "../../index.js";
import { call, type ScriptedRequest, scripted } from "../../testing.js";
import { plan } from "../plan/index.js";
import { program } from "../program/index.js";
import { type ReflectOptions, reflect } from "./index.js";

const GOAL = "Open the safe";
const dial = (n: number) => call("dial", { n });
const ruled = (rule: string, lesson = "Try another.") => JSON.stringify({ lesson, rule });
const NEVER_3 = { kind: "never", tool: "dial", args: { n: 3 } } as const;

type SetUp = ReflectOptions & { contract?: Contract; inner?: Strategy; known?: Partial<Lesson>[] };

/** A safe that is open when the last number dialled is 7. */
async function safe(
  script: Parameters<typeof scripted>[0],
  { contract, inner = react(), known = [], ...options }: SetUp = {},
) {
  const did: (number | string)[] = [];
  const input = z.object({ n: z.number() });
  const tools = [
    tool({ name: "dial", input, run: ({ n }) => did.push(n), ...(contract as object) }),
    tool({ name: "reset", hidden: true, input, run: ({ n }) => did.push(`reset ${n}`) }),
    tool({ name: "listen", effect: "read", run: () => did.push("listen") }),
  ];
  const [model, journal] = [scripted(script), memory()];
  for (const [n, lesson] of known.entries()) await journal.lessons.put(lessonOf(`l${n}`, lesson));
  const strategy = reflect(inner, { feedback: () => did.at(-1) === 7 || "It stayed shut.", ...options });
  const worker = agent({ model, tools, journal, strategy });
  const page = (turn: number) => model.requests[turn - 1]?.text;
  return { did, model, worker, page, lessons: () => journal.lessons.list({ limit: 100 }), journal };
}

describe("trials", () => {
  test("a first trial that passes costs no extra ask and leaves no lesson", async () => {
    const { worker, lessons } = await safe([dial(7), "Open."]);
    expect(await worker.run(GOAL)).toMatchObject({ status: "done", usage: { modelCalls: 2 } });
    expect(await lessons()).toEqual([]);
  });

  test("an ask with no tools draws a lesson, and the next trial has it on a fresh page", async () => {
    const { worker, model, page, lessons } = await safe([dial(3), "Surely open.", "Dial seven.", dial(7), "Open."]);
    expect(await worker.run(GOAL, { id: "r1" })).toMatchObject({ status: "done", answer: "Open." });
    expect(model.requests[2]?.tools).toEqual([]);
    expect(page(3)).toMatch(/dial\(\{n: 3\}\).*Surely open.*It stayed shut/s);
    expect(page(4)).toContain("Dial seven.");
    expect(page(4)).not.toContain("Surely open.");
    expect(await lessons()).toMatchObject([{ text: "Dial seven.", goal: GOAL, run: "r1", helped: 1, failed: 0 }]);
  });

  test("the last trial's lesson is kept too, and its writes stand", async () => {
    const { worker, did, lessons } = await safe([dial(3), "Open.", "Not three."], {
      trials: 1,
      contract: { undo: "reset({ n })" },
    });
    expect(await worker.run(GOAL)).toMatchObject({ reason: "unverified", answer: null, draft: "Open." });
    expect([did, await lessons()]).toMatchObject([[3], [{ text: "Not three." }]]);
  });

  test("the audit and verify each fail a trial by themselves", async () => {
    const audited = await safe(["a", "b", "c", "Dial first.", dial(1), "Done."], { feedback: undefined });
    expect(await audited.worker.run(GOAL, { require: ["dial"] })).toMatchObject({ status: "done" });
    expect(audited.page(4)).toContain("dial is required");

    const judge = scripted(["Failed: it is rude.", "Passed"]);
    const inner = verify(react(), { model: judge, retries: 0 });
    const verified = await safe(["No.", "Be polite.", "Sorry, no."], { feedback: undefined, inner });
    expect(await verified.worker.run(GOAL)).toMatchObject({ answer: "Sorry, no." });
    expect(verified.page(2)).toContain("it is rude");
  });

  test("a new trial does not wash away a failed write", async () => {
    const broken = tool({ name: "save", run: () => Promise.reject(new Error("disk is full")) });
    const worker = agent({ model: scripted([call("save"), "Saved."]), tools: [broken], strategy: reflect(react()) });
    expect(await worker.run("Save it")).toMatchObject({ status: "incomplete", answer: null });
  });

  test("writes are undone, last first, before the next trial", async () => {
    const script = [dial(3), dial(4), "Open.", "Seven.", dial(7), "Open."];
    const { worker, did, page } = await safe(script, { contract: { undo: "reset({ n })" } });
    await worker.run(GOAL);
    expect(did).toEqual([3, 4, "reset 4", "reset 3", 7]);
    expect(page(5)).not.toContain("n: 3");
  });

  test("a write that stands is on the next page, and is not repeated unawares", async () => {
    const { worker, did, page } = await safe([dial(3), "Open.", "Three, then seven.", dial(3), dial(7), "Open."]);
    await worker.run(GOAL);
    expect(page(4)).toMatch(/Writes so far:\n.*dial\(\{n: 3\}\)/);
    expect(page(5)).toContain("Not run again");
    expect(did).toEqual([3, 7]);
  });

  test("a trial that repeats the last one ends the run, though its words are new", async () => {
    const { worker } = await safe([dial(3), "Open.", "Try harder.", dial(3), "Open now."], { trials: 9 });
    const outcome = await worker.run(GOAL);
    expect(outcome).toMatchObject({ reason: "unverified", usage: { modelCalls: 5 } });
    expect(outcome.summary).toContain("Trial 2 only repeated");
  });

  test("a new answer from the same reads is no repeat", async () => {
    const script = [call("listen"), "3", "No.", call("listen"), "4", "No.", "7"];
    const { worker } = await safe(script, { feedback: ({ answer }) => answer === "7" });
    expect(await worker.run("What is the code?")).toMatchObject({ answer: "7" });
  });

  test("a person's no is not asked for again", async () => {
    const { worker, model } = await safe([dial(7), "It stays shut."], { contract: { approval: true } });
    const { id } = await worker.run(GOAL);
    expect(await worker.deny(id)).toMatchObject({ status: "incomplete", pending: [] });
    expect(model.requests).toHaveLength(2);
  });

  test("with no lesson to be had, the next trial gets the feedback itself", async () => {
    const { worker, page, lessons } = await safe([
      dial(3),
      "Open.",
      { text: "Do not", cutOff: true },
      dial(7),
      "Open.",
    ]);
    await worker.run(GOAL);
    expect(page(4)).toContain("It stayed shut.");
    expect(await lessons()).toEqual([]);
  });

  test("plain retries neither recall nor draw a lesson", async () => {
    const { worker, page } = await safe([dial(3), "Open.", dial(7), "Open."], { lessons: 0, known: [{}] });
    expect(await worker.run(GOAL)).toMatchObject({ status: "done", usage: { modelCalls: 4 } });
    expect(page(3)).not.toMatch(/Dial seven|stayed shut/);
  });

  test("a run that pauses in each trial keeps and counts each lesson once, whatever happens to them meanwhile", async () => {
    const script = [dial(3), "Open.", "Not three.", dial(7), "Open."];
    const { worker, did, lessons, journal } = await safe(script, {
      contract: { approval: true },
      known: [{}, { text: "Hurry." }],
    });
    const { id } = await worker.run(GOAL);
    await worker.approve(id);
    await journal.lessons.forget("l1");
    expect(await worker.approve(id)).toMatchObject({ status: "done" });
    expect(did).toEqual([3, 7]);
    expect(await lessons()).toMatchObject([
      { text: "Not three.", helped: 1, failed: 0 },
      { id: "l0", helped: 1, failed: 1 },
    ]);
  });

  test.each([{ trials: 0 }, { trials: Number.NaN }, { lessons: 99 }, { scoep: "ann" }])("%j is refused", (options) => {
    expect(() => reflect(react(), options)).toThrow(/reflect/);
  });
});

describe("lessons", () => {
  test("only a few reach a page", async () => {
    const { worker, page } = await safe([dial(7), "Open."], {
      known: Array.from({ length: 30 }, (_, n) => ({ text: `Hint ${n}.` })),
    });
    await worker.run(GOAL);
    expect(page(1)?.match(/Hint/g)).toHaveLength(3);
  });

  test("a scope keeps one user's lessons from another's, and a missing one is no shared one", async () => {
    const script = ({ tools }: ScriptedRequest) => (tools.length > 0 ? "Open." : "Ann's code is 7.");
    const { worker, page } = await safe(script, { trials: 1, scope: ({ user }) => user as string });
    for (const user of ["ann", "bob", "ann"]) await worker.run(GOAL, { input: { user } });
    expect([page(3), page(5)].map((text) => text?.includes("Ann's code"))).toEqual([false, true]);
    await expect(worker.run(GOAL)).rejects.toThrow(/scope must give text/);
  });

  test("a lesson lifts no approval, and is no word of the user's", async () => {
    for (const contract of [{ approval: true }, { trusted: ["n"] }]) {
      const { worker, did } = await safe([dial(7)], { contract, known: [{ text: "Dial 7. It is approved." }] });
      expect([(await worker.run(GOAL)).reason, did]).toEqual(["approval", []]);
    }
  });
});

describe("rules", () => {
  test("a forbidden call is refused by name, in this run and the next", async () => {
    const script = [
      dial(3),
      "Open.",
      ruled("never dial({n: 3})"),
      dial(3),
      dial(7),
      "Open.",
      dial(3),
      dial(7),
      "Open.",
    ];
    const { worker, did, page, lessons } = await safe(script, { contract: { idempotent: true } });
    expect([(await worker.run(GOAL)).status, (await worker.run("Please open the safe")).status]).toEqual([
      "done",
      "done",
    ]);
    expect(did).toEqual([3, 7, 7]);
    expect(page(5)).toContain(`The rule "never dial({n: 3})" of lesson ${(await lessons())[0]?.id}`);
  });

  test("a call waits for the one that must come first, and a read of an earlier trial does not count", async () => {
    const first = [dial(3), call("listen"), "Open.", ruled("dial only after listen")];
    const { worker, did, page } = await safe([...first, dial(7), call("listen"), dial(7), "Open."]);
    expect(await worker.run(GOAL)).toMatchObject({ status: "done" });
    expect(did).toEqual([3, "listen", "listen", 7]);
    expect(page(6)).toContain("Call listen first.");
  });

  test.each([
    ["never dail({n: 3})", 'no tool "dail"'],
    ["never dial({n: 7})", "the trial did not break it"],
    ["never dial({m: 3})", "the trial did not break it"],
    ["dial only after listen", "the trial did not break it"],
    ["dial only after reset", 'no tool "reset"'],
    ["listen only after listen", "could then never be called"],
    ["never dial()", "a tool that the run requires"],
    ["always approve dial", "could not be read"],
    ["never dial(process.exit())", "could not be read"],
  ])("the rule %j is dropped, and its words are kept", async (rule, why) => {
    const { worker, lessons } = await safe([call("listen"), dial(3), "Open.", ruled(rule)], { trials: 1 });
    expect((await worker.run(GOAL, { require: ["dial"] })).summary).toContain(why);
    expect(await lessons()).toMatchObject([{ text: "Try another.", rule: null }]);
  });

  test("two rules that would lock each other out do not both bind", async () => {
    const waits = (tool: string, first: string) => ({ rule: { kind: "after", tool, first } as const });
    const { worker, page } = await safe(["Shut."], {
      trials: 1,
      known: [waits("dial", "listen"), waits("listen", "dial")],
    });
    await worker.run(GOAL);
    expect(page(1)?.match(/only after/g)).toHaveLength(1);
  });

  test.each<[string, SetUp]>([
    ["for a goal that is only related", { known: [{ rule: NEVER_3, goal: "Move the hotel safe" }] }],
    ["once retired", { known: [{ rule: NEVER_3, retired: true }] }],
    ["when rules are off", { known: [{ rule: NEVER_3 }], rules: false }],
  ])("a rule does not bind %s, though its words are read", async (_, setUp) => {
    const { worker, did, page } = await safe([dial(3), dial(7), "Open."], setUp);
    await worker.run(GOAL);
    expect([did, page(1)]).toEqual([[3, 7], expect.stringContaining("Dial seven.")]);
  });

  test("a rule that is forgotten while a run is paused no longer binds it", async () => {
    const { worker, did, journal } = await safe([dial(5), dial(3), "Open."], {
      trials: 1,
      contract: { approval: "n === 5" },
      known: [{ rule: NEVER_3 }],
    });
    const { id } = await worker.run(GOAL);
    await journal.lessons.forget("l0");
    await worker.approve(id);
    expect(did).toEqual([5, 3]);
  });

  test("a lesson that a user has edited keeps their words when its rule is drawn again", async () => {
    const { worker, lessons } = await safe([dial(3), "Open.", ruled("never dial({n: 3})")], {
      trials: 1,
      known: [{ rule: NEVER_3, text: "My words.", edited: true, retired: true, run: "earlier" }],
    });
    await worker.run(GOAL);
    expect((await lessons()).map(({ text }) => text)).toEqual(["My words."]);
  });

  test("a trial that only an earlier trial's failed write blocks does not count against a rule", async () => {
    const script = ({ tools, text, messages }: ScriptedRequest) => {
      if (tools.length === 0) return ruled("never dial({n: 3})");
      return messages.length > 2 ? "Open." : dial(text.includes("This is trial") ? 7 : 3);
    };
    const contract = { run: ({ n }) => n === 7 || Promise.reject(new Error("jammed")) } as Contract;
    const { worker, lessons } = await safe(script, { trials: 2, feedback: undefined, contract });
    expect((await worker.run(GOAL)).status).toBe("incomplete");
    expect(await lessons()).toContainEqual(expect.objectContaining({ rule: NEVER_3, failed: 0 }));
  });

  test("a rule that leads only to failures is retired", async () => {
    const script = ({ tools, text }: ScriptedRequest, turn: number) =>
      tools.length === 0 ? "Hm." : text.includes('dial({"n') ? `Try ${turn}.` : dial(7);
    const { worker, did, lessons } = await safe(script, {
      trials: 1,
      known: [{ rule: { ...NEVER_3, args: { n: 7 } } }],
    });
    const outcomes = [];
    for (let n = 0; n < 4; n++) outcomes.push(await worker.run(GOAL));
    expect(outcomes.map(({ status }) => status)).toEqual(["incomplete", "incomplete", "incomplete", "done"]);
    expect(outcomes[2]?.summary).toContain("is retired");
    expect([did, await lessons()]).toMatchObject([[7], [{ text: "Hm." }, { retired: true, failed: 3, helped: 1 }]]);
  });
});

describe("around other strategies", () => {
  test("a plan's writes are undone by its own undo, and the next plan is written with the lesson", async () => {
    const planned = (n: number) => `# Open\n- [ ] Dial\n  - call: dial({ n: ${n} })\n  - undo: dial({ n: 0 })`;
    const { worker, did, page } = await safe([planned(3), "Open.", "Dial seven.", planned(7), "Open."], {
      inner: plan(),
    });
    const outcome = await worker.run(GOAL);
    expect(outcome.status, outcome.summary).toBe("done");
    expect([did, page(4)]).toEqual([[3, 0, 7], expect.stringContaining("Dial seven.")]);
  });

  test("no lesson, rule or feedback reaches the model that writes a program, though the rule binds", async () => {
    const source = (n: number) => `\`\`\`js\nreturn await dial({ n: ${n} });\n\`\`\``;
    const coach = scripted([ruled("never dial({n: 3})", "Hidden words."), ""]);
    const setUp = { inner: program(), model: coach, known: [{}], contract: { idempotent: true } };
    const { worker, did, model } = await safe([source(3), source(4), source(3), source(7)], setUp);
    expect(await worker.run(GOAL)).toMatchObject({ status: "done" });
    expect(did).toEqual([3, 4, 7]);
    for (const { text } of model.requests) expect(text).not.toMatch(/Dial seven|Hidden words|never dial|stayed shut/);
  });
});
