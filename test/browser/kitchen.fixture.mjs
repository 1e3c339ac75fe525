// The project that the browser tests open: real tools that log their writes, and a scripted model.
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, tool, UncertainError } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { z } from "zod";

const input = z.object({ item: z.string() });
const log = (line) => appendFileSync("writes.log", `${line}\n`);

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
  tool({ name: "mail.send", input: z.object({ to: z.string() }), trusted: ["to"], run: ({ to }) => log(`mail ${to}`) }),
  tool({ name: "card.pay", run: () => Promise.reject(new UncertainError("the line dropped")) }),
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
};

const model = scripted(({ text, messages }) => {
  if (/lesson/i.test(messages[0].content)) return "Do not list caviar: the shop has none.";
  if (messages.length === 2 && /Results so far/.test(text)) return "It is on the list.";
  const replies = Object.entries(SCRIPTS).find(([word]) => text.includes(word))?.[1]() ?? ["1"];
  return replies[Math.min(messages.filter(({ role }) => role === "assistant").length, replies.length - 1)];
});

export default agent({ model, tools });
