import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { serve } from "./server.mjs";

const text = { type: "string" };
const { url, model: name, port = "5180" } = parseArgs({ options: { url: text, model: text, port: text } }).values;
if (!url || !name) {
  console.error("Name an OpenAI-compatible endpoint and its model: --url http://localhost:11434/v1 --model qwen3");
  process.exit(2);
}

const model = createOpenAICompatible({ name: "desk", baseURL: url, apiKey: process.env.DESK_API_KEY })(name);
const folder = mkdtempSync(join(tmpdir(), "support-desk-"));
const desk = await serve({ model, folder, port: Number(port) });
console.log(`Customer:   ${desk.url}\nSupervisor: ${desk.supervisorUrl}\nJournal:    ${join(folder, "runs.db")}`);
