// Runs with a past. `before` made the stored run, and `after` carries it on, during which the tools must get `gets`.
import { agent, guard, plan, program, UncertainError } from "surefoot";
import { chat } from "surefoot/chat";
import { call, scripted } from "surefoot/testing";
import { z } from "zod";

const GOAL = "Pay them.";
const ASKS = 'to === "bo"';
const payee = z.object({ to: z.string() });
const inCents = payee.extend({ amount: z.number().transform((dollars) => dollars * 100) });

/** Schemas that change a call's arguments: what is written, and what the tool then works with. */
const SCHEMAS = {
  default: { input: payee.extend({ amount: z.number().default(7) }), written: {}, parsed: { amount: 7 } },
  coercion: { input: payee.extend({ amount: z.coerce.number() }), written: { amount: "7" }, parsed: { amount: 7 } },
  // The finished payment was judged in dollars, and would have to ask if it were judged again in cents.
  transform: { input: inCents, approval: `${ASKS} || amount > 100`, written: { amount: 7 }, parsed: { amount: 700 } },
  "dropped key": { input: payee, written: { urgent: true }, parsed: {} },
  "JSON Schema default": {
    input: { type: "object", properties: { to: { type: "string" }, amount: { type: "number", default: 7 } } },
    // Such a tool knows its own default, and works the same whether or not its caller fills that in.
    fallback: { amount: 7 },
    written: {},
    parsed: { amount: 7 },
  },
};

/** What a story is played in. Until the run is stored, a payment to cy fails, and those to di and ed get no answer. */
export function worldFor(id, journal, moment) {
  const { input = inCents, approval = ASKS, fallback } = STORIES[id].schema ?? {};
  const received = [];
  function run(args) {
    const trouble = moment === "before" && args.to;
    if (trouble === "cy") throw new Error("The bank is closed.");
    if (trouble !== "ed") received.push({ ...fallback, ...args });
    if (trouble === "di" || trouble === "ed") throw new UncertainError("The line went dead.");
    return "paid";
  }
  const tools = [{ name: "pay", input, approval, run }];
  return {
    id,
    received,
    agent: (script, more) => agent({ model: script && scripted(script), tools, journal, ...more }),
    guard: () =>
      guard({ pay: { inputSchema: input, execute: run } }, { id, journal, contracts: { pay: { approval } } }),
  };
}

