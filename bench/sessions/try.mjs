// One sample, with a refund that waits and a supervisor who decides it with the CLI.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { load } from "../../.cache/sessions/load.mjs";
import { sqlite } from "../../dist/adapters/sqlite/index.js";
import { session } from "../../dist/index.js";
import { ARGS, MODELS } from "./models.mjs";

const [framework, decision] = process.argv.slice(2);
const { z } = await load("zod");
const folder = mkdtempSync(join(tmpdir(), "surefoot-sessions-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const file = join(folder, "runs.db");
const schema = z.object({ id: z.string(), amount: z.number() });
const refunds = [];
const heard = [];
let waits = 0;

const support = session({
  tools: [{ name: "refund", input: schema, run: (args) => refunds.push(args) && "Refunded" }],
  contracts: { refund: { approval: "amount > 100" } },
  journal: sqlite(file),
  id: "chat-1",
});

async function decided() {
  assert.deepEqual(refunds, [], "The refund ran before anyone had decided.");
  assert.equal(++waits, 1, "The sample waited again after the decision.");
  const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
  execFileSync(process.execPath, [cli, decision, "chat-1", "--by", "supervisor", "--journal", file], { cwd: folder });
}

const model = await MODELS[framework](heard);
Object.assign(globalThis, { support, schema, model, decided, chatId: "chat-1" });
await import("../../.cache/sessions/sample.mjs");

assert.equal(waits, 1, "The sample never waited.");
assert.deepEqual(refunds, decision === "approve" ? [ARGS] : []);
assert.match(heard.at(-1), decision === "approve" ? /Refunded/ : /refused/, "The model was not told the result.");
process.exit();
