// The project that the browser tests open: real tools that log their writes, and a scripted model.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, tool, UncertainError } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { z } from "zod";

const input = z.object({ item: z.string() });
const log = (line) => appendFileSync("writes.log", `${line}\n`);

/** Holds a tool or the model up until the test writes this file. */
async function until(file, signal) {
  while (!existsSync(file)) await sleep(50, null, { signal });
}

const tools = [
  tool({
    name: "fridge.count",
    description: "Count the cartons of an item",
    input,
    effect: "read",
    ensures: ["counted(item)"],
    run: ({ item }) => sleep(100, item === "milk" ? 1 : 6),
  }),
  tool({ name: "note.read", effect: "read", run: () => readFileSync("note.txt", "utf8") }),
  tool({ name: "oven.wait", effect: "read", run: (_, { signal }) => sleep(50_000, null, { signal }) }),
  tool({
    name: "shopping.add",
    description: "Put an item on the shopping list",
    input,
    ensures: ["listed(item)"],
    run({ item }) {
      if (item === "caviar") throw new Error("the shop has none");
      log(`add ${item}`);
      return `${item} is on the list`;
    },
  }),
  tool({ name: "shopping.remove", input, run: ({ item }) => log(`remove ${item}`) }),
  tool({ name: "door.open", run: () => existsSync("key") || Promise.reject(new Error("it is locked")) }),
  tool({ name: "mail.send", input: z.object({ to: z.string() }), trusted: ["to"], run: ({ to }) => log(`mail ${to}`) }),
  tool({ name: "card.pay", run: () => Promise.reject(new UncertainError("the line dropped")) }),
  tool({
    name: "cake.order",
    input: z.object({ size: z.string() }),
    async run({ size }, { signal }) {
      log(`order ${size}`);
      await until("never", signal);
    },
  }),
];

const listing = (item) => `# Shop\n\n- [ ] List the ${item}\n  - call: \`shopping.add({ item: "${item}" })\`\n`;

/** By a word of the goal, the replies on one page. The last repeats. */
const SCRIPTS = {
  Repeat: () => [call("note.read"), readFileSync("note.txt", "utf8")],
  Boast: () => [call("shopping.add", { item: "caviar" }), "The caviar is on the list."],
  Enough: () => [
    {
      reasoning: "Count both at once.",
      calls: ["milk", "eggs"].map((item) => call("fridge.count", { item }).calls[0]),
    },
    call("fridge.weigh"),
    "The **milk** is short.",
  ],
  Treat: () => [listing("caviar"), listing("cake")],
  Both: () => [
    { calls: ["tea", "jam"].map((item) => call("shopping.add", { item }).calls[0]) },
    "Both are on the list.",
  ],
  Order: () => [call("fridge.count", { item: "milk" }), call("cake.order", { size: "large" }), "It is ordered."],
  Refuse: () => [call("mail.send", { to: "Ann" }), "I mailed a refusal."],
  Twice: () => [call("shopping.add", { item: "tea" }), call("shopping.add", { item: "jam" }), "Both are listed."],
  Claim: () => [call("shopping.add", { item: "tea" }), "The tea is on the list."],
  Circle: () => [call("fridge.count", { item: "milk" })],
  Forbidden: () => [Object.assign(new Error("The request was refused"), { statusCode: 400 })],
};

const model = scripted(({ text, messages }) => {
  if (/lesson/i.test(messages[0].content)) {
    const lesson = "Do not list caviar: the shop has none.";
    return /Learn/.test(text) ? JSON.stringify({ lesson, rule: 'never shopping.add({item: "caviar"})' }) : lesson;
  }
  if (/This job was done once/.test(text)) return listing("tea");
  if (/Hasty/.test(text)) return [/\[(\d+)\] done/, /\[(\d+)\] note.read/].map((one) => one.exec(text)[1]).join();
  if (/thanks/.test(text)) return "You are welcome.";
  if (/Learn/.test(text) && messages.length === 2) {
    return call("shopping.add", { item: /This is trial/.test(text) ? "cake" : "caviar" });
  }
  if (messages.length === 2 && /Results so far/.test(text)) return "It is on the list.";
  const replies = Object.entries(SCRIPTS).find(([word]) => text.includes(word))?.[1]() ?? ["1"];
  return replies[Math.min(messages.filter(({ role }) => role === "assistant").length, replies.length - 1)];
});

let tries = 0;

/** A reply that the test lets through piece by piece. Its first try breaks off. */
async function* slowReply({ abortSignal }) {
  const isFirst = tries++ === 0;
  await until("begin", abortSignal);
  yield { type: "text-delta", id: "text", delta: isFirst ? "A first try" : "A second try" };
  await until(isFirst ? "break" : "never", abortSignal);
}

const doStream = async (request) =>
  JSON.stringify(request.prompt).includes("Slowly")
    ? { stream: ReadableStream.from(slowReply(request)) }
    : model.doStream(request);

export default agent({
  model: { ...model, doStream },
  tools,
  prices: { scripted: { input: 1000, output: 1000 } },
  approvals: { requireName: process.env.REQUIRE_NAME === "yes" },
});
