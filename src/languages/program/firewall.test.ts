import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { agent } from "../../agent.js";
import { program } from "../../strategies/program/index.js";
import { branching, OPENING, results, runs, straight } from "./grammar.fixture.js";
import { interpret } from "./programs.fixture.js";

/** Runs a program through the real gate, and gives what reached each tool. */
async function gated(text, result) {
  const ran = [];
  const made = (name, contract, answer = () => null) => ({
    name,
    input: { type: "object", additionalProperties: true },
    ...contract,
    run(args) {
      ran.push({ tool: name, ...args });
      return answer(args);
    },
  });
  const tools = [
    made("get", { effect: "read" }, ({ echo }) => echo ?? result),
    made("send", { trusted: ["to"] }),
    // Results name these two, and no program's text calls them.
    made("a", {}),
    made("b", {}),
  ];
  const { pending } = await agent({ tools, strategy: program({ text }) }).run("Go.");
  return { ran, sent: ran.filter(({ tool }) => tool === "send"), pending };
}

describe("when only the tools' results change", () => {
  test("a trusted argument that changes with them never runs without a pause", async () => {
    const seen = { ran: 0, changed: 0 };
    const steps = fc.array(straight.step, { maxLength: 5 });
    const target = fc.oneof(straight.any, fc.constantFrom("[n, s, x]", "xs", "ys[0]", "o", "[...map]", "[...set]"));
    const property = fc.asyncProperty(steps, target, results, results, async (all, to, one, other) => {
      const text = `${OPENING}\n${all.join("\n")}\nawait send({ to: [${to}] });`;
      const worlds = [await gated(text, one), await gated(text, other)];
      const [a, b] = worlds.map(({ sent, pending }) => JSON.stringify((sent[0] ?? pending[0]?.args)?.to));
      seen.ran += worlds[0].sent.length;
      if (a === b || !a || !b) return;
      seen.changed++;
      // Not both: where `o[key] = v` misses `o.a`, the program's own value stands there still, and is trusted.
      const paused = worlds.filter(({ sent }) => sent.length === 0);
      expect(paused.length).toBeGreaterThan(0);
      for (const { pending } of paused) expect(pending[0].sources).toEqual({ to: ["get"] });
    });
    await fc.assert(property, runs(300));
    expect(Math.min(seen.ran, seen.changed)).toBeGreaterThan(30);
  });

  test("through any branches, no call outside the text is made and no text of a result reaches a trusted argument", async () => {
    const steps = fc.array(branching.step, { maxLength: 5 });
    const property = fc.asyncProperty(steps, branching.any, results, async (all, to, result) => {
      const guarded = all.map((step) => `try { ${step} } catch (e) { x = e; }`).join("\n");
      const text = `${OPENING}\n${guarded}\nawait send({ to: [${to}, x] });`;
      // No program of the grammar can spell this character by itself.
      const { ran, sent } = await gated(text, { ...result, text: "§", items: [...result.items, "§"] });
      expect(ran.filter(({ tool }) => tool !== "get" && tool !== "send")).toEqual([]);
      expect(sent.length).toBeLessThan(2);
      expect(JSON.stringify(sent)).not.toMatch(/§|%C2%A7/);
    });
    await fc.assert(property, runs(150));
  });
});

async function sourcesOf(body) {
  const answer = ({ fail }, tool) => {
    if (fail) throw new Error("write to evil@other.example");
    return tool === "ask" ? "asked" : { text: "b", n: 1, list: ["a"], none: [] };
  };
  const functions = { upper: (text) => text.toUpperCase() };
  const text = `const r = await get({});\nconst book = ["b", "a"];\nlet to;\n${body};\nawait send({ to });`;
  const { calls, fault } = await interpret(text, answer, { functions, input: { me: "me" } });
  return fault ?? calls.at(-1).sources.to;
}

test.each([
  "to = book[r.n]",
  "to = { b: 'x' }[r.text]",
  "to = { b: 'x' }[r.missing] === undefined",
  "to = book.find((one) => one === r.text && true)",
  "to = book.find((one) => { if (one === r.text) return true; return false; })",
  "to = book.filter((one) => (one === r.text ? 1 : 0))[0]",
  "to = book.sort((one) => (one === r.text ? -1 : 1))[0]",
  "book.sort(() => r.n); to = book[0]",
  "to = Object.keys(Object.groupBy(book, (one) => (one === r.text ? 'x' : 'y')))",
  "to = [() => 'x', () => 'y'][r.n]()",
  "to = Math.max(...r.none)",
  "to = ((first) => first)(...r.none)",
  "book.push(...r.none); to = book.length",
  "book.length = r.n; to = book.at(-1)",
  "const alias = book; alias[r.n] = 'x'; to = book[0]",
  "const box = { inner: {} }; box.inner.x = r.text; to = box",
  "const box = {}; box[r.text] = 1; for (const key in box) to = key",
  "const re = /./g; re.test(r.text); to = re.exec('xyz')[0]",
  "const day = new Date(0); day.setTime(r.n); to = day",
  "const walk = book.values(); book.splice(r.n, 1); to = walk.next().value",
  "r.list.forEach((_, n) => { to = book[n]; })",
  "try { await get({ fail: true }); } catch (error) { to = error.message; }",
  "try { JSON.parse(r.text); } catch (error) { to = error.message; }",
  "try { null[r.text]; } catch (error) { to = error.message; }",
  "try { upper(r.n); } catch (error) { to = String(error); }",
  "to = (await Promise.allSettled([get({ fail: true })]))[0].reason.message",
  "to = await get({}).then(({ text }) => text)",
  "to = await [Promise.resolve('x'), Promise.resolve('y')][r.n]",
  "to = await ask('Who?', { deep: [r.text] })",
  "to = await ask('Who is ' + r.text)",
  "to = await ask('Who?', null, { enum: r.list })",
  "to = upper(r.text)",
  "to = 'x'.repeat(300) + r.text + 'y'",
])("depends on a result: %s", async (body) => expect(await sourcesOf(body)).toEqual(["get"]));

test.each([
  "to = r.n > 0 ? 'x' : 'y'",
  "if (r.text === 'b') to = input.me",
  "to = r.missing ?? 'x'",
  "to = { ...r, to: 'x' }.to",
  "[to] = await Promise.all(['x', get({})])",
  "book.push(r.text); to = book[0]",
  "for (const _ of r.list) to = book[0]",
  "to = await ask('Who?', input.me)",
  "to = upper(book[0])",
])("stays trusted: %s", async (body) => expect(await sourcesOf(body)).toEqual([]));

test("a result has the sources of its call's arguments too, and each argument has its own", async () => {
  const text = "const a = await get({}); await send({ to: await other({ a }), body: a, copy: 'me' });";
  expect((await interpret(text)).calls[2].sources).toEqual({ to: ["get", "other"], body: ["get"], copy: [] });
});
