// Sends recorded calls through the real gate, by way of guard(), on a fresh database.
import { guard } from "../../dist/index.js";
import { isWrite } from "./data.mjs";

let runs = 0;

/** Gives each write that the gate refused, with the rule and the lines of policy behind it. */
export async function refusedWrites(shop, stepsOf) {
  const db = shop.freshDb();
  const steps = stepsOf(db);
  const schemas = new Map(shop.schemas.map(({ name, parameters }) => [name, parameters]));
  const tools = Object.entries(shop.toolsOf(db)).map(([name, run]) => [
    name,
    {
      inputSchema: schemas.get(name) ?? { type: "object" },
      effect: isWrite(name) ? "write" : "read",
      execute: (args) => structuredClone(run(structuredClone(args))),
    },
  ]);
  const refusals = new Map();
  const guarded = guard(Object.fromEntries(tools), {
    id: `tau-${++runs}`,
    contracts: shop.contracts,
    probes: Object.fromEntries(Object.entries(shop.rules).map(([fact, { probe }]) => [fact, probe])),
    onEvent: (event) => event.type === "result" && event.status === "refused" && refusals.set(event.key, event.error),
  });
  const refused = [];
  for (const [n, step] of steps.entries()) {
    const toolCallId = `call-${n}`;
    // A tool's own error is part of the record, and the replay goes on after it.
    await guarded.tools[step.tool].execute(step.args, { toolCallId, messages: [] }).catch((error) => {
      if (error.name === "SurefootError") throw error;
    });
    const why = refusals.get(toolCallId);
    if (why && isWrite(step.tool)) refused.push({ ...step, index: n, ...ruleOf(shop, why) });
  }
  return refused;
}

function ruleOf({ rules, policyLines }, refusal) {
  const rule = /^A precondition fails: (\w+)\(.*\) does not hold/.exec(refusal)?.[1];
  if (!rule) return { rule: refusal, lines: [] };
  const { policy } = Object.entries(rules).find(([fact]) => fact.startsWith(`${rule}(`))[1];
  return { rule, lines: policyLines.flatMap((line, n) => (line.includes(policy) ? n + 1 : [])) };
}
