// The campaign's agent. A run's id starts with its kind, and each write notes its effect in the record.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, react, tool } from "../../dist/index.js";
import { plan } from "../../dist/strategies/plan/index.js";
import { program } from "../../dist/strategies/program/index.js";
import { call, scripted } from "../../dist/testing.js";
import { note } from "./record.mjs";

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
};

export const KINDS = Object.keys(STRATEGIES);
export const kindOf = (id) => id.split("-")[0];
export const idOf = (n) => `${KINDS[n % KINDS.length]}-${n}`;
export const startOf = (id) => ["Stock the shelf", { id, input: { run: id } }];

/** While this file exists, runs that are taken wait. So a whole wave can be at work at once, even on a slow machine. */
export const holdOf = (record) => `${record}.hold`;

/** How a run must end, and its effects. Only a rollback's must come in this order. */
export function expected(id) {
  const puts = ["put a", "put b", "put c"];
  if (kindOf(id) !== "rollback") return { ending: "done", effects: puts };
  return { ending: "failed", effects: [...puts, "take c", "take b", "take a"], ordered: true };
}

/** Each call takes `waitMs`, with a write's effect in the middle. `point` is called on both sides of the effect. */
export function shelver({ journal, record, waitMs, point = () => {} }) {
  const write = (name) =>
    tool({
      name,
      effect: "write",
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
  return agent({ model, tools, journal, strategy });
}
