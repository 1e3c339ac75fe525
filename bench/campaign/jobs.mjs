// The campaign's agent. A run's id starts with its kind, and each write notes its effect in the record.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, plan, program, react, tool } from "../../dist/index.js";
import { call, scripted } from "../../dist/testing.js";
import { note, reader } from "./record.mjs";

const PLAN = `# Stock the shelf
- [ ] See what is wanted
  - id: wanted
  - call: look({})
- [ ] Put each on it
  - for: item of wanted
  - call: put({ item })
- [ ] Look again
  - call: look({})
`;

const ROLLBACK = `# Stock the shelf, and fail to lock it
${["a", "b", "c"].map((item) => `- [ ] Put ${item}\n  - call: put({ item: "${item}" })\n  - undo: take({ item: "${item}" })`).join("\n")}
- [ ] Look
  - call: look({})
- [ ] Lock
  - call: lock({})
`;

const SPEND = `# Spend from a budget that other runs share
${["a", "b", "c"].map((item) => `- [ ] Buy ${item}\n  - call: buy({ item: "${item}" })`).join("\n")}
`;

/** How many things the runs that share a budget may buy in all. Any two of them want more. */
export const BUDGET = 4;

const PROGRAM = `
const [first, ...rest] = await look({});
await put({ item: first });
await look({});
await Promise.all(rest.map((item) => put({ item })));
return rest.length;`;

const TURNS = [
  call("look"),
  call("put", { item: "a" }),
  call("look"),
  { calls: ["b", "c"].map((item) => ({ tool: "put", args: { item } })) },
  "The shelf is stocked.",
];

const STRATEGIES = {
  react: react(),
  plan: plan({ text: PLAN }),
  program: program({ text: PROGRAM }),
  rollback: plan({ text: ROLLBACK }),
  spend: plan({ text: SPEND }),
};

export const KINDS = Object.keys(STRATEGIES);
export const kindOf = (id) => id.split("-")[0];
/** The second part of an id names a budget, so neighbours share one. */
export const idOf = (n) => `${KINDS[n % KINDS.length]}-${Math.floor(n / (2 * KINDS.length))}-${n}`;
export const budgetOf = (id) => id.split("-")[1];
export const purchasesIn = (lines, budget) =>
  lines.filter(({ run, effect }) => effect?.startsWith("buy") && budgetOf(run) === budget);
export const startOf = (id) => ["Stock the shelf", { id, input: { run: id } }];

/** While this file exists, runs that are taken wait. So a whole wave can be at work at once, even on a slow machine. */
export const holdOf = (record) => `${record}.hold`;

/** How a run must end, and its effects. Only a rollback's must come in this order. `all` is the whole record. */
export function expected(id, all) {
  if (kindOf(id) === "spend") {
    const purchases = purchasesIn(all, budgetOf(id));
    // It may stop short only if the budget is used up.
    const count = purchases.length < BUDGET ? 3 : purchases.filter(({ run }) => run === id).length;
    return { ending: count === 3 ? "done" : "failed", effects: ["buy a", "buy b", "buy c"].slice(0, count) };
  }
  const puts = ["put a", "put b", "put c"];
  if (kindOf(id) !== "rollback") return { ending: "done", effects: puts };
  return { ending: "failed", effects: [...puts, "take c", "take b", "take a"], ordered: true };
}

/** Each call takes `waitMs`, with a write's effect in the middle. `point` is called on both sides of the effect. */
export function shelver({ journal, record, waitMs, point = () => {} }) {
  const write = (name, requires) =>
    tool({
      name,
      effect: "write",
      requires,
      input: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
      async run({ item }, { input }) {
        await sleep(waitMs / 2);
        point();
        note(record, "effect", input.run, { effect: `${name} ${item}` });
        point();
        await sleep(waitMs / 2);
      },
    });
  const tools = [
    write("put"),
    write("take"),
    write("buy", ["affordable()"]),
    tool({ name: "look", effect: "read", run: () => sleep(waitMs, ["a", "b", "c"]) }),
    tool({ name: "lock", effect: "write", run: () => Promise.reject(new Error("The lock is jammed.")) }),
  ];
  const model = scripted(({ messages }) => {
    model.requests.length = 0; // They are kept for tests, and would count as the worker's memory.
    return TURNS[messages.filter(({ role }) => role === "assistant").length];
  });
  async function strategy(run) {
    while (existsSync(holdOf(record))) await run.track(sleep(waitMs));
    return STRATEGIES[kindOf(run.id)](run);
  }
  const linesOf = reader(record);
  const probes = { "affordable()": (_, { input }) => purchasesIn(linesOf(), budgetOf(input.run)).length < BUDGET };
  return agent({ model, tools, probes, journal, strategy });
}
