export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value as the journal will give it back, so that a live run and its replay see the same thing. */
export function toJson(value: unknown): Json {
  if (typeof value === "string" || typeof value === "boolean") return value;
  const text = JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part));
  return text === undefined ? null : JSON.parse(text);
}

export function copyJson<T extends Json>(value: T): T {
  return typeof value === "object" && value !== null ? JSON.parse(JSON.stringify(value)) : value;
}

/**
 * The value of a JSON text, or `undefined` if it is not JSON. A number that JavaScript would round, such as a 64-bit id,
 * becomes a string with its digits as written.
 */
export function parseJson(text: string): Json | undefined {
  try {
    const value = JSON.parse(text);
    const quoted = quoteInexactNumbers(text);
    return quoted === text ? value : JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

/** Every number with fewer digits and a shorter exponent is held exactly. */
export const MAY_BE_INEXACT = /[\d.]{16}|\d[eE][+-]?\d{3}/;

/** A JSON text in which each number that JavaScript would round is a string. For a parser that is not ours. */
export function quoteInexactNumbers(json: string, onFound?: (written: string) => void): string {
  if (!MAY_BE_INEXACT.test(json)) return json;
  let inString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    if (inString || !isInexactNumber(token)) return token;
    onFound?.(token);
    return `"${token}"`;
  });
}

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** Whether this text is a decimal number that `Number()` would change. `3.10` keeps its value, so it is not. */
export function isInexactNumber(written: string): boolean {
  if (!MAY_BE_INEXACT.test(written) || !DECIMAL.test(written)) return false;
  const value = Number(written);
  // Some longer whole numbers survive by luck, but ids of one kind should all have one type.
  if (!/[.e]/i.test(written)) return !Number.isSafeInteger(value);
  return !Number.isFinite(value) || significand(written) !== significand(String(value));
}

/** A decimal's digits and scale, spelt in one way. */
function significand(decimal: string): string {
  const [, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(decimal) ?? [];
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  if (first < 0) return "0";
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return `${digits.slice(first, end)}e${whole.length - first + Number(exponent)}`;
}

/** JSON text that is equal for equal values, whatever the order of their keys. */
export function canonical(value: Json): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key] ?? null)}`).join(",")}}`;
}

/** A value as a model or a user reads it: text stays text. */
export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

/** Whether arrays and objects nest more than `levels` deep. */
export function deeperThan(value: Json, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => deeperThan(part, levels - 1));
}
