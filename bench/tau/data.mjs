// Reads the shops and the logs from the data folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as airlinePolicy from "./airline-policy.mjs";
import { airlineTools } from "./airline-tools.mjs";
import * as retailPolicy from "./retail-policy.mjs";
import { retailTools } from "./retail-tools.mjs";

const SHOPS = {
  retail: { toolsOf: retailTools, ...retailPolicy },
  airline: { toolsOf: airlineTools, ...airlinePolicy },
};

export const isWrite = (tool) => /^(book|cancel|update|send|modify|return|exchange)_/.test(tool);

export const readLines = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));

export const readEpisodes = (folder, set) => readLines(join(folder, `trajectories-${set}`, "episodes.jsonl"));

export function readShop(folder, name) {
  const file = (base) => join(folder, `tau-${name}`, base);
  const db = readFileSync(file("db.json"), "utf8");
  return {
    name,
    ...SHOPS[name],
    freshDb: () => JSON.parse(db),
    schemas: JSON.parse(readFileSync(file("tools.json"), "utf8")),
    tasks: readLines(file("tasks.jsonl")),
    policyLines: readFileSync(file("policy.md"), "utf8").split("\n"),
  };
}

/** Runs the recorded calls with no gate, and gives those whose result differs from the recorded one. */
export function mismatches(shop, steps) {
  const tools = shop.toolsOf(shop.freshDb());
  return steps.filter(({ tool, args, result }) => {
    try {
      const value = tools[tool](structuredClone(args));
      // The logs are older than the database, in which this one field has been renamed.
      return value !== result && !isDeepStrictEqual(value, JSON.parse(result.replace('"province":', '"state":')));
    } catch (error) {
      return result !== `Error: ${error.message}`;
    }
  });
}
