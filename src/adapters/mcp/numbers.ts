// The official client reads messages with JSON.parse, which rounds a 64-bit id. So such numbers cross it as marked text.
import { randomUUID } from "node:crypto";
import { isObject, type Json, parseJson, quoteInexactNumbers } from "../../core/json.js";

/** No server can know it, so no text of a server's is taken for a number. */
const MARK = `number-${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}([-+.\\deE]+)"`, "g");

/** A message in which the long numbers of `structuredContent` are marked. Those of schemas must stay numbers. */
export function markLongNumbers(message: string): string {
  if (!message.includes('"structuredContent"') || quoteInexactNumbers(message) === message) return message;
  const exact = parseJson(message);
  if (!isObject(exact) || !isObject(exact.result) || exact.result.structuredContent === undefined) return message;
  const rounded = JSON.parse(message);
  rounded.result.structuredContent = mark(rounded.result.structuredContent, exact.result.structuredContent);
  return JSON.stringify(rounded);
}

function mark(rounded: Json, exact: Json): Json {
  if (typeof rounded === "number") return typeof exact === "string" ? MARK + exact : rounded;
  if (typeof rounded !== "object" || rounded === null) return rounded;
  const twin = (key: string | number) => (exact as Record<string, Json>)[key] as Json;
  if (Array.isArray(rounded)) return rounded.map((part, index) => mark(part, twin(index)));
  return Object.fromEntries(Object.entries(rounded).map(([key, part]) => [key, mark(part, twin(key))]));
}

/** JSON text with each marked number as a string of its digits, which is how a run holds it. */
export const longNumbersAsText = (json: string): string => json.replaceAll(MARK, "");

/** JSON text with each marked number as the server wrote it. */
export const longNumbersAsWritten = (json: string): string => json.replace(MARKED, "$1");
