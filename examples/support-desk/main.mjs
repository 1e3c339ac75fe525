import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { sqlite } from "surefoot/sqlite";
import { serve } from "./server.mjs";

const text = { type: "string" };
const { values } = parseArgs({ options: { url: text, model: text, port: text, "model-seconds": text } });
const { url, model: name, port = "5180", "model-seconds": seconds = "30" } = values;
if (!url || !name) {
  console.error("Name an OpenAI-compatible endpoint and its model: --url http://localhost:11434/v1 --model qwen3");
  process.exit(2);
}

const model = createOpenAICompatible({ name: "desk", baseURL: url, apiKey: process.env.DESK_API_KEY })(name);
const file = join(mkdtempSync(join(tmpdir(), "support-desk-")), "runs.db");
const { links } = await serve({ model, journal: sqlite(file), port: Number(port), modelSeconds: Number(seconds) });
for (const [label, place] of Object.entries({ ...links, journal: file })) console.log(label.padEnd(11), place);
