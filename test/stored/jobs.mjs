// One job for each strategy. Each lists the tea, and then waits for approval to list the milk.
import { readFileSync } from "node:fs";
import { agent, formal, grounded, hybrid, plan, program, react, reflect, verify, workflow } from "surefoot";
import { call, scripted } from "surefoot/testing";
import { z } from "zod";

export const GOAL = "List the tea and the milk.";
export const REQUIRE = ["listed(tea)", "listed(milk)"];

const stored = (name) => readFileSync(new URL(`1/${name}`, import.meta.url), "utf8");
const [tea, milk] = ["tea", "milk"].map((item) => call("add", { item }));
const inOrder = (texts) => texts.map((text) => (text.includes("tea") ? -1 : text.includes("milk") ? -2 : -3));

/** `before` is what the model says up to the pause, and `after` what it says from there on. */
export const JOBS = {
  react: { strategy: react(), before: [tea, milk], after: ["Listed."] },
  verify: { strategy: verify(react()), before: [tea, milk], after: ["Listed.", '{"passed": true, "reasons": []}'] },
  saved: { strategy: plan({ text: stored("plan.md") }) },
  plan: { strategy: plan(), before: [stored("plan.md")], after: ["Listed."] },
  hybrid: { strategy: hybrid(), before: ["# List\n- [ ] List both", tea, milk], after: ["Listed."] },
  program: { strategy: program(), before: [stored("program.js")] },
  workflow: { strategy: workflow({ text: stored("workflow.mmd") }), before: [tea, milk], after: ["Listed."] },
  formal: { strategy: formal() },
  reflect: {
    strategy: reflect(react()),
    before: [call("concede", { answer: "No." }), '{"lesson": "List the tea before the milk."}', tea, milk],
    after: ["Listed."],
  },
  grounded: {
    strategy: grounded({
      model: {
        modelId: "fixed",
        score: async ({ continuations }) => ({ logProbabilities: inOrder(continuations), tokens: [1, 0] }),
      },
    }),
  },
};

export function agentFor(name, journal, moment, listed = []) {
  const add = {
    name: "add",
    input: z.object({ item: z.enum(["tea", "milk"]) }),
    requires: ["not listed(item)"],
    ensures: ["listed(item)"],
    approval: 'item === "milk"',
    run: ({ item }) => listed.push(item) && "listed",
  };
  const { strategy, [moment]: script } = JOBS[name];
  return agent({ model: script && scripted(script), tools: [add], strategy, journal });
}
