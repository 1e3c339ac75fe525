import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Toolbox } from "../../core/toolbox.js";
import { ended, inTurn, kitchen, milk } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";
import { auto } from "./index.js";
import { hasSignature, showSignatures } from "./signatures.js";

const LONG = { name: "lowest", effect: "read", description: "Names what is lowest. ".repeat(150), run: () => "milk" };
const look = (code) => call("look", { code });
const byName = (name, args) => call("call_tool", { name, arguments: args });
const PROGRAM = '```js run\nawait shopping.add({ item: "milk" });\nreturn "listed";\n```';

async function working(script, { tools = [], ...changes } = {}) {
  const made = kitchen(script, { strategy: auto(), tools: [LONG, ...tools], ...changes });
  return { ...made, outcome: await made.run("List what is lowest") };
}

describe("long definitions", () => {
  test("are listed in the prompt, and not offered again", async () => {
    const [{ tools, text }] = (await working(["Nothing"])).model.requests;
    expect(tools).toEqual(["look", "call_tool", "concede", "read_result", "replace_write"]);
    expect(text).toContain(LONG.description.trim());
  });

  test("stay definitions where a signature would say less", async () => {
    const tag = { name: "tag", input: z.object({ labels: z.record(z.string(), z.number()) }), run() {} };
    expect((await working(["Nothing"], { tools: [tag] })).model.requests[0].tools).toContain("tag");
  });

  test.each([
    ["an argument is trusted", { count: { trusted: ["item"] } }],
    ["a tool is named look", { tools: [{ name: "look", run() {} }] }],
  ])("stay definitions if %s", async (_, changes) => {
    expect((await working(["Nothing"], changes)).model.requests[0].tools).toContain("lowest");
  });

  test("stay definitions for Gemini", async () => {
    const model = { ...scripted(["Nothing"]), modelId: "gemini-pro" };
    await working([], { model });
    expect(model.requests[0].tools).toContain("lowest");
  });
});

test("call_tool takes its arguments as JSON text too", async () => {
  const { outcome } = await working([byName("shopping_add", '{"item":"milk"}'), "Listed."]);
  expect(outcome.calls).toEqual([{ tool: "shopping.add", args: { item: "milk" }, status: "ok" }]);
});

describe("a look", () => {
  const CHAIN = 'const item = await lowest({}); return item + " has " + (await fridge.count({ item }));';

  test("chains reads in one turn, and a program does the rest", async () => {
    const { outcome, ran, model } = await working([look(CHAIN), PROGRAM]);
    expect(outcome).toMatchObject({ status: "done", answer: "listed", usage: { modelCalls: 2 } });
    expect(ran).toEqual(["fridge.count milk", "shopping.add milk"]);
    expect(model.requests[1].text).toContain("milk has 1");
  });

  test("that fails shows what it had read", async () => {
    const { model } = await working([look("return (await lowest({})).items.length;"), "Nothing"]);
    expect(model.requests[1].text).toContain("lowest({}) → milk");
  });

  test.each([
    ["write", 'await shopping.add({ item: "milk" });', {}],
    ["call a hidden tool", CHAIN, { count: { hidden: true } }],
  ])("cannot %s", async (_, code, changes) => {
    expect((await working([look(code), "Nothing"], changes)).ran).toEqual([]);
  });

  test("waits for a read's approval, and then goes on", async () => {
    const { outcome, approve, ran } = await working([look(CHAIN), "One"], { count: { approval: true } });
    expect(ran).toEqual([]);
    expect(ended(await approve(outcome.id))).toBe("done");
    expect(ran).toEqual(["fridge.count milk"]);
  });

  test("takes the firewall from the program after it", async () => {
    const { outcome, show } = await working([look(CHAIN), PROGRAM]);
    const { events } = await show(outcome.id);
    expect(events.findLast(({ type }) => type === "choice")).toMatchObject({ unsealed: true });
  });
});

describe("a call by name", () => {
  test("is the tool's own call at the gate", async () => {
    const { outcome, approve, ran } = await working([byName("shopping_add", milk), "Listed"], {
      add: { approval: true },
    });
    expect(outcome.pending).toMatchObject([{ tool: "shopping.add", args: milk }]);
    expect(ended(await approve(outcome.id))).toBe("done");
    expect(ran).toEqual(["shopping.add milk"]);
  });

  test("cannot reach a hidden tool", async () => {
    expect((await working([byName("shopping_add", milk), "Listed"], { add: { hidden: true } })).ran).toEqual([]);
  });

  test.each([
    ["failed", byName("shopping_add", milk)],
    ["had no object of arguments", byName("shopping_add", "milk")],
    ["was not JSON", call("call_tool", '{"name": "shopping_add", "arguments": {"item": ')],
  ])("keeps the run from being done if its write %s", async (_, made) => {
    const { outcome } = await working([made, "Listed"], { add: { run: inTurn(new Error("Full")) } });
    expect(outcome.status).toBe("incomplete");
  });
});

describe("a signature", () => {
  const ready = async (...inputs) =>
    (await Toolbox.of(inputs.map((input, n) => ({ name: `t${n}`, input, run() {} })))).tools;
  const object = (properties, more) => ({ type: "object", properties, ...more });
  const id = (description) => object({ id: { type: "string", description } });

  test("keeps nested descriptions, choices, defaults and limits", async () => {
    const row = object({
      size: { enum: ["s", "m"], default: "s" },
      n: { type: "integer", description: "Boxes", minimum: 1 },
    });
    const input = object(
      { rows: { type: "array", items: { $ref: "#/$defs/row" } } },
      { required: ["rows"], $defs: { row } },
    );
    expect(showSignatures(await ready(input))).toContain(
      't0({rows: Array<{size?: "s" | "m" /* default "s" */, n?: integer /* Boxes; minimum 1 */}>})',
    );
  });

  test("describes an argument once only if every tool describes it alike", async () => {
    expect(showSignatures(await ready(id("An order"), id("An order"))).match(/An order/g)).toHaveLength(1);
    expect(showSignatures(await ready(id("An order"), id("An order"), id("A user"))).match(/An order/g)).toHaveLength(
      2,
    );
  });

  test.each([
    ["holds itself", object({ child: { $ref: "#" } })],
    ["has a tuple", object({ at: { type: "array", prefixItems: [{ type: "number" }] } })],
    ["has a condition", object({ a: {}, b: {} }, { dependentRequired: { a: ["b"] } })],
  ])("is not given to a schema that %s", async (_, input) => {
    expect((await ready(input)).some(hasSignature)).toBe(false);
  });
});
