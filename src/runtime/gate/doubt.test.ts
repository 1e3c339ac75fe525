// Rules that would let everything through if their doubt went unnoticed, and errors that leave no doubt.
import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { UncertainError } from "../../core/errors.js";
import { tool } from "../../core/tool.js";
import { bank, ID } from "../bank.fixture.js";
import { toFailure } from "./result.js";

test.each([{ approval: 'holds("lockd", id)' }, { requires: ['holds("lockd", id) === false'] }])(
  "%j is a config error if nothing establishes the fact",
  async (contract) => {
    const b = bank();
    const tools = [b.tool("lock", ID, { ensures: ["locked(id)"] }), b.tool("open", ID, contract)];
    await expect(agent({ tools }).decide("open", { id: "a" })).rejects.toThrow('Did you mean "locked"?');
  },
);

test("an approval that is only an input asks if that was not given", async () => {
  const tools = [bank().tool("open", ID, { approval: "input.careful" })];
  expect((await agent({ tools }).decide("open", { id: "a" })).verdict).toBe("ask");
});

test.each([
  [{ approval: 'env === "prod"' }, "ask"],
  [{ requires: ["not frozen(env)"] }, "refuse"],
])("%j cannot be worked out if a transform renames the parameter", async (contract, verdict) => {
  const input = z.object({ env: z.string() }).transform(({ env }) => ({ target: env }));
  const tools = [tool({ name: "deploy", input, ...contract, run() {} })];
  const ours = agent({ tools, probes: { "frozen(env)": 'env === "prod"' } });
  expect((await ours.decide("deploy", { env: "prod" })).verdict).toBe(verdict);
});

const failed = (code, syscall) => Object.assign(new Error(code), { code, syscall });
const gathered = (...errors) => Object.assign(new AggregateError(errors), { code: errors[0].code });

test.each([
  ["no address answered", gathered(failed("ETIMEDOUT", "connect"), failed("ENETUNREACH", "connect")), "error"],
  ["a wrapper copied the code", Object.assign(failed("ETIMEDOUT"), { cause: failed("ETIMEDOUT", "connect") }), "error"],
  ["an earlier try was sent", gathered(failed("ECONNRESET", "read"), failed("ECONNREFUSED", "connect")), "uncertain"],
  ["the tool says so", new UncertainError("Lost.", { cause: failed("ECONNREFUSED", "connect") }), "uncertain"],
])("a write that could not connect, where %s", (_, error, status) => {
  expect(toFailure(error).status).toBe(status);
});
