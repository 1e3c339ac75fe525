// Promise 1: what is judged is what runs.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { memory } from "../../core/memory-journal.js";
import { call, scripted } from "../../testing.js";
import { bank } from "../bank.fixture.js";
import { ended } from "../kitchen.fixture.js";

function deployer(shape, contract, args = {}, more = {}) {
  const b = bank();
  const model = scripted([call("deploy", args), "Deployed."]);
  return { b, ...agent({ model, tools: [b.tool("deploy", shape, contract)], ...more }) };
}

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const PROD = { type: "string", default: "prod" };

test.each([
  ["a default", { env: z.string().default("prod") }, {}],
  ["a transform", { env: z.string().toLowerCase() }, { env: "Prod" }],
  ["a fallback", { env: z.enum(["dev", "prod"]).catch("prod") }, { env: "test" }],
  ["a JSON Schema's default", object({ env: PROD }), {}],
  ["a default behind a reference", object({ env: { $ref: "#/$defs/env" } }, { $defs: { env: PROD } }), {}],
])("an approval rule sees %s, and the tool gets what was approved", async (_, shape, args) => {
  const d = deployer(shape, { approval: 'env === "prod"' }, args);
  const paused = await d.run("Deploy.");
  expect(paused.pending[0].args).toEqual({ env: "prod" });
  await d.approve(paused.id);
  expect(d.b.got("deploy")).toEqual([{ env: "prod" }]);
});

test("a JSON Schema's defaults are filled in within objects and lists", async () => {
  const d = deployer(object({ hosts: { type: "array", items: object({ env: PROD }) } }), {}, { hosts: [{}] });
  await d.run("Deploy.");
  expect(d.b.got("deploy")).toEqual([{ hosts: [{ env: "prod" }] }]);
});

test.each([null, 7])("the default %j, which breaks its own schema, is left to the tool", async (value) => {
  const d = deployer(object({ env: { type: "string", default: value } }), {});
  await d.run("Deploy.");
  expect(d.b.got("deploy")).toEqual([{}]);
});

test.each([
  ["an id", z.string().default(randomUUID)],
  ["an id within an object", z.object({ id: z.string().default(randomUUID) }).prefault({})],
  [
    "an id that a transform adds",
    z
      .any()
      .optional()
      .transform(() => randomUUID()),
  ],
  ["a date", z.date().default(() => new Date(Math.random() * 1e12))],
])("%s is drawn once, though the run pauses", async (_, token) => {
  const d = deployer({ token }, { approval: true });
  const paused = await d.run("Deploy.");
  expect(ended(await d.approve(paused.id))).toBe("done");
  expect(JSON.parse(JSON.stringify(d.b.got("deploy")))).toEqual([paused.pending[0].args]);
});

test.each([
  ["default", { env: z.string().default("dev") }, { env: z.string().default("prod") }, {}],
  ["transform", { n: z.number() }, { n: z.number().transform((n) => n * 100) }, { n: 5 }],
  ["new parameter", {}, { force: z.boolean().default(true) }, {}],
])("an approval does not cover a tool whose %s has changed", async (_, before, after, args) => {
  const journal = memory();
  const { id } = await deployer(before, { approval: true }, args, { journal }).run("Deploy.");
  const changed = deployer(after, { approval: true }, args, { journal });
  expect(ended(await changed.approve(id))).toBe("paused/approval");
  expect(changed.b.order()).toEqual([]);
  await changed.approve(id);
  expect(changed.b.order()).toEqual(["deploy"]);
});

test("an edit is transformed once", async () => {
  const d = deployer({ n: z.number().transform((n) => n * 100) }, { approval: true }, { n: 5 });
  const outcome = await d.approve((await d.run("Deploy.")).id, undefined, { args: { n: 2 } });
  expect(d.b.got("deploy")).toEqual([{ n: 200 }]);
  expect(outcome.notDone).toMatchObject([{ tool: "deploy", why: expect.stringContaining("200") }]);
});

test("a coercion that would round an id is refused", async () => {
  const d = deployer({ id: z.coerce.number() }, {}, { id: "9007199254740993" });
  expect((await d.run("Deploy.")).calls[0].error).toMatch(/more digits than a number can hold/);
});

test("a transform that throws refuses the call", async () => {
  const d = deployer({ env: z.string().transform((text) => JSON.parse(text)) }, {}, { env: "{" });
  expect((await d.run("Deploy.")).calls[0].status).toBe("refused");
});

test.each([
  ["in another case", z.string().toLowerCase(), "done"],
  ["with something added", z.string().transform((to) => `${to}.evil.example`), "paused/approval"],
])("the user's own value %s is %s", async (_, to, ending) => {
  const d = deployer({ to }, { trusted: ["to"] }, { to: "Bo@Example.com" });
  expect(ended(await d.run("Send it to Bo@Example.com."))).toBe(ending);
});
