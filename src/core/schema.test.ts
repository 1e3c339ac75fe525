import { expect, test } from "vitest";
import { z } from "zod";
import { compileSchema, schemaProperties, showIssues } from "./schema.js";

const faultOf = async (schema, value) => showIssues((await (await compileSchema(schema)).validate(value)).issues ?? []);

test.each([
  ["^BIN\\-\\d+$", "BIN-12", "BIN12"],
  ["^[\\w-.]+$", "a-b.c", "a b"],
  ["^(?P<y>\\d)(?P=y)$", "11", "12"],
  ["\\Aab\\Z", "ab", "AabZ"],
  ["^[[:alpha:]][[:digit:]_]+$", "k1_", "a]:]"],
  ["(?i)^yes$", "YES", "no"],
  ["^\\p{L}+\\-$", "é-", "p{L}-"],
])("the pattern %s takes %s and refuses %s", async (pattern, fits, unfit) => {
  expect(await faultOf({ type: "string", pattern }, fits)).toBe("");
  expect(await faultOf({ type: "string", pattern }, unfit)).toMatch(/does not match/);
});

test.each([{ pattern: "(unclosed" }, { $ref: "#/$defs/Gone" }, { $ref: "#/properties/odd" }])(
  "a property of the schema %j refuses a value, and leaves the others usable",
  async (odd) => {
    const schema = { properties: { odd, plain: { type: "string" } } };
    expect(await faultOf(schema, { odd: "x" })).toMatch(/the schema is faulty/);
    expect(await faultOf(schema, { plain: "x" })).toBe("");
  },
);

test.each([
  [{ type: "string", nullable: true }, null],
  [{ type: "string", enum: ["a"], nullable: true }, null],
  [{ allOf: [{ type: "object" }], nullable: true }, null],
  [{ type: "any" }, 1],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 0.5],
  [{ properties: { nullable: { type: "boolean" }, pattern: { type: "number" } } }, { nullable: true, pattern: 1 }],
])("%j takes %j", async (schema, value) => {
  expect(await faultOf(schema, value)).toBe("");
});

test.each([
  [{ type: "string", nullable: false }, null],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 0],
  [{ properties: { a: { type: "string", required: true } } }, {}],
])("%j refuses %j", async (schema, value) => {
  expect(await faultOf(schema, value)).not.toBe("");
});

test("the properties of an allOf's parts are all found", () => {
  const root = { allOf: [{ $ref: "#/$defs/A" }, { properties: { b: {} } }], $defs: { A: { properties: { a: {} } } } };
  expect(Object.keys(schemaProperties(root, root))).toEqual(["a", "b"]);
});

test.each([
  z.object({ id: z.coerce.number() }),
  z.object({ id: z.number() }),
  { properties: { id: { type: "integer" } } },
])("a long id is never rounded into a number (%#)", async (schema) => {
  expect(await faultOf(schema, { id: "9130000000000000517" })).toMatch(/^id: has more digits/);
});

test.each(["^x\\-", "\\Ax[\\w-.]"])("the pattern %s for names judges the properties that it matches", async (name) => {
  const schema = { patternProperties: { [name]: { type: "number" } } };
  expect(await faultOf(schema, { "x-a": 1, other: "text" })).toBe("");
  expect(await faultOf(schema, { "x-a": "text" })).toMatch(/expected number/);
});
