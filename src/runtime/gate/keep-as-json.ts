import type { Json, JsonObject } from "../../core/json.js";

const MAX_CHARACTERS = 64_000_000;
const MAX_DEPTH = 500;
/** More bytes than this are kept as base64, since a list of numbers takes tens of times their size. */
const MAX_LISTED_BYTES = 65_536;

type Walk = { characters: number; path: object[] };

/**
 * As `toJson`, but it keeps or names what JSON would silently turn into `{}` or `null`. It copies no text, so a large
 * result is in memory once.
 */
export function keepAsJson(value: unknown): Json {
  if (typeof value === "string" || typeof value === "boolean") return value;
  return keep(value, "", { characters: 0, path: [] }) ?? null;
}

function keep(given: unknown, key: string, walk: Walk): Json | undefined {
  const part = simplify(given, key);
  walk.characters += key.length + (typeof part === "string" ? part.length : 4);
  if (walk.characters > MAX_CHARACTERS) throw new Error(`it is over ${MAX_CHARACTERS} characters`);
  if (part === null || typeof part === "string" || typeof part === "boolean") return part;
  // JSON has no -0.
  if (typeof part === "number") return Number.isFinite(part) ? part + 0 : String(part);
  if (typeof part === "bigint") return String(part);
  if (typeof part !== "object") return undefined;

  if (walk.path.includes(given as object)) throw new Error("it is circular");
  if (walk.path.push(given as object) > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
  const kept = Array.isArray(part) ? keepItems(part, walk) : keepFields(part, walk);
  walk.path.pop();
  return kept;
}

function keepItems(items: unknown[], walk: Walk): Json[] {
  const kept: Json[] = [];
  for (const item of items) kept.push(keep(item, "", walk) ?? null);
  return kept;
}

function keepFields(fields: object, walk: Walk): JsonObject {
  const entries: [string, Json][] = [];
  for (const key of Object.keys(fields)) {
    const kept = keep((fields as Record<string, unknown>)[key], key, walk);
    if (kept !== undefined) entries.push([key, kept]);
  }
  // Unlike an assignment, this keeps a key named __proto__ as a key.
  return Object.fromEntries(entries);
}

function simplify(given: unknown, key: string): unknown {
  if (typeof given !== "object" || given === null) return given;
  if (given instanceof Uint8Array && given.length > MAX_LISTED_BYTES) {
    return { type: "Buffer", base64: Buffer.from(given.buffer, given.byteOffset, given.byteLength).toString("base64") };
  }
  const part: unknown = "toJSON" in given && typeof given.toJSON === "function" ? given.toJSON(key) : given;
  if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
  if (Object.getPrototypeOf(part) === Object.prototype || Object.getPrototypeOf(part) === null) return part;
  if (part instanceof Map)
    return [...part.keys()].every((name) => typeof name === "string") ? Object.fromEntries(part) : [...part];
  if (part instanceof Set) return [...part];
  if (part instanceof Error) return { ...part, name: part.name, message: part.message };
  if (part instanceof RegExp || part instanceof URLSearchParams) return String(part);
  if (part instanceof Number || part instanceof String || part instanceof Boolean) return part.valueOf();
  return Object.keys(part).length > 0 ? part : `[a ${part.constructor?.name ?? "value"}, which JSON cannot hold]`;
}
