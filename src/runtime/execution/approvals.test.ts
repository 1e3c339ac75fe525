import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { memory } from "../../core/memory-journal.js";
import { agent, guard, session } from "../../index.js";
import { call, scripted } from "../../testing.js";

const ARGS = { id: "<!channel>", amount: 300 };
const input = { type: "object", properties: { id: { type: "string" }, amount: { type: "number" } } };

/** One refund that waits, behind each face. `make` with other approvals stands for another process. */
function desk(face, approvals, journal = memory()) {
  const refunds = [];
  const run = (args) => refunds.push(args);
  const make = (given) => {
    const options = { journal, approvals: given, contracts: { refund: { approval: true, approver: "supervisor" } } };
    const tools = [{ name: "refund", input, run }];
    if (face === "agent") {
      const model = scripted(({ messages }) =>
        messages.some(({ role }) => role === "tool") ? "Over." : call("refund", ARGS),
      );
      const one = agent({ ...options, tools, model });
      return { agent: one, go: () => one.run("Refund", { id: "r" }), approve: (by) => one.approve("r", "1", { by }) };
    }
    const one =
      face === "session"
        ? session({ ...options, tools, id: "r" })
        : guard({ refund: { inputSchema: input, execute: run } }, { ...options, id: "r" });
    const send = () =>
      one.call?.("refund", ARGS, { id: "c" }) ??
      one.tools.refund.execute(ARGS, { toolCallId: "c", messages: [] }).catch(() => {});
    return { go: () => send().then(() => one.audit()), approve: (by) => one.approve("1", { by }) };
  };
  return { refunds, journal, ...make(approvals), elsewhere: make(undefined) };
}

async function webhook(answer = (response) => response.end()) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push(await json(request));
    await answer(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { posts, url: `http://127.0.0.1:${server.address().port}/hooks/s3cret` };
}

function skipHours(hours) {
  const now = Date.now() + hours * 3_600_000;
  const clock = vi.spyOn(Date, "now").mockReturnValue(now);
  onTestFinished(() => clock.mockRestore());
}

describe.each(["agent", "session", "guard"])("with %s()", (face) => {
  test("the webhook hears of a request once, however often the run is taken up", async () => {
    const { posts, url } = await webhook();
    const { go } = desk(face, { webhook: url });
    await go();
    await go();
    expect(posts).toMatchObject([
      { text: expect.stringContaining("refund("), run: "r", request: { id: "1", tool: "refund", args: ARGS } },
    ]);
  });

  test("the webhook's receiver can decide before it answers", async () => {
    const { url } = await webhook((response) => elsewhere.approve("bot").then(() => response.end()));
    const { go, elsewhere, refunds } = desk(face, { webhook: url });
    await go();
    await go();
    expect(refunds).toEqual([ARGS]);
  });

  test.each([
    ["an error", (response) => response.writeHead(500).end()],
    ["a dropped connection", (response) => response.destroy()],
  ])("%s of the webhook changes nothing, and its URL stays secret", async (_, answer) => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { go, journal } = desk(face, { webhook: (await webhook(answer)).url });
    expect((await go()).status).toBe("paused");
    expect(warn).toHaveBeenCalledOnce();
    expect(JSON.stringify([warn.mock.calls, await journal.read("r")])).not.toContain("s3cret");
  });

  test("an expired request cannot be approved, even by a process with no such setting", async () => {
    const { go, elsewhere } = desk(face, { expireHours: 1 });
    await go();
    skipHours(2);
    await expect(elsewhere.approve()).rejects.toThrow("has expired");
  });

  test("an expired request is denied", async () => {
    const { go, elsewhere, refunds } = desk(face, { expireHours: 1 });
    await go();
    skipHours(2);
    expect(await elsewhere.go()).toMatchObject({
      pending: [],
      notDone: [{ tool: "refund", why: expect.stringContaining("expired") }],
    });
    expect(refunds).toEqual([]);
  });

  test("an approval that came in time stands", async () => {
    const { go, approve, refunds } = desk(face, { expireHours: 1 });
    await go();
    await approve();
    skipHours(2);
    await go();
    expect(refunds).toEqual([ARGS]);
  });

  test("requireName refuses a decision with no name in any process, and takes one with a name", async () => {
    const { go, elsewhere, refunds } = desk(face, { requireName: true });
    await go();
    await expect(elsewhere.approve(" ")).rejects.toThrow("--by");
    await elsewhere.approve("maria");
    await go();
    expect(refunds).toEqual([ARGS]);
  });
});

test("a reply goes through once the request before it has expired", async () => {
  const one = desk("agent", { expireHours: 1 });
  await one.go();
  skipHours(2);
  await one.agent.reply("r", "Never mind");
  expect(await one.journal.read("r")).toContainEqual(expect.objectContaining({ type: "reply", text: "Never mind" }));
});

test("a model's words cannot mention anyone in Slack", async () => {
  const { posts, url } = await webhook();
  await desk("session", { webhook: url }).go();
  expect(posts[0].text).toContain("&lt;!channel&gt;");
});

test.each([
  [{ webhook: "hooks.example/s3cret" }, /^approvals\.webhook must be an http(?!.*s3cret)/],
  [{ expireHours: 0 }, /expireHours must be a number above 0/],
  [{ expiresHours: 1 }, /Did you mean "expireHours"/],
])("%j is a config error at once", (approvals, message) => {
  expect(() => session({ approvals })).toThrow(message);
});
