import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readLogs } from "./files.js";
import { chat, FORMS, folderWith } from "./logs.fixture.js";
import { readCalls } from "./messages.js";
import { splitValues } from "./values.js";

const STEPS = [
  { tool: "order_get", args: { id: "A1" }, result: { owner: "ann", note: 'a "quoted" } \\ line\n' } },
  { tool: "order_refund", args: { id: "A1", amount: 20 }, result: "Refunded" },
];
const asSteps = (calls) => calls.map(({ tool, args, result }) => ({ tool, args, result: result?.value }));

async function read(...texts) {
  const folder = folderWith(Object.fromEntries(texts.map((text, n) => [`log${n}`, text])));
  const found = [];
  for await (const one of readLogs(texts.map((_, n) => join(folder, `log${n}`)))) found.push(one);
  return found;
}
/** Each conversation as its number of calls, and each part that cannot be read as its place. */
const outline = async (text) => (await read(text)).map((one) => one.calls?.length ?? basename(one.place));

describe.each(Object.entries(FORMS))("%s", (_, write) => {
  test("gives each call with its arguments and its result", () => {
    expect(asSteps(readCalls(JSON.parse(JSON.stringify(write(STEPS)))))).toEqual(STEPS);
  });

  test("has a result before the next call is sent", () => {
    const [first, second] = readCalls(write(STEPS));
    expect(first.result.at).toBeLessThan(second.sent);
  });
});

test.each(["Anthropic", "AI SDK model messages", "AI SDK UI messages"])("%s marks a failure", (form) => {
  expect(readCalls(FORMS[form]([{ ...STEPS[0], failed: true }]))[0].result.failed).toBe(true);
});

test("an MCP result is unwrapped, and its isError is a failure", () => {
  const result = { content: [{ type: "text", text: '{"left":3}' }], isError: true };
  expect(readCalls(chat([{ ...STEPS[0], result }]))[0].result).toMatchObject({ value: { left: 3 }, failed: true });
});

test("a tool's own list of records is not taken for blocks of text", () => {
  const result = [{ type: "text", text: "Hello", author: "ann" }];
  expect(readCalls(FORMS["AI SDK model messages"]([{ ...STEPS[0], result }]))[0].result.value).toEqual(result);
});

test("a long number keeps its digits", () => {
  expect(readCalls(chat([{ tool: "get", args: '{"id": 9007199254740993}', result: "" }]))[0].args).toEqual({
    id: "9007199254740993",
  });
});

test("calls that share an id get their own results", () => {
  expect(asSteps(readCalls(chat(STEPS.map((step) => ({ ...step, id: "same" })))))).toEqual(STEPS);
});

test("a call that was denied never ran, and is left out", () => {
  const messages = FORMS["AI SDK model messages"](STEPS);
  messages.at(-1).content[0].output = { type: "execution-denied" };
  expect(asSteps(readCalls(messages))).toEqual([STEPS[0]]);
});

describe("a file", () => {
  const messages = chat(STEPS);
  const line = JSON.stringify({ messages });
  const pretty = (value) => JSON.stringify(value, null, 2);

  test.each([
    ["a list of messages", JSON.stringify(messages), [2]],
    ["a list of messages over many lines", pretty(messages), [2]],
    ["an object with messages", pretty({ messages }), [2]],
    ["a request with its reply", pretty({ messages: messages.slice(0, 3), choices: [{ message: messages[3] }] }), [2]],
    ["a response with its input", pretty({ input: [], output: FORMS["OpenAI Responses"](STEPS) }), [2]],
    ["a message on each line", messages.map((one) => JSON.stringify(one)).join("\n"), [2]],
    ["a list of objects", pretty([{ messages }, { messages }]), [2, 2]],
    ["a list of lists", JSON.stringify([messages, messages]), [2, 2]],
    ["a list with an item on each line", `[\n${line},\n${line}\n]\n`, [2, 2]],
    ["an object on each line", `${line}\n${line}\n`, [2, 2]],
    ["a list on each line", `${JSON.stringify(messages)}\n${JSON.stringify(messages)}`, [2, 2]],
    ["objects one after another, as jq writes them", `${pretty({ messages })}\n${pretty({ messages })}`, [2, 2]],
    ["a BOM, CRLF and blank lines", `\ufeff${line}\r\n\r\n${line}\r\n`, [2, 2]],
    ["UTF-16", Buffer.from(`\ufeff${line}\r\n${line}`, "utf16le"), [2, 2]],
    ["a title", `Logs of May\n${line}`, ["log0:1", 2]],
    ["a logger's line", `[INFO] started {\n${line}`, ["log0:1", 2]],
    ["a line that is not valid", `${line}\n{"messages": oops}\n${line}`, [2, "log0:2", 2]],
    ["a line that is no conversation", `${line}\n{"level": "info"}\n${line}`, [2, "log0:2", 2]],
    ["a bad item in a list", `[\n${line},\n{"messages": oops},\n${line}\n]`, [2, "log0:3", 2]],
    ["a list that is cut off", `[\n${line},\n${line.slice(0, 80)}`, [2, "log0:3"]],
    ["a list of messages that is cut off", pretty(messages).slice(0, -1), ["log0:1"]],
    ["another provider's form", '[{"role":"model","parts":[{"functionCall":{"name":"refund"}}]}]', ["log0:1"]],
    ["nesting without end", `{"messages":${"[".repeat(1e5)}${"]".repeat(1e5)}}\n${line}`, ["log0:1", 2]],
  ])("may hold %s", async (_, text, expected) => {
    expect(await outline(text)).toEqual(expected);
  });

  test.each([line, JSON.stringify(messages)])(
    "loses only the line that is cut off, wherever that is",
    async (whole) => {
      const cuts = fc.sample(fc.integer({ min: 1, max: whole.length - 1 }), { seed: 1, numRuns: 60 });
      for (const cut of cuts) expect(await outline(`${whole.slice(0, cut)}\n${whole}\n`)).toEqual(["log0:1", 2]);
    },
  );

  test("keeps its ids, and numbers those that another file has used", async () => {
    const named = JSON.stringify({ id: "a", messages });
    expect((await read(`${named}\n${named}`, named)).map(({ id }) => id)).toEqual(["a", "a#2", "a#3"]);
  });
});

test("values come out the same wherever the chunks end", async () => {
  const records = fc.array(fc.record({ text: fc.string({ unit: fc.constantFrom(...'"\\{}[],\n a') }) }));
  await fc.assert(
    fc.asyncProperty(records, fc.integer({ min: 1, max: 9 }), fc.nat(2), async (values, size, indent) => {
      // The first megabyte is taken in whole.
      const chunks = [
        " ".repeat(2 ** 20),
        ...JSON.stringify(values, null, indent).match(new RegExp(`.{1,${size}}`, "gs")),
      ];
      const found = [];
      for await (const piece of splitValues(chunks))
        if (piece.type !== "open" && piece.type !== "close") found.push(piece.value);
      expect(found).toEqual(values);
    }),
    { seed: 1, numRuns: 20 },
  );
});
