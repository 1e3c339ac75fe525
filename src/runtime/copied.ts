// Which values of a result were copied into a text, as a model does when it writes what it has read into a plan.
import { type Json, parseJson } from "../core/json.js";
import { standsIn } from "./gate/provenance.js";

const MAX_VALUE_LENGTH = 2000;
/** A shorter value is found inside other text by chance. */
const MIN_PART_LENGTH = 3;

/** The texts and numbers in a value, without its keys. Text that holds JSON counts as that JSON. */
export function listLeaves(value: Json | undefined): (string | number)[] {
  if (typeof value === "number") return [value];
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(listLeaves);
  if (typeof value !== "string" || value.trim() === "") return [];
  const inner = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
  return inner === undefined ? [value] : listLeaves(inner);
}

/** A result's values. Many tools answer in text, whose lines and cells are values too. */
export function listValues(result: Json): Set<string> {
  const parts = (text: string) => [text, ...text.split("\n"), ...text.split(/[\n,;|\t"<>()[\]]|: | - /)];
  const values = listLeaves(result).flatMap((leaf) => parts(String(leaf)));
  return new Set(values.map((one) => one.replace(/^[\s*#-]+(?=\D)/, "").trim()).filter(isUsable));
}

const isUsable = (value: string) => value.length <= MAX_VALUE_LENGTH && /[\p{L}\p{N}]/u.test(value);

/** What `written` has taken from a result: all of itself, or values that it holds. */
export function findCopied(written: string | number, result: Json): string[] {
  const text = String(written).trim();
  if (!isUsable(text.slice(0, MAX_VALUE_LENGTH))) return [];
  if (listLeaves(result).some((leaf) => standsIn(text, String(leaf)))) return [text];
  const values = typeof written === "string" ? [...listValues(result)] : [];
  return values.filter((value) => value.length >= MIN_PART_LENGTH && standsIn(value, text));
}
