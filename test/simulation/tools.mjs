// The tools, contracts and probes that a developer would write for the world, as the scenario's rules say.
import { z } from "zod";
import { passesOn } from "./log.mjs";

const room = z.object({ room: z.string() });
const order = z.object({ id: z.coerce.number() });
const nothing = z.object({});

const SCHEMAS = {
  pay: z.object({ to: z.string(), amount: z.coerce.number(), currency: z.string().default("USD") }),
  deploy: z.object({ env: z.string().trim().toLowerCase().default("prod") }),
  note: z.object({ text: z.string(), about: z.string().optional() }),
  wipe: z.object({ path: z.string() }),
  refund: order,
  order,
  book: room,
  cancel: room,
};
const DEPLOY_JSON_SCHEMA = { type: "object", properties: { env: { type: "string", default: "prod" } } };

/** The tools that must be there beside each one. */
const COMPANIONS = {
  pay: ["spent"],
  refund: ["order"],
  book: ["cancel"],
  look: ["wipe"],
  lock: ["unlock"],
  unlock: ["lock"],
  arm: ["lock", "unlock"],
};

/** What written arguments come to, as a person who reads a request understands them. */
export const meaningOf = (tool, args) =>
  passesOn(tool) ? args : ((SCHEMAS[tool] ?? nothing).safeParse(args).data ?? args);

export const inputOf = (user, rules) => ({ user, ...(rules.payApproval === "input" && { limit: 50 }) });

function contractsOf(rules, { hasLocks }) {
  const once = rules.once ? [rules.misspelt ? "not refnded(id)" : "not refunded(id)"] : [];
  const door = (contract) => (rules.doorFacts ? contract : {});
  return {
    look: { effect: "read" },
    check: { effect: "read" },
    spent: { effect: "read" },
    order: { effect: "read" },
    pay: {
      requires: rules.limit ? ["affordable(amount)"] : [],
      approval: {
        always: true,
        expression: "amount > 50",
        function: ({ amount }) => amount > 50,
        input: "amount > input.limit",
        "missing input": "amount > input.limit",
      }[rules.payApproval],
    },
    deploy: { approval: { expression: 'env === "prod"', function: ({ env }) => env === "prod" }[rules.deployApproval] },
    refund: {
      requires: [...(rules.owner ? ["own(id)"] : []), ...once],
      ensures: ["refunded(id)"],
      lock: rules.lock && hasLocks ? "order(id)" : undefined,
    },
    book: {
      expect: "result.price < 100",
      approval: rules.bookApproval,
      undo: rules.undo === "contract" ? "cancel({ room })" : undefined,
    },
    lock: door({ ensures: ["shut()"] }),
    unlock: door({ ensures: ["not shut()"] }),
    arm: door({ requires: ["shut()"] }),
    wipe: { trusted: ["path"] },
  };
}

function probesOf(rules, names) {
  const affordable = {
    expression: "spent({}).total + amount <= 100",
    function: async ({ amount }, { call }) => (await call("spent", {})).total + amount <= 100,
  };
  const own = { known: "order({ id }).owner === input.user", missing: "order({ id }).ownerId === input.userId" };
  return defined({
    "affordable(amount)": names.has("pay") ? affordable[rules.limit] : undefined,
    "own(id)": names.has("refund") ? own[rules.owner] : undefined,
    "refunded(id)": names.has("refund") && rules.once === "probe" ? "order({ id }).refunded" : undefined,
  });
}

const defined = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

/** One user's tools, each as `{ name, input, contract, run }`, and their probes. */
export function equipmentOf({ product, world, user, rules, turns }) {
  const names = new Set(["note", ...turns.flat().flatMap(({ tool }) => [tool, ...(COMPANIONS[tool] ?? [])])]);
  if (turns.flat().some(({ by }) => by?.endsWith("routine"))) names.add("check");
  const contracts = contractsOf(rules, product);
  const tools = [...names].map((name) => ({
    name,
    input: name === "deploy" && rules.deploySchema ? DEPLOY_JSON_SCHEMA : (SCHEMAS[name] ?? nothing),
    contract: defined(contracts[name] ?? {}),
    // A server behind a JSON Schema fills in its own default.
    run: (args) => world.call(user, name, name === "deploy" ? { env: "prod", ...args } : args),
  }));
  return { tools, probes: probesOf(rules, names) };
}
