import { type Json, parseJson } from "./json.js";

/** The texts and numbers in a value, without its keys. Text that holds JSON counts as that JSON. */
export function listLeaves(value: Json | undefined): (string | number)[] {
  if (typeof value === "number") return [value];
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(listLeaves);
  if (typeof value !== "string" || value.trim() === "") return [];
  const inner = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
  return inner === undefined ? [value] : listLeaves(inner);
}
