import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { memory } from "../../core/memory-journal.js";
import { bank, steps } from "../../runtime/bank.fixture.js";
import { ended, inTurn } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";
import { program } from "../program/index.js";

const TEXTS = {
  "greet.md": steps('send({ to: input.to, text: input.text ?? "Hello" })'),
  "greet.js": '// Greets someone.\nconst { text = "Hello" } = input;\nawait send({ to: input.to, text });',
};

function office(files, { contract, ...options }) {
  const routines = mkdtempSync(join(tmpdir(), "surefoot-routines-"));
  onTestFinished(() => rmSync(routines, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(routines, name), text);
  const b = bank();
  const tools = [
    b.tool("send", { to: z.string(), text: z.string() }, contract),
    b.tool("sender", {}, { effect: "read", run: () => "bo@example.com" }),
  ];
  return { b, tools, routines, ...agent({ tools, routines, ...options }) };
}

const greeting = (args) => scripted([call("greet", args), "Greeted."]);

for (const [file, text] of Object.entries(TEXTS)) {
  const files = { [file]: text, "README.md": "- These are our routines." };

  test(`${file} is a tool whose schema is its inputs`, async () => {
    const model = greeting({ to: "ann" });
    const sent = vi.spyOn(model, "doGenerate");
    const o = office(files, { model });
    expect(ended(await o.run("Greet Ann."))).toBe("done");
    expect(o.b.got("send")).toEqual([{ to: "ann", text: "Hello" }]);
    const { inputSchema } = sent.mock.calls[0][0].tools.find(({ name }) => name === "greet");
    expect(inputSchema).toMatchObject({ properties: { to: { type: "string" }, text: {} }, required: ["to"] });
  });

  test(`an argument of ${file} is not the input of a contract`, async () => {
    const o = office(files, { model: greeting({ to: "eve" }), contract: { requires: ["to === input.to"] } });
    await o.run("Greet.", { input: { to: "ann" } });
    expect(o.b.order()).toEqual([]);
  });

  test.each([
    ["Greet bo@example.com.", "done"],
    ["Greet whoever wrote.", "paused/approval"],
  ])(`after %j, a trusted argument that a model gives ${file} is %s`, async (goal, ending) => {
    const o = office(files, { model: greeting({ to: "bo@example.com" }), contract: { trusted: ["to"] } });
    expect(ended(await o.run(goal))).toBe(ending);
  });

  test.each([
    ['"bo@example.com"', "done"],
    ["await sender({})", "paused/approval"],
  ])(`the argument %s of a program's call of ${file} is %s`, async (to, ending) => {
    const strategy = program({ text: `await greet({ to: ${to} });` });
    const o = office(files, { strategy, contract: { trusted: ["to"] } });
    expect(ended(await o.run("Greet, unless it is bo@example.com."))).toBe(ending);
  });
}

test("a routine that failed and is called again repeats no write", async () => {
  const files = { "greet.md": steps('send({ to: "a", text: "Hi" })', 'send({ to: "b", text: "Hi" })') };
  const model = scripted([call("greet"), call("greet"), "Greeted."]);
  const o = office(files, { model, contract: { run: inTurn("ok", new Error("Busy."), "ok") } });
  expect(ended(await o.run("Greet."))).toBe("done");
  expect(o.b.got("send").map(({ to }) => to)).toEqual(["a", "b", "b"]);
});

test("a routine that waits goes on with its own text, though its file has been changed", async () => {
  const journal = memory();
  const send = (to) => `send({ to: "${to}", text: "Hi" })`;
  const files = { "greet.md": steps(send("a"), send("b"), send("c")) };
  const o = office(files, { model: greeting({}), journal, contract: { approval: 'to === "b"' } });
  const { id } = await o.run("Greet.");
  writeFileSync(join(o.routines, "greet.md"), steps(send("a"), send("b"), send("z")));
  await agent({ tools: o.tools, routines: o.routines, journal, model: scripted(["Greeted."]) }).approve(id);
  expect(o.b.got("send").map(({ to }) => to)).toEqual(["a", "b", "c"]);
});

test("a routine cannot call itself", async () => {
  const o = office({ "greet.js": "await greet({});" }, { model: greeting({}) });
  expect((await o.run("Greet.")).calls[0].status).toBe("error");
});

test("a routine with the name of a tool is a config error", async () => {
  await expect(office({ "send.md": TEXTS["greet.md"] }, { model: greeting({}) }).run("Go.")).rejects.toThrow(/Rename/);
});
