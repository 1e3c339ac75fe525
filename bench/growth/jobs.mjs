// Jobs whose cost must grow no faster than their size. Each gets its size and a journal, and checks its own result.
import assert from "node:assert/strict";
import { agent, guard, program, tool } from "surefoot";
import { chat } from "surefoot/chat";
import { z } from "zod";

const input = z.object({ n: z.number() });

/** A model with no latency, which calls `work` once each time that the user speaks, and then answers. */
function oneCallATurn() {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  let asked = 0;
  async function doGenerate() {
    const call = { type: "tool-call", toolCallId: `c${++asked}`, toolName: "work", input: `{"n":${asked}}` };
    const [part, unified] = asked % 2 ? [call, "tool-calls"] : [{ type: "text", text: "Done." }, "stop"];
    return { content: [part], finishReason: { unified }, usage, warnings: [] };
  }
  async function doStream() {
    const { content, finishReason } = await doGenerate();
    const parts = content.map((part) => (part.text ? { type: "text-delta", id: "t", delta: part.text } : part));
    return { stream: ReadableStream.from([...parts, { type: "finish", finishReason, usage }]) };
  }
  return { specificationVersion: "v3", provider: "bench", modelId: "instant", supportedUrls: {}, doGenerate, doStream };
}

function counted(contract = {}, run = () => "ok") {
  const count = { ran: 0 };
  const counting = (args) => {
    count.ran += 1;
    return run(args);
  };
  return [tool({ name: "work", description: "Work", input, effect: "write", ...contract, run: counting }), count];
}

async function replies(turns, journal) {
  const [work, count] = counted();
  const ours = agent({ model: oneCallATurn(), tools: [work], journal });
  const { id } = await ours.run("Message 0");
  for (let n = 1; n < turns; n++) assert.equal((await ours.reply(id, `Message ${n}`)).status, "done");
  assert.equal(count.ran, turns);
}

async function approvals(turns, journal) {
  const [work, count] = counted({ approval: true });
  const ours = agent({ model: oneCallATurn(), tools: [work], journal });
  for (let n = 0; n < turns; n++) {
    await (n === 0 ? ours.run("Message 0", { id: "one" }) : ours.reply("one", `Message ${n}`));
    assert.equal((await ours.approve("one")).status, "done");
  }
  assert.equal(count.ran, turns);
}

/** The client sends only its last message, since to parse them all is a cost of its own making. */
async function chatTurns(turns, journal) {
  const [work, count] = counted();
  const route = chat(agent({ model: oneCallATurn(), tools: [work], journal }));
  for (let n = 0; n < turns; n++) {
    const messages = [{ id: `m${n}`, role: "user", parts: [{ type: "text", text: `Message ${n}` }] }];
    const posted = { method: "POST", headers: { "content-type": "application/json" } };
    const response = await route(
      new Request("http://localhost/", { ...posted, body: JSON.stringify({ id: "c", messages }) }),
    );
    assert.match(await response.text(), /Done\./);
  }
  assert.equal(count.ran, turns);
}

/** Guards with no journal share one. */
let guards = 0;

/** The guard's tools are called as the AI SDK calls them, with the whole history, but without the SDK's own cost. */
async function guardedTurns(turns, journal) {
  const id = `chat-${++guards}`;
  let ran = 0;
  const tools = { work: { inputSchema: input, execute: () => ++ran } };
  const messages = [];
  for (let n = 0; n < turns; n++) {
    const guarded = guard(tools, { id, journal });
    const ids = { toolCallId: `c${n}`, toolName: "work" };
    messages.push({ role: "user", content: `Message ${n}` });
    const options = { toolCallId: ids.toolCallId, messages };
    assert.equal(await guarded.tools.work.needsApproval({ n }, options), false);
    const value = await guarded.tools.work.execute({ n }, options);
    messages.push(
      { role: "assistant", content: [{ type: "tool-call", ...ids, input: { n } }] },
      { role: "tool", content: [{ type: "tool-result", ...ids, output: { type: "json", value } }] },
    );
    assert.equal((await guarded.audit({ messages, answer: "Done." })).status, "done");
  }
  assert.equal(ran, turns);
}

async function failingWrites(writes, journal) {
  const [work, count] = counted({}, ({ n }) => (n % 2 ? Promise.reject(new Error("No.")) : "ok"));
  const text = `for (let n = 0; n < ${writes}; n++) { try { await work({ n }); } catch {} }`;
  await agent({ tools: [work], journal, strategy: program({ text }) }).run("Work");
  assert.equal(count.ran, writes);
}

async function trustedValues(size, journal) {
  const [work, count] = counted({ input: z.object({ to: z.string() }), trusted: ["to"] });
  const people = Array.from({ length: size }, (_, n) => `person${n}@example.com`);
  const strategy = async (run) => {
    for (const to of people) await run.call(to, "work", { to });
    return { status: "done", answer: "Done." };
  };
  await agent({ tools: [work], journal, strategy }).run("Write to each", { input: { people } });
  assert.equal(count.ran, size);
}

export const JOBS = {
  "Turns of a chat": { size: 50, run: chatTurns },
  "Replies to an agent": { size: 50, run: replies },
  "Turns with an approval": { size: 50, run: approvals },
  "Guarded turns": { size: 50, run: guardedTurns },
  "Writes, half of them failing": { size: 1000, run: failingWrites },
  "Trusted values in input": { size: 500, run: trustedValues },
};

export async function bufferResult(bytes) {
  const [work, count] = counted({ effect: "read" }, () => Buffer.alloc(bytes, "data"));
  await agent({ model: oneCallATurn(), tools: [work] }).run("Read the file");
  assert.equal(count.ran, 1);
}
