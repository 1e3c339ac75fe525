// The commands around a policy: audit, check with no file, and decisions from the journal alone.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { sqlite } from "../adapters/sqlite/index.js";
import { agent, session } from "../index.js";
import { chat, folderWith } from "../integrations/logs/logs.fixture.js";
import { call, scripted } from "../testing.js";

function place(files = {}) {
  const folder = folderWith(files);
  const surefoot = (...args) =>
    new Promise((done) => {
      const options = { cwd: folder, env: { PATH: process.env.PATH } };
      execFile(process.execPath, [resolve("dist/cli/main.js"), ...args], options, (error, out, err) => {
        done({ exit: error?.code ?? 0, out, err, ...(args.includes("--json") && JSON.parse(out)) });
      });
    });
  return { folder, surefoot };
}

describe("audit", () => {
  const POLICY = `
model: { name: x, apiKey: "\${NOT_SET}" }
mcpServers: { shop: { command: touch, args: [started] } }
approvals: { webhook: "\${NOT_SET}" }
tools:
  order.refund:
    requires: [{ rule: amount <= input.most, message: Too much. }]`;
  const line = (id, amount) =>
    JSON.stringify({ id, messages: chat([{ tool: "order_refund", args: { amount }, result: "ok" }]) });
  const audit = async (lines, ...flags) => {
    const { surefoot, folder } = place({ "surefoot.yaml": POLICY, "logs.jsonl": lines.join("\n") });
    return { folder, ...(await surefoot("audit", "logs.jsonl", "--input", "most:=100", ...flags)) };
  };

  test("prints each call's verdict as JSON, and exits 1 for a breach", async () => {
    const { exit, runs } = await audit([line("a", 50), line("b", 500)], "--json");
    expect(runs).toEqual([
      { id: "a", calls: [{ tool: "order.refund", args: { amount: 50 }, verdict: "kept", reason: null }] },
      { id: "b", calls: [{ tool: "order.refund", args: { amount: 500 }, verdict: "broken", reason: "Too much." }] },
    ]);
    expect(exit).toBe(1);
  });

  test("exits 0 for clean logs, with no key and no server", async () => {
    const { exit, folder } = await audit([line("a", 50)]);
    expect(exit).toBe(0);
    expect(existsSync(join(folder, "started"))).toBe(false);
  });

  test("names a line that it cannot read, judges the rest, and does not pass", async () => {
    expect(await audit(["{oops", line("a", 50)], "--json")).toMatchObject({
      exit: 2,
      runs: [{ id: "a" }],
      unreadable: [{ place: "logs.jsonl:1" }],
      err: expect.stringContaining("logs.jsonl:1"),
    });
  });

  test("refuses a file with no conversation", async () => {
    expect(await audit([], "--json")).toMatchObject({ exit: 2, error: { code: "usage" } });
  });

  test("says when the config has no rule to judge by", async () => {
    const { surefoot } = place({ "surefoot.yaml": "", "logs.jsonl": line("a", 500) });
    expect((await surefoot("audit", "logs.jsonl")).err).toContain("no contracts");
  });

  test("names a rule that no call matched", async () => {
    const config = "tools:\n  order.refnd: { requires: [amount <= 100] }";
    const { surefoot } = place({ "surefoot.yaml": config, "logs.jsonl": line("a", 500) });
    expect((await surefoot("audit", "logs.jsonl")).err).toContain("No call matched the rules for order.refnd");
  });

  test("lets no logged text act on the terminal", async () => {
    expect((await audit([line("\u001b[2J", 500)])).out).not.toContain("\u001b");
  });

  test("reports the airline's example with totals by rule, and then each breach", async () => {
    const [logs, config] = ["logs.jsonl", "surefoot.yaml"].map((name) => resolve("examples/airline", name));
    const { out } = await place().surefoot("audit", logs, "--config", config);
    expect(out).toMatch(
      /3 conversations.* 1 +1 +After 24 hours.*Breaches\s+uninsured, message 4.*checked\s+unchecked, message 2/s,
    );
  });
});

describe("check with no file", () => {
  test("names the line of a contract whose fact nothing establishes", async () => {
    const { surefoot } = place({
      "surefoot.yaml": "contracts:\n  look: { effect: read }\n  pay: { requires: [own(id)] }",
    });
    expect(await surefoot("check")).toMatchObject({
      exit: 1,
      out: expect.stringMatching(/surefoot.yaml:3: pay needs the fact "own"/),
    });
  });

  test("takes lists for approval and expect, as the library does", async () => {
    const { surefoot } = place({ "surefoot.yaml": "tools:\n  pay: { approval: [a > 1, b > 1], expect: [result.ok] }" });
    expect((await surefoot("check")).exit).toBe(0);
  });

  test("passes the airline's policy", async () => {
    const checked = await place().surefoot("check", "--json", "--config", resolve("examples/airline/surefoot.yaml"));
    expect(checked).toMatchObject({ exit: 0, problems: [], warnings: [] });
  });
});

