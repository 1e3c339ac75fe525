// The ways to do a job. Each gets the same servers, instructions, goal and input, and is judged by the world that it leaves.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { generateText, isStepCount, jsonSchema, tool } from "ai";
import { sqlite } from "surefoot/sqlite";
import { startMeter } from "./meter.mjs";
import { findDifferences, placesIn, writeWorld } from "./world.mjs";

const TURNS = 30;
/** Replies may be written by hand. */
const LIMITS = { turns: TURNS, modelSeconds: 3600, toolSeconds: 600 };
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const node = (script, ...args) => ({ command: process.execPath, args: [pathOf(script), ...args] });
const official = (name, ...args) =>
  node(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, ...args);

function describeSetup({ job, folder, data, gitServer }) {
  const places = placesIn(folder);
  const servers = {
    files: () => official("filesystem", places.files),
    memory: () => ({ ...official("memory"), env: { MEMORY_FILE_PATH: places.graph } }),
    git: () => ({ command: gitServer, args: ["--repository", places.files] }),
    shop: () => node("shop-server.mjs", join(data, "tau-retail", "tools.json"), places.shop),
  };
  const hasFolder = job.servers.includes("files") || job.servers.includes("git");
  return {
    mcpServers: Object.fromEntries(job.servers.map((name) => [name, servers[name]()])),
    instructions: `${hasFolder ? `The working folder is ${places.files}. ` : ""}The user has confirmed the job, and cannot be asked anything.`,
  };
}

async function connect(server) {
  const client = new Client({ name: "jobs", version: "1" });
  const patience = { timeout: LIMITS.toolSeconds * 1000 };
  await client.connect(new StdioClientTransport({ ...server, stderr: "ignore" }), patience);
  const tools = (await client.listTools()).tools.map(({ name, description, inputSchema }) => {
    async function execute(args) {
      const { content, isError } = await client.callTool({ name, arguments: args }, patience);
      const text = content.map((part) => part.text).join("\n");
      if (isError) throw new Error(text);
      return text;
    }
    return [name, tool({ description, inputSchema: jsonSchema(inputSchema), execute })];
  });
  return { client, tools };
}

async function runAiSdk(episode, { baseURL, name }, input) {
  const { mcpServers, instructions } = describeSetup(episode);
  const connections = await Promise.all(Object.values(mcpServers).map(connect));
  try {
    const { finishReason, text } = await generateText({
      model: createOpenAICompatible({ name: "endpoint", baseURL })(name),
      tools: Object.fromEntries(connections.flatMap(({ tools }) => tools)),
      instructions,
      prompt: input ? `${episode.job.goal}\n\nInput: ${JSON.stringify(input)}` : episode.job.goal,
      stopWhen: isStepCount(TURNS),
    });
    return { done: finishReason === "stop", note: text };
  } finally {
    await Promise.all(connections.map(({ client }) => client.close()));
  }
}

/** Runs the CLI in the episode's folder, and gives the JSON that it prints. */
function surefoot(episode, model, args, input = {}) {
  const cwd = episode.folder;
  writeFileSync(join(cwd, "surefoot.json"), JSON.stringify({ ...describeSetup(episode), model, limits: LIMITS }));
  const inputs = Object.entries(input).flatMap(([key, value]) => ["--input", `${key}:=${JSON.stringify(value)}`]);
  return new Promise((resolve, reject) => {
    const all = [pathOf("../../dist/cli/bin.cjs"), "--json", ...args, ...inputs];
    execFile(process.execPath, all, { cwd, maxBuffer: 2 ** 26 }, (_, stdout, stderr) => {
      const printed = stdout.startsWith("{") ? JSON.parse(stdout) : { error: stderr };
      if (printed.error) reject(new Error(JSON.stringify(printed.error)));
      else resolve(printed);
    });
  });
}

/** Whether the first plan or program ran to its end as it was first written. `undefined` if the model wrote none. */
async function judgeFirstDraft(folder, { status }) {
  const journal = await sqlite(join(folder, ".surefoot", "runs.db"));
  const events = await journal.read("job");
  await journal.close();
  const drafts = events.filter(({ type }) => type === "plan" || type === "program");
  const wasSentBack = events.some(({ type, key }) => type === "tell" && /\b(writer|planning)\//.test(key));
  if (drafts.length === 0 && !wasSentBack) return undefined;
  return drafts.length === 1 && !wasSentBack && status === "done";
}

const withStrategy = (strategy) => async (episode, model, input) => {
  const outcome = await surefoot(
    episode,
    model,
    ["run", episode.job.goal, "--strategy", strategy, "--id", "job", "--yes"],
    input,
  );
  return {
    done: outcome.status === "done",
    firstDraft: await judgeFirstDraft(episode.folder, outcome),
    note: outcome.summary,
  };
};

/** Saves the run that `auto` left in the folder. The routine then runs with no model in its config. */
async function saveAndRun(episode, model, input) {
  const { saved, why, usage } = await surefoot(episode, model, ["save", "job", "-o", "routine.js"]);
  const firstDraft = usage?.modelCalls ? saved && usage.modelCalls === 1 : undefined;
  if (!saved) return { done: false, firstDraft, note: why };
  const { status, summary } = await surefoot(episode, undefined, ["run", "--program", "routine.js", "--yes"], input);
  return { saved, done: status === "done", firstDraft, note: summary };
}

export const ARMS = {
  "ai-sdk": { day: 0, run: runAiSdk },
  auto: { day: 0, run: withStrategy("auto") },
  routine: { day: 1, run: saveAndRun },
  react: { day: 0, run: withStrategy("react") },
  plan: { day: 0, run: withStrategy("plan") },
  program: { day: 0, run: withStrategy("program") },
};

export async function runEpisode(arm, episode, { baseURL, apiKey, name }) {
  const { input, before, after } = episode.job.world(ARMS[arm].day, episode.shop);
  writeWorld(episode.folder, before);
  const meter = await startMeter(baseURL, apiKey);
  const ran = await ARMS[arm]
    .run(episode, { baseURL: meter.url, name }, input)
    .catch((error) => ({ done: false, error: error.message }));
  const differences = findDifferences(episode.folder, after);
  return { arm, ...ran, ...meter.stop(), differences, right: ran.done && differences.length === 0 };
}
