import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { resolveAgent } from "../agent.js";
import { resolveLimits } from "../core/limits.js";
import { memory } from "../core/memory-journal.js";
import type { Model } from "../core/model.js";
import { tool } from "../core/tool.js";
import { runner } from "../runtime/execution/runner.js";
import { plan } from "../strategies/plan/index.js";
import { react } from "../strategies/react/index.js";
import { startServer } from "./index.js";

export const step = (title: string, ...keys: string[]) =>
  `- [ ] ${title}\n${keys.map((key) => `  - ${key}\n`).join("")}`;
export const adding = (item: string, ...keys: string[]) =>
  step(`List ${item}`, `call: add({ item: "${item}" })`, ...keys);

/** A server over a journal in memory and a scratch folder, for the length of one test. */
export async function serving(model?: Model) {
  const outer = mkdtempSync(join(tmpdir(), "surefoot-server-"));
  const folder = join(outer, "project");
  mkdirSync(folder);
  const writes: string[] = [];
  const input = z.object({ item: z.string() });
  const tools = [
    tool({ name: "count", effect: "read", input, run: () => 1 }),
    tool({
      name: "add",
      input,
      run: ({ item }) => (item === "caviar" ? Promise.reject(new Error("none")) : writes.push(item)),
    }),
    tool({ name: "remove", input, run: () => null }),
  ];
  const agentConfig = await resolveAgent({ tools, model });
  const journal = memory();
  const verbs = runner({
    journal,
    limits: resolveLimits(),
    resolveRun: async ({ recipe }) => ({
      agentConfig,
      strategy: recipe?.plan ? plan({ text: String(recipe.plan) }) : react(),
    }),
  });
  const host = {
    folder,
    journal,
    runner: verbs,
    recorderFor: async () => undefined,
    requireName: false,
    saveRun: async () => ({ why: "There is no model." }),
    recipe: {},
    toolbox: async () => agentConfig.toolbox,
    stopped: async () => {},
  };
  const { url, token, close } = await startServer(host, 0);
  onTestFinished(async () => {
    await close();
    rmSync(outer, { recursive: true });
  });

  const { origin } = new URL(url);
  const headers = { Authorization: `Bearer ${token}` };
  async function api(path: string, body?: unknown, method = body === undefined ? "GET" : "POST") {
    const response = await fetch(`${origin}/api${path}`, { method, headers, body: JSON.stringify(body) });
    return { http: response.status, ...(await response.json()) };
  }
  const stopped = (id: string) => expect.poll(() => journal.isOwned(id), { timeout: 30_000 }).toBe(false);
  /** Starts a run, and gives its id once it has stopped. */
  async function run(body: object): Promise<string> {
    const { id } = await api("/runs", body);
    await stopped(id);
    return id;
  }
  return { api, run, stopped, origin, headers, host, journal, folder, outer, writes };
}