const pay = (to, amount = 5) => call("pay", { to, amount });
const paid = (to, amount = 500) => ({ to, amount });
const source = (to) => `pay({ to: "${to}", amount: 5 })`;
const planFor = (...people) =>
  `# Pay\n${people.map((to) => `- [ ] Pay ${to}\n  - call: \`${source(to)}\`\n`).join("")}`;

/** A story of one agent, which `decide` takes on from its first pause, and `end` from its stored one. */
function story({ says, thenSays = ["Paid."], options = () => ({}), decide, end = approve, ...rest }) {
  return {
    ...rest,
    async before(world) {
      const ours = world.agent(says, options(world, "before"));
      const outcome = await ours.run(GOAL, { id: world.id });
      await decide?.(ours, outcome);
    },
    async after(world) {
      const ours = world.agent(thenSays, options(world, "after"));
      return end(ours, await ours.show(world.id));
    },
  };
}

const approve = (ours, { id, pending }, options) => ours.approve(id, pending[0].id, options);
const edit = (amount) => (ours, outcome) => approve(ours, outcome, { args: { to: "bo", amount } });
const settle = (verdict) => (ours, outcome) => ours.settle(outcome.id, outcome.pending[0].id, verdict);
const using = (strategy) => () => ({ strategy });

function withClerk(world, moment) {
  const clerk = world.agent(moment === "before" ? [pay("ana"), pay("bo")] : ["Both are paid."]);
  return { tools: [clerk.asTool({ name: "clerk", description: "Pays people" })] };
}

/** Posts a chat's last message as `useChat` does, and waits for the end of the reply. */
async function post(ours, id, role, part) {
  const body = JSON.stringify({ id: id.split(":").at(-1), messages: [{ role, parts: [part] }] });
  const headers = { "content-type": "application/json" };
  await (await chat(ours)(new Request("http://localhost/chat", { method: "POST", headers, body }))).text();
}

/** A chat whose first turn is done, whose second fails and ends in `excuse`, and whose third waits. */
const chatStory = (excuse, thenSays, gets) => ({
  had: [paid("ana")],
  gets,
  async before({ id, agent }) {
    for (const [to, ending] of [["ana", "Paid."], ["cy", excuse], ["bo"]]) {
      await post(agent([pay(to), ending]), id, "user", { type: "text", text: `Pay ${to}.` });
    }
  },
  async after({ id, agent }) {
    const ours = agent(thenSays);
    const approval = { id: (await ours.show(id)).pending[0].id, approved: true };
    await post(ours, id, "assistant", { type: "tool-pay", state: "approval-responded", approval });
    return ours.show(id);
  },
});

const user = (content) => ({ role: "user", content });
const ASKED = [user(GOAL)];
const APPROVED = [
  ...ASKED,
  { role: "assistant", content: [{ type: "tool-approval-request", approvalId: "a", toolCallId: "to-bo" }] },
  { role: "tool", content: [{ type: "tool-approval-response", approvalId: "a", approved: true }] },
];

/** Makes a call as the AI SDK's loop does, which has parsed the arguments already. */
async function sdkCall({ tools }, to, messages) {
  const given = [paid(to), { toolCallId: `to-${to}`, messages }];
  if (!(await tools.pay.needsApproval(...given)) || messages === APPROVED) await tools.pay.execute(...given);
}

export const STORIES = {
  ...Object.fromEntries(
    Object.entries(SCHEMAS).map(([name, schema]) => [
      name,
      story({
        schema,
        says: ["ana", "bo"].map((to) => call("pay", { to, ...schema.written })),
        had: [{ to: "ana", ...schema.parsed }],
        gets: [{ to: "bo", ...schema.parsed }],
      }),
    ]),
  ),
  "transform in a plan": story({
    options: using(plan({ text: planFor("ana", "bo") })),
    had: [paid("ana")],
    gets: [paid("bo")],
  }),
  "transform in a program": story({
    options: using(program({ text: `await ${source("ana")};\nreturn await ${source("bo")};` })),
    had: [paid("ana")],
    gets: [paid("bo")],
  }),
  edited: story({ says: [pay("bo"), pay("bo", 9)], decide: edit(2), had: [paid("bo", 200)], gets: [paid("bo", 900)] }),
  "to be edited": story({ says: [pay("bo")], end: edit(2), had: [], gets: [paid("bo", 200)] }),
  "uncertain, and happened": story({
    says: [pay("di")],
    thenSays: [pay("ana"), "Paid."],
    end: settle("happened"),
    had: [paid("di")],
    gets: [paid("ana")],
  }),
  "uncertain, and did not happen": story({
    says: [pay("ed")],
    end: settle("not-happened"),
    had: [],
    gets: [paid("ed")],
  }),
  settled: story({ says: [pay("di"), pay("bo")], decide: settle("happened"), had: [paid("di")], gets: [paid("bo")] }),
  "revised, with a write reused": story({
    options: using(plan()),
    says: [planFor("ana", "cy"), planFor("ana", "bo", "cy")],
    had: [paid("ana")],
    gets: [paid("bo"), paid("cy")],
  }),
  "revised, with a write to reuse": story({
    options: using(plan({ review: true })),
    says: [planFor("ana", "cy"), planFor("ana", "cy", "di")],
    decide: approve,
    had: [paid("ana")],
    gets: [paid("cy"), paid("di")],
  }),
  "sub-agent": story({
    options: withClerk,
    says: [call("clerk", { goal: "Pay ana and bo." })],
    had: [paid("ana")],
    gets: [paid("bo")],
  }),
  "chat::conceded": chatStory(call("concede", { answer: "The bank is closed." }), ["Paid."], [paid("bo")]),
  "chat::unverified": chatStory("Paid.", [pay("cy"), "Paid."], [paid("bo"), paid("cy")]),
  "guarded, and waiting": {
    had: [paid("ana")],
    gets: [paid("bo")],
    async before({ guard }) {
      for (const to of ["ana", "bo"]) await sdkCall(guard(), to, ASKED);
    },
    async after({ guard }) {
      // The finished call is sent again, and the approval is sent twice.
      for (const to of ["ana", "bo", "bo"]) await sdkCall(guard(), to, to === "bo" ? APPROVED : ASKED);
      return guard().audit({ messages: APPROVED, answer: "Paid." });
    },
  },
  "guarded, with a failed audit": {
    had: [paid("ana")],
    gets: [paid("di")],
    async before({ guard }) {
      await sdkCall(guard(), "ana", ASKED);
      await sdkCall(guard(), "cy", ASKED).catch(() => {});
      await guard().audit({ messages: ASKED, answer: "Paid." });
    },
    async after({ guard }) {
      const messages = [...ASKED, user("Then pay di instead.")];
      await sdkCall(guard(), "di", messages);
      return guard().audit({ messages, answer: "Paid." });
    },
  },
};

/** What `show` gives, less times, wording, a sub-agent's own call and the arguments that a schema changes. */
export const outlineOf = ({ status, reason, pending, calls, usage, events }) => ({
  status,
  reason,
  pending: pending.map(({ id, kind, tool, args }) => [id, kind, tool, args?.to].join(" ").trim()),
  calls: calls.filter(({ tool }) => tool === "pay").map(({ args, status }) => `${args.to} ${status}`),
  usage,
  events: events.map(({ type }) => type).join(" "),
});
