// What a strict TypeScript project must be able to write. The install check compiles it against the installed package.
import type { Call, Ending, Journal, Lock, Ownership, PlanOptions, Policy, ReflectOptions, Run } from "surefoot";
import { agent, guard, plan, reflect, session, tool } from "surefoot";
import { z } from "zod";

const refund = tool({
  name: "refund",
  input: z.object({ id: z.string(), amount: z.number() }),
  requires: [async ({ id }, { call, input }) => (await call("order", { id })).owner === input.user],
  approval: ({ amount }) => amount > 100,
  run: ({ amount }) => amount.toFixed(2),
});

const policy: Policy = {
  contracts: { "ref*": { requires: [{ rule: ({ amount }) => amount < 500, message: "Too much." }] } },
  probes: { "own(id)": { test: async ({ id }, { call }) => (await call<{ mine: boolean }>("order", { id })).mine } },
};

export async function keepsTheOutputType(): Promise<number | undefined> {
  const desk = agent({ tools: [refund], ...policy });
  const paused = await desk.run("Refund A1.", { output: z.object({ paid: z.number() }) });
  const outcome = await desk.approve(paused.id, paused.pending[0]?.id);
  // @ts-expect-error Only a run that is done is sure to have a value.
  outcome.value.paid;
  return outcome.status === "done" ? outcome.value.paid : undefined;
}

export function takesOnePolicyEverywhere() {
  const tools = { refund: { execute: ({ amount }: { amount: number }) => amount } };
  // @ts-expect-error A guard's rule is typed from its tool.
  guard(tools, { contracts: { refund: { approval: ({ amont }) => amont > 1 } } });
  return [guard(tools, policy), session({ tools, ...policy })];
}

export function ownStrategy(planning: PlanOptions, trials: ReflectOptions) {
  return async (run: Run): Promise<Ending> => {
    const first: Call = await run.call("first", "refund", { id: "A1", amount: 1 });
    return first.status === "ok" ? reflect(plan(planning), trials)(run) : { status: "done", answer: null };
  };
}

export function ownJournal(inner: Journal, lock: (locks: readonly Lock[]) => Promise<() => void>): Journal {
  return { ...inner, lock, own: (id): Promise<Ownership> => inner.own(id) };
}
