// Follows the tutorial word for word. Only the install and the model are replaced.
import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loopback } from "../../src/adapters/loopback.fixture.js";
import { samples } from "./pages.js";

const ROUTINE = `// Refunds each late order.
for (const { id, price, late, refunded } of await order.list({})) {
  if (late && !refunded) await order.refund({ id, amount: price });
}`;
const REPLIES = [["order_list", {}], ["order_refund", { id: "A4", amount: 15 }], "I refunded A4.", ROUTINE];

function toAnthropicEvents(reply) {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const [content_block, delta, stop_reason] =
    typeof reply === "string"
      ? [{ type: "text", text: "" }, { type: "text_delta", text: reply }, "end_turn"]
      : [
          { type: "tool_use", id: `toolu_${reply[0]}`, name: reply[0], input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(reply[1]) },
          "tool_use",
        ];
  return [
    { type: "message_start", message: { id: "msg_1", role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}

function installInNewFolder() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-tutorial-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("."), join(folder, "node_modules/surefoot"));
  symlinkSync(resolve("node_modules/zod"), join(folder, "node_modules/zod"));
  writeFileSync(join(folder, "npx"), `#!/bin/sh\nshift\nexec node "${resolve("dist/cli/main.js")}" "$@"\n`);
  chmodSync(join(folder, "npx"), 0o755);
  return folder;
}

test("each step of the tutorial prints what the tutorial shows", { timeout: 300_000 }, async () => {
  const cwd = installInNewFolder();
  const replies = [...REPLIES];
  const { origin } = await loopback((_, response) => {
    const events = toAnthropicEvents(replies.shift()).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  });
  const env = { PATH: `${cwd}:${process.env.PATH}`, ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: origin };
  const [_install, ...steps] = samples.filter(({ file }) => file.endsWith("tutorial.md"));
  let printed = "";
  for (const { place, language, title, content } of steps) {
    if (title) writeFileSync(join(cwd, title), content);
    else if (language === "text") for (const line of content.trim().split("\n")) expect(printed, place).toContain(line);
    else {
      for (const [, name, value] of content.matchAll(/^export (\w+)=(.*)/gm)) env[name] = value;
      printed = await new Promise((done) =>
        execFile("sh", ["-c", content], { cwd, env }, (_, out, err) => done(out + err)),
      );
    }
  }
  expect(readFileSync(join(cwd, "refunds.txt"), "utf8")).toBe("A1 40\nA2 250\nA3 60\nA4 15\nA5 20\n");
});
