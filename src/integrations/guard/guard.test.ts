import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import * as ai7 from "ai";
import * as ai6 from "ai6";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { memory } from "../../core/memory-journal.js";
import { call, scripted } from "../../testing.js";
import { guard } from "./index.js";

const ASKED = [{ role: "user", content: "Refund order A1" }];
const refund = (amount = 500) => call("refund", { id: "A1", amount });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const LIMIT = { refund: { approval: "amount > 100" } };

describe.each([
  ["6", ai6],
  ["7", ai7],
])("in an app on the AI SDK %s", (version, ai) => {
  function shop(more = {}) {
    const refunds: unknown[] = [];
    const tools = {
      find: ai.tool({
        inputSchema: z.object({ id: z.string() }),
        execute: ({ id }) => ({ owner: id === "A1" ? "ana" : "bo" }),
      }),
      refund: ai.tool({
        inputSchema: z.object({ id: z.string(), amount: z.number() }),
        execute: async (args) => `Refund ${refunds.push(args)}`,
        ...more,
      }),
    };
    return { tools, refunds };
  }

  const turn = (tools, script, messages = ASKED, more = {}) =>
    ai.generateText({ model: scripted(script), tools, messages, stopWhen: ai.stepCountIs(6), ...more });

  /** The messages that a client sends back with its answer. */
  function answering(result, approved = true) {
    const { approvalId } = result.content.find(({ type }) => type === "tool-approval-request");
    const answer = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
    return [...ASKED, ...(result.responseMessages ?? result.response.messages), answer];
  }

  test("the messages of rules and probes are in a tool's description", () => {
    const { tools } = guard(shop({ description: "Refunds." }).tools, {
      contracts: { "ref*": { requires: ["own(id)", { rule: "amount < 9", message: "At most $9." }] } },
      probes: { "own(id)": { test: "find({ id }).owner === 'ana'", message: "It is another's." } },
    });
    expect(tools.refund.description).toMatch(/^Refunds\. .*It is another's\. At most \$9\.$/);
  });

  const errors = (result) =>
    result.steps.flatMap(({ content }) => content.flatMap(({ error }) => error?.message ?? []));

  test.each(["error-text", "error-json"])("a write whose toModelOutput gives %s has failed", async (type) => {
    const guarded = guard(shop({ toModelOutput: () => ({ type, value: "Declined." }) }).tools);
    const result = await turn(guarded.tools, [refund(), "Done."]);
    expect(result.steps[0].toolResults[0].output).toBe("Refund 1");
    expect(await guarded.audit()).toMatchObject({ status: "incomplete", notDone: [{ why: "Declined." }] });
  });

  test("an approval sent twice refunds twice without a guard, and once with one", async () => {
    for (const [wrap, expected] of [
      [(tools) => tools, 2],
      [(tools) => guard(tools).tools, 1],
    ]) {
      const { tools, refunds } = shop({ needsApproval: true });
      const messages = answering(await turn(wrap(tools), [refund()]));
      expect(refunds).toEqual([]);
      await turn(wrap(tools), ["Done."], messages);
      await turn(wrap(tools), ["Done."], messages);
      expect(refunds).toHaveLength(expected);
    }
  });

  test("two approvals that arrive at once give one result, and the journal says who approved", async () => {
    const { tools, refunds } = shop();
    const options = { id: "c", journal: memory(), contracts: LIMIT, by: "sam" };
    const first = guard(tools, options);
    const messages = answering(await turn(first.tools, [refund()]));
    expect(await first.audit()).toMatchObject({
      status: "paused",
      pending: [{ why: "It needs approval when amount > 100." }],
    });
    const models = [scripted(["Done."]), scripted(["Done."])];
    await Promise.all(
      models.map((model) => ai.streamText({ model, tools: guard(tools, options).tools, messages }).text),
    );
    expect(refunds).toHaveLength(1);
    for (const { requests } of models) expect(requests[0]?.text).toContain("Refund 1");
    expect(await options.journal.read("c")).toContainEqual(expect.objectContaining({ verdict: "approved", by: "sam" }));
    expect(await first.audit({ answer: "Done." })).toMatchObject({ status: "done", answer: "Done." });
  });

  test("a call under the limit does not wait, in the SDK's own agent loop", async () => {
    const { tools, refunds } = shop();
    const desk = guard(tools, { contracts: LIMIT });
    await new ai.ToolLoopAgent({ model: scripted([refund(20), "Done."]), tools: desk.tools }).generate({
      prompt: "Go",
    });
    expect(refunds).toHaveLength(1);
    expect((await desk.audit()).summary).toContain('refund({id: "A1", amount: 20}) succeeded');
  });

  test("two people's conversations that begin alike are kept apart", async () => {
    const { tools, refunds } = shop();
    for (const user of ["ana", "bo", "bo"]) await turn(guard(tools, { input: { user } }).tools, [refund(), "Done."]);
    expect(refunds).toHaveLength(2);
  });

  test("a denial is final", async () => {
    const { tools, refunds } = shop();
    const desk = guard(tools, { contracts: LIMIT });
    const asked = await turn(desk.tools, [refund()]);
    expect(await desk.audit({ messages: answering(asked, false) })).toMatchObject({
      status: "done",
      calls: [{ status: "refused" }],
    });
    await turn(desk.tools, ["Done."], answering(asked));
    expect(refunds).toEqual([]);
  });

  test("a denial holds for later calls, though an approval came before it in the same message", async () => {
    const { tools, refunds } = shop();
    const desk = guard(tools, { contracts: LIMIT });
    const asked = await turn(desk.tools, [together(refund(500), refund(600))]);
    const content = asked.content
      .filter(({ type }) => type === "tool-approval-request")
      .map(({ approvalId }, n) => ({ type: "tool-approval-response", approvalId, approved: n === 0 }));
    await turn(desk.tools, [refund(5), "Done."], [...answering(asked).slice(0, -1), { role: "tool", content }]);
    expect(refunds).toEqual([{ id: "A1", amount: 500 }]);
  });

  test("an approval whose arguments were changed, or that was never asked for, runs nothing", async () => {
    const { tools, refunds } = shop();
    const options = { id: "c", journal: memory(), contracts: LIMIT };
    const messages = answering(await turn(guard(tools, options).tools, [refund()]));
    await turn(guard(tools, options).tools, ["Done."], JSON.parse(JSON.stringify(messages).replaceAll("500", "900")));
    const elsewhere = guard(tools, { ...options, id: "other" });
    for (const _ of [1, 2]) await turn(elsewhere.tools, ["Done."], messages);
    expect(refunds).toEqual([]);
    expect((await elsewhere.audit()).summary).toContain("answers no request in the journal");
  });

  test("a failed write is not done, until a new turn after the audit has reported it", async () => {
    const failure = new Error("The bank is down");
    const desk = guard(shop({ execute: () => Promise.reject(failure) }).tools);
    const result = await turn(desk.tools, [refund(), "Refunded!"]);
    expect(result.steps[0].content.at(-1).error).toBe(failure);
    const outcome = await desk.audit({ answer: result.text });
    expect(outcome).toMatchObject({ status: "incomplete", reason: "unverified", answer: null, draft: "Refunded!" });
    expect(outcome.summary).toContain("failed: The bank is down");
    expect((await desk.audit({ messages: [...ASKED, { role: "user", content: "Never mind" }] })).status).toBe("done");
  });

  test("a probe refuses another's order before anyone is asked, and may use a hidden read", async () => {
    const { tools, refunds } = shop();
    const desk = guard(tools, {
      input: { user: "bo" },
      contracts: { find: { effect: "read", hidden: true }, refund: { requires: ["own(id)"], approval: true } },
      probes: { "own(id)": "find({ id }).owner === input.user" },
    });
    expect(errors(await turn(desk.tools, [refund(), "No."]))).toEqual([
      'Not run: A precondition fails: own("A1") does not hold.',
    ]);
    expect([refunds, Object.keys(desk.tools)]).toEqual([[], ["refund"]]);
  });

  test.each([
    ["its contract", {}, { approval: true }],
    ["the tool", { needsApproval: true }, {}],
  ])("a precondition met within the step does not skip the approval that %s wants", async (_, own, contract) => {
    const { tools, refunds } = shop(own);
    const contracts = {
      find: { effect: "read", ensures: ["seen(id)"] },
      refund: { requires: ["seen(id)"], ...contract },
    };
    const desk = guard(tools, { contracts });
    const result = await turn(desk.tools, [together(call("find", { id: "A1" }), refund()), refund()]);
    expect([refunds, errors(result)]).toEqual([[], [expect.stringContaining("Call it again")]]);
    await turn(guard(tools, { contracts }).tools, ["Done."], answering(result));
    expect(refunds).toHaveLength(1);
    expect((await desk.audit()).status).toBe("done");
  });

  test("a trusted argument waits unless the user wrote it", async () => {
    const { tools, refunds } = shop();
    const desk = guard(tools, { contracts: { refund: { trusted: ["id"] } } });
    await turn(desk.tools, [refund(), call("refund", { id: "B2", amount: 1 })]);
    expect([refunds.length, (await desk.audit()).reason]).toEqual([1, "approval"]);
  });

  test("a write that timed out is not tried again until a person settles it", async () => {
    let tries = 0;
    const desk = guard(shop({ execute: () => new Promise(() => tries++) }).tools, { limits: { toolSeconds: 0.02 } });
    await turn(desk.tools, [refund(), refund(), "Done."]);
    const { reason, pending } = await desk.audit();
    expect([tries, reason]).toEqual([1, "uncertain"]);
    expect((await desk.settle(pending[0].id, "happened")).status).toBe("done");
  });

  test("a tool gets the SDK's parsed input and options, and the app gets its very result", async () => {
    const inputSchema = z.object({ day: z.string().transform((text) => text.length) });
    const execute = ({ day }, { toolCallId, messages }) => ({ day, toolCallId, messages, at: new Date(0) });
    const result = await turn(guard({ book: ai.tool({ inputSchema, execute }) }).tools, [
      call("book", { day: "Monday" }),
      "Ok",
    ]);
    expect(result.steps[0].toolResults[0].output).toEqual({
      day: 6,
      toolCallId: "call_1_0",
      messages: ASKED,
      at: new Date(0),
    });
  });

  test("reads overlap, and writes go one at a time", async () => {
    const load = { now: 0, most: 0 };
    const execute = async () => {
      load.most = Math.max(load.most, ++load.now);
      await sleep(20);
      return load.now--;
    };
    for (const [effect, most] of [
      ["write", 1],
      ["read", 3],
    ]) {
      const desk = guard(shop({ execute }).tools, { journal: memory(), contracts: { refund: { effect } } });
      await turn(desk.tools, [together(refund(1), refund(2), refund(3)), "Ok"]);
      expect(load.most).toBe(most);
    }
  });

  test.runIf(version === "7")("the app's own toolApproval is honoured, once", async () => {
    const { tools, refunds } = shop();
    const more = { toolApproval: { refund: "user-approval" } };
    const send = (script, messages) => turn(guard(tools, { contracts: LIMIT }).tools, script, messages, more);
    const messages = answering(await send([refund()]));
    for (const _ of [1, 2]) await send(["Done."], messages);
    expect(refunds).toHaveLength(1);
  });
});

test("a mistyped option or tool is refused", () => {
  const tools = { refund: { execute() {} } };
  expect(() => guard(tools, { contract: {} })).toThrow('Did you mean "contracts"?');
  expect(() => guard(tools, { contracts: { refnd: {} } })).toThrow('Did you mean "refund"?');
});

test("a requirement with no evidence is not done", async () => {
  expect((await guard({ refund: { execute() {} } }, { require: ["refund"] }).audit()).reason).toBe("unverified");
});

test("processes that share a journal make a call once", async () => {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-guard-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const app = `
    import { appendFileSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { guard } from "surefoot";
    import { sqlite } from "surefoot/sqlite";
    const folder = process.argv[1];
    const execute = async () => (appendFileSync(folder + "/refunds", "x"), await sleep(300), process.pid);
    const { tools } = guard({ refund: { execute } }, { id: "c", journal: sqlite(folder + "/runs.db") });
    console.log(String(await tools.refund.execute({}, { toolCallId: "call_1", messages: [] })));`;
  const start = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", app, folder]);
  const printed = await Promise.all([start(), start(), start()]);
  expect(readFileSync(join(folder, "refunds"), "utf8")).toBe("x");
  expect(new Set(printed.map(({ stdout }) => stdout)).size).toBe(1);
});
