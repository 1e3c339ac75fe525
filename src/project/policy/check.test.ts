import { expect, test } from "vitest";
import { resolveAgent } from "../../agent.js";
import { checkPolicy } from "./check.js";

const input = { type: "object", properties: { id: { type: "string" } } };
const tools = ["look", "open", "pay"].map((name) => ({ name, input, run: () => "ok" }));

async function check(given, probes = {}) {
  const contracts = { look: { effect: "read" }, open: { approval: false }, pay: { approval: true }, ...given };
  const { problems, warnings } = checkPolicy((await resolveAgent({ tools, contracts, probes })).toolbox, contracts);
  return [...problems, ...warnings].map(({ code, message }) => `${code}: ${message}`);
}

test("a sound policy has no findings", async () => {
  const contracts = {
    open: { approval: false, ensures: ["opened(id)"] },
    "p*": { requires: ["opened(id)", "own(id)"] },
  };
  expect(await check(contracts, { "own(id)": "look({ id }) === 'ok'" })).toEqual([]);
});

test.each([
  [
    "a misspelt fact",
    { open: { ensures: ["opened(id)"] }, pay: { requires: ["opend(id)"] } },
    /^unestablished-fact: pay .* Did you mean "opened"/,
  ],
  [
    "a fact inside an expression",
    { pay: { requires: ['id === "A" || holds("vip")'] } },
    /^unestablished-fact: .*"vip"/,
  ],
  [
    "a fact with too few arguments",
    { open: { ensures: ["opened(id)"] }, pay: { requires: ["opened()"] } },
    /^uncallable-tool: pay/,
  ],
  [
    "two tools that wait for each other",
    { open: { requires: ["paid()"], ensures: ["opened()"] }, pay: { requires: ["opened()"], ensures: ["paid()"] } },
    /^uncallable-tool: open .* paid\(\)/,
  ],
  [
    "a fact and its opposite",
    { open: { ensures: ["opened()"] }, pay: { requires: ["opened()", "not opened()"] } },
    /^uncallable-tool: .* opposite/,
  ],
  [
    "a rule that calls a write",
    { pay: { requires: ["open({ id }) === 'ok'"] } },
    /^uncallable-tool: pay .* open, which is a write/,
  ],
  ["a pattern that matches nothing", { "git_*": { approval: true } }, /^unmatched-pattern: .*"git_\*"/],
  ["a write with no rule", { pay: {} }, /^unguarded-write: pay/],
])("it finds %s", async (_, contracts, expected) => {
  expect(await check(contracts)).toContainEqual(expect.stringMatching(expected));
});
