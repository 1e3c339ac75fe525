import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { ended, inTurn, kitchen, milk } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";
import { plan } from "../plan/index.js";
import { react } from "../react/index.js";
import { verify } from "./index.js";

const count = call("fridge.count", milk);
const add = call("shopping.add", milk);
const FAIL = '{"reasons": ["There is one carton, not nine."], "passed": false}';

test("it sees the goal, the observations and the draft, has no tools, and sends the work back", async () => {
  const judge = scripted([FAIL, '{"passed": true}']);
  const k = kitchen([count, "Nine.", "One."], { strategy: verify(react(), { model: judge }) });
  expect((await k.run("Count the milk.")).answer).toBe("One.");
  expect(judge.requests[0].tools).toEqual([]);
  expect(judge.requests[0].text).toMatch(/Count the milk\..*fridge\.count.* → 1.*Nine\./s);
  expect(k.model.requests[2].text).toMatch(/Nine\..*one carton, not nine/s);
});

test.each([FAIL, "FAIL: wrong", "Looks fine, I suppose"])("work that gets %s for ever is not done", async (verdict) => {
  const k = kitchen(["Nine."], { strategy: verify(react(), { model: scripted([verdict]) }) });
  expect(await k.run("Count.")).toMatchObject({ reason: "unverified", answer: null, draft: "Nine." });
});

test("it cannot pass what the audit fails", async () => {
  const strategy = verify(react(), { model: scripted(["PASS"]) });
  const k = kitchen([add, "Listed."], { strategy, add: { run: inTurn(new Error("locked")) } });
  expect(ended(await k.run("List."))).toBe("incomplete/unverified");
});

test("a plan that is sent back does not repeat its write", async () => {
  const text = '# List\n- Add\n  - call: shopping.add({ item: "milk" })';
  const k = kitchen([], { strategy: verify(plan({ text }), { model: scripted([FAIL, "PASS"]) }) });
  expect([ended(await k.run("List.")), k.ran]).toEqual(["done", ["shopping.add milk"]]);
});

test("it can judge each open step of a plan", async () => {
  const judge = scripted(["PASS"]);
  const strategy = plan({ text: "# Think\n- First part\n- Second part", each: verify(react(), { model: judge }) });
  expect(ended(await kitchen(["Thought."], { strategy }).run("Think."))).toBe("done");
  expect(judge.requests.map(({ text }) => /(\w+) part\n/.exec(text.split("to check:")[1])[1])).toEqual([
    "First",
    "Second",
  ]);
});

test("the look back sees the whole of a long argument", async () => {
  const body = `${"a ".repeat(200)}MIDDLE${" z".repeat(200)}`;
  const tools = [{ name: "mail", input: { type: "object", properties: { body: { type: "string" } } }, run() {} }];
  const [model, judge] = [scripted([call("mail", { body }), "Sent."]), scripted(["pass"])];
  await agent({ model, tools, strategy: verify(react(), { model: judge }) }).run("Mail it.");
  expect(judge.requests[0].text).toContain(body);
});