describe("with only the journal", () => {
  function desk(files?) {
    const { folder, surefoot } = place(files);
    const journal = sqlite(join(folder, "runs.db"));
    onTestFinished(() => journal.close());
    const refunds = [];
    const input = { type: "object", properties: { amount: { type: "number" } } };
    const tools = [{ name: "refund", input, approval: true, run: ({ amount }) => refunds.push(amount) }];
    const support = session({ tools, journal, id: "r" });
    const refund = (id, amount) => support.call("refund", { amount }, { id });
    return { tools, journal, refunds, refund, surefoot: (...args) => surefoot(...args, "--journal", "runs.db") };
  }

  test("the CLI records a session's approval, and the session makes the call", async () => {
    const { refund, refunds, surefoot } = desk();
    await refund("c", 300);
    expect((await surefoot("approve", "r", "--args", '{"amount": 150}')).exit).toBe(0);
    expect(refunds).toEqual([]);
    await refund("c", 300);
    expect(refunds).toEqual([150]);
  });

  test("runs lists a session between calls as not audited", async () => {
    const { refund, surefoot } = desk();
    await refund("c", 300);
    await surefoot("approve", "r");
    await refund("c", 300);
    expect((await surefoot("runs")).out).toContain("incomplete (not audited)");
  });

  test("the CLI does not resume a session", async () => {
    const { refund, surefoot } = desk();
    await refund("c", 300);
    expect(await surefoot("resume", "r")).toMatchObject({ exit: 2, err: expect.stringContaining("session()") });
  });

  test("the CLI decides the requests of a program's agent one by one, and the program resumes", async () => {
    const { tools, journal, refunds, surefoot } = desk();
    const both = { calls: [1, 2].flatMap((amount) => call("refund", { amount }).calls) };
    const shop = agent({ tools, journal, model: scripted([both, "Done."]) });
    await shop.run("Refund", { id: "a" });
    await surefoot("approve", "a", "1");
    await shop.resume("a");
    await surefoot("deny", "a");
    expect((await shop.resume("a")).pending).toEqual([]);
    expect(refunds).toEqual([1]);
  });

  test("the config's requireName demands --by", async () => {
    const { refund, surefoot } = desk({ "surefoot.yaml": "approvals: { requireName: true }" });
    await refund("c", 300);
    expect(await surefoot("approve", "r")).toMatchObject({ exit: 2, err: expect.stringContaining("--by") });
  });

  test("runs --decisions says who edited or denied what", async () => {
    const { refund, surefoot } = desk();
    await refund("c", 300);
    await refund("d", 900);
    await surefoot("approve", "r", "1", "--by", "maria", "--args", '{"amount": 150}');
    await surefoot("deny", "r", "2", "--by", "li", "--reason", "Too old");
    expect((await surefoot("runs", "--decisions", "--json")).decisions).toMatchObject([
      {
        run: "r",
        request: "1",
        tool: "refund",
        args: { amount: 300 },
        verdict: "approved",
        edited: { amount: 150 },
        by: "maria",
      },
      { request: "2", verdict: "denied", reason: "Too old", by: "li" },
    ]);
    expect((await surefoot("runs", "--decisions")).out).toMatch(
      /maria edited and approved .*300.*150.*\n.*li denied .*: Too old/,
    );
  });
});

test("a CLI that pauses and exits has told the config's webhook", async () => {
  const posts = [];
  const server = createServer(async (request, response) => response.end(String(posts.push(await json(request)))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const memory = resolve("node_modules/@modelcontextprotocol/server-memory/dist/index.js");
  const config = {
    mcpServers: { memory: { command: process.execPath, args: [memory] } },
    approvals: { webhook: `http://127.0.0.1:${server.address().port}/` },
  };
  const { surefoot } = place({
    "surefoot.json": JSON.stringify(config),
    "p.js": "await delete_entities({ entityNames: [] });",
  });
  await surefoot("run", "--program", "p.js", "--id", "r");
  expect(posts).toMatchObject([{ run: "r", request: { tool: "delete_entities" } }]);
});
