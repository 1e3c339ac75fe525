import { appendFile, readFile } from "node:fs/promises";
import { agent, tool } from "surefoot";
import { z } from "zod";

const input = z.object({ item: z.enum(["milk", "eggs"]) });

const count = tool({
  name: "fridge.count",
  description: "Count the cartons of an item in the fridge",
  input,
  effect: "read",
  ensures: ["counted(item)"],
  run: async ({ item }) => JSON.parse(await readFile("fridge.json", "utf8"))[item] ?? 0,
});

const add = tool({
  name: "shopping.add",
  description: "Put an item on the shopping list",
  input,
  idempotent: true,
  requires: ["counted(item)"],
  ensures: ["listed(item)"],
  async run({ item }) {
    const list = await readFile("shopping-list.txt", { encoding: "utf8", flag: "a+" });
    if (!list.split(/\r?\n/).includes(item)) await appendFile("shopping-list.txt", `${item}\n`);
    return `${item} is on the list`;
  },
});

const probes = { "covered(item)": 'holds("listed", item) || fridge.count({ item }) >= 2' };

/** For `--require`: both items were counted, and each is on the list or in stock. */
export const GOAL_FACTS = ["counted(milk)", "counted(eggs)", "covered(milk)", "covered(eggs)"];

export default agent({ tools: [count, add], probes });
