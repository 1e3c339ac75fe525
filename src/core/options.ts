// Checks of the options that users give in code, where a slip would silently drop a guard.
import { SurefootError } from "./errors.js";
import { suggest } from "./nearest.js";

/** Refuses the first key of `given` that is not known, with `words` before its name. */
export function rejectUnknownKeys(words: string, given: object, known: readonly string[]): void {
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) throw new SurefootError("config", `${words} "${stray}".${suggest(stray, known)}`);
}

export function whole(name: string, value: number, least: number, most?: number): number {
  if (Number.isSafeInteger(value) && value >= least && value <= (most ?? value)) return value;
  const range = most === undefined ? least : `${least} to ${most}`;
  throw new SurefootError("config", `${name} must be a whole number from ${range}, not ${value}.`);
}
