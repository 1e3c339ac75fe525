// Which values of a result were copied into a text, as a model does when it writes what it has read into a plan.
import { isObject, type Json, parseJson } from "../core/json.js";
import { listLeaves } from "../core/leaves.js";
import { standsIn } from "./gate/provenance.js";

const MAX_VALUE_LENGTH = 2000;
/** A shorter value is found inside other text by chance. */
const MIN_PART_LENGTH = 3;

/** A result's values. Many tools answer in text, whose lines and cells are values too. */
export function listValues(result: Json): Set<string> {
  const parts = (text: string) => [text, ...text.split("\n"), ...text.split(/[\n,;|\t"<>()[\]]|: | - /)];
  const values = listLeaves(result).flatMap((leaf) => parts(String(leaf)));
  return new Set(values.map((one) => one.replace(/^[\s*#-]+(?=\D)/, "").trim()).filter(isUsable));
}

const isUsable = (value: string) => value.length <= MAX_VALUE_LENGTH && /[\p{L}\p{N}]/u.test(value);

/** A copy may be one part of a path, or have another letter case. */
export function isPartOf(value: string, text: string): boolean {
  const plain = (one: string) => one.toLowerCase().replace(/[/\\#]/g, " ");
  return standsIn(plain(value), plain(text));
}

/** What `written` has taken from a result: all of itself, or values that it holds. */
export function findCopied(written: string | number, result: Json): string[] {
  const text = String(written).trim();
  if (!isUsable(text.slice(0, MAX_VALUE_LENGTH))) return [];
  if (listLeaves(result).some((leaf) => standsIn(text, String(leaf)))) return [text];
  if (typeof written !== "string") return [];
  const isPart = (value: string) => value.length >= MIN_PART_LENGTH && isPartOf(value, text);
  return [...[...listValues(result)].filter(isPart), ...listNames(result).filter((name) => name === text)];
}

/** The keys of tables such as `{ milk: 0, eggs: 12 }`, which are data as much as their values are. */
function listNames(value: Json | undefined): string[] {
  if (typeof value === "string") return /^\s*[[{]/.test(value) ? listNames(parseJson(value)) : [];
  if (typeof value !== "object" || value === null) return [];
  const parts = Object.values(value);
  const isTable =
    isObject(value) &&
    parts.length > 1 &&
    parts.every((part) => typeof part === typeof parts[0] && typeof part !== "string" && !Array.isArray(part));
  return [...(isTable ? Object.keys(value) : []), ...parts.flatMap(listNames)];
}
