import { describe, expect, test } from "vitest";
import { inNode, interpret } from "./programs.fixture.js";

const echo = ({ n, fail }) => {
  if (fail) throw new Error(fail);
  return n;
};

// What the generated programs do not cover.
test.each(
  String.raw`
return fib(15); function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
const f = function self(n) { return n ? n * self(n - 1) : 1; }; return f(5);
for (var i = 0, all = []; i < 3; i++) { var last = i; all.push(() => i); } return [last, all.map((f) => f())];
const out = []; outer: for (const a of [1, 2, 3]) { for (const b of [1, 2, 3]) { if (b > a) continue outer; if (a === 3) break outer; out.push([a, b]); } } return out;
const { a: { b = 2, c: [d, , ...e] }, ["x" + 1]: y = b } = { a: { c: "word" } }; return [b, d, e, y];
const box = { twice(n) { return 2 * n; }, none: null }; return [box.twice?.(2), box.none?.(), box.none?.a.b.trim(), box?.["twice"](1)];
try { early; let early; } catch (error) { return [error.name, error instanceof ReferenceError, error instanceof Error]; }
const error = new TypeError("no", { cause: 7 }); error.code = 1; return [String(error), error.cause, error, error instanceof RangeError];
const seen = []; for await (const n of [get({ n: 1 }), 2]) seen.push(n); return seen;
return (await Promise.allSettled([get({ n: 1 }), get({ fail: "down" })])).map((one) => one.value ?? one.reason.message);
return get({ fail: "down" }).then(() => 1).catch((error) => error.message).finally(() => 3);
const order = []; await Promise.all([1, 2].map(async (n) => { order.push(n); await get({ n }); order.push(-n); })); return order;
return "1234567.5".replace(/\B(?=(\d{3})+(?!\d))/g, ",") + "aab".replace(/(?<twin>\w)\k<twin>/, "[$<twin>$']");
const { groups, index } = "on 2026-03-01".match(/(?<year>\d{4})-(?<month>\d\d)/); return [groups, index];
const re = new RegExp("o(.)", "gi"), all = []; for (let m; (m = re.exec("Ox ok")); ) all.push(m[1], re.lastIndex); return [all, String(re)];
return ["é😀".split(""), [..."é😀"], "Ünï".normalize("NFD").replace(/\p{M}/gu, ""), "a1b".split(/(\d)/), "a,b,c".split(",", 2)];
const day = new Date("2026-02-27T10:00:00Z"); day.setUTCDate(day.getUTCDate() + 2); return [day, day - new Date(0), day > new Date(0), Date.UTC(2026, 0)];
return [(1234.5).toLocaleString("en-US", { style: "currency", currency: "USD" }), (255).toString(16), ["b", "A", "á"].sort((a, b) => a.localeCompare(b))];
return JSON.stringify({ a: 1, b: [undefined, NaN], c: new Map(), f() {} }, (key, value) => (key === "a" ? undefined : value), "\t");
return JSON.parse('{"a":[1,2],"b":3}', (key, value) => (key === "b" ? undefined : typeof value === "number" ? value * 2 : value));
const counts = new Map(); for (const c of "abca") counts.set(c, (counts.get(c) ?? 0) + 1); const out = []; counts.forEach((n, c) => out.push(c + n)); return [out, Object.fromEntries(counts)];
const a = { list: [new Set([1])] }; a.self = a; const b = structuredClone(a); b.list[0].add(2); return [b.self === b, a.list[0].size];
return [Array(2).fill("x"), Array.of(3), [1, 2, 3].with(-1, 0), [1, 2, 3].reduceRight((a, b) => a + "" + b), [[1, [2]]].flat(Infinity)];
return Object.keys({ b: 1, 2: 1, a: 1, 1: 1, "-1": 1 });
let text = ""; for (let n = 0; n < 500; n++) text += n; return [typeof text, text.length, text.at(-1), text === text.slice(), new Set([text, text + ""]).size];
try { decodeURIComponent("%"); } catch (error) { return error.name; }`
    .trim()
    .split("\n"),
)("as in Node: %s", async (text) => {
  const { value, fault } = await interpret(text, echo);
  expect(fault ?? value).toEqual(await inNode(text, echo));
});

const result = async (text, ...rest) => {
  const { value, fault } = await interpret(text, ...rest);
  return fault ?? value;
};

describe("a program sees only what is listed", () => {
  test("no value has a constructor or a prototype", async () => {
    const values =
      '[{}, [], "", 1, () => 1, [].map, Math, Object, new Map(), /a/, new Date(0), new Error("x"), await get({})]';
    const keys =
      '["constructor", "__proto__", "prototype", "call", "apply", "bind", "valueOf" + 1, "sources", "hidden", "items"]';
    expect(
      await result(`return ${values}.flatMap((v) => ${keys}.filter((k) => v[k] !== undefined));`, () => ({})),
    ).toEqual([]);
  });

  test("__proto__ is a key like any other, coming in and going out", async () => {
    const text = 'const r = await get({}); const o = { ...r }; o["__proto__"].b = 2; return [o, {}.a, {}.b];';
    const value = await result(text, () => JSON.parse('{"__proto__": {"a": 1}}'));
    expect(JSON.stringify(value)).toBe('[{"__proto__":{"a":1,"b":2}},null,null]');
  });

  test.each(["Math.max = 1", "[].map.x = 1", "Object.assign(Math, { PI: 3 })", "delete JSON.parse"])(
    "built-ins, which runs share, cannot be changed: %s",
    async (text) => expect(await result(text)).toMatchObject({ kind: "type" }),
  );

  test("a tool's own result is never changed", async () => {
    const own = { list: [2, 1], inner: { a: 1 } };
    await result("const r = await get({}); r.list.sort(); r.inner.a++; delete r.list;", () => own);
    expect(own).toEqual({ list: [2, 1], inner: { a: 1 } });
  });
});

describe("where it departs from JavaScript, it says so", () => {
  test.each(["return get({}).length;", "await send({ body: get({}) });", 'return "" + get({});'])(
    "a promise is no value: %s",
    async (text) => expect(await result(text)).toMatchObject({ kind: "unawaited" }),
  );

  test("a set does not leave as an empty object", async () => {
    expect(await result("const all = new Set([1]);\nreturn { all };")).toMatchObject({ kind: "json", line: 2 });
  });

  test("a program that waits for itself has failed", async () => {
    expect(await result("const p = (async () => { await 0; await p; })(); await p;")).toMatchObject({
      kind: "stalled",
    });
  });
});

describe("the end of a program", () => {
  test("work that nothing awaited still finishes", async () => {
    const { calls } = await interpret("[1, 2].forEach(async (n) => send({ n: await get({ n }) }));", echo);
    expect(calls.map(({ tool, args }) => tool + args.n)).toEqual(["get1", "get2", "send1", "send2"]);
  });

  test("a failure that nothing awaited fails it", async () => {
    expect(await result('get({ fail: "down" });\nreturn 1;', echo)).toEqual({ kind: "tool", line: 1, message: "down" });
  });

  test("after a fault, other branches make no new call", async () => {
    const text = 'await Promise.all([get({ fail: "down" }), get({ n: 1 }).then(() => send({}))]);';
    expect((await interpret(text, echo)).calls.map(({ tool }) => tool)).toEqual(["get", "get"]);
  });

  test.each([
    "async function main() { return 7; }\nmain();",
    "(async () => 7)();",
    "const main = () => 7; await main();",
  ])("a closing call of its own function gives the result: %s", async (text) => expect(await result(text)).toBe(7));

  test("a fault has the line where it arose, inside a callback or a chain", async () => {
    expect(await result("[null]\n  .map((one) =>\n    one.a)\n  .join();")).toMatchObject({ kind: "absent", line: 3 });
    expect(await result("[1]\n  .map(String)\n  .trim();")).toMatchObject({ kind: "uncallable", line: 3 });
  });
});

test("results arrive in the order of their calls, whichever ends first", async () => {
  const late = ({ n }) => new Promise((resolve) => setTimeout(resolve, 30 - 10 * n, n));
  const text = "const all = []; await Promise.all([1, 2, 3].map(async (n) => all.push(await get({ n })))); return all;";
  expect(await result(text, late)).toEqual([1, 2, 3]);
});

test("ensure recovers once, and only when its test is false", async () => {
  const text = (start) => `let n = ${start}; await ensure(async () => n >= 1, () => n++); return n;`;
  expect([await result(text(1)), await result(text(0))]).toEqual([1, 1]);
  expect(await result(text(-1))).toMatchObject({ kind: "ensure", line: 1 });
});
