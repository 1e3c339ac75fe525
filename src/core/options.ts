// Checks of the options that users give in code, where a slip would silently drop a guard.
import { distance } from "fastest-levenshtein";
import { SurefootError } from "./errors.js";
import { suggest } from "./nearest.js";

/** Refuses the first key of `given` that is not known, with `words` before its name. */
export function rejectUnknownKeys(words: string, given: object, known: readonly string[]): void {
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) throw new SurefootError("config", `${words} "${stray}".${suggest(stray, known)}`);
}

/** Options that guard something elsewhere. A slip for one of them is refused even where it does not belong. */
const SAFEGUARDS = "seconds limits require review approval contracts probes journal trials retries".split(" ");

const warned = new Set<string>();
const MAX_WARNINGS = 100;

/** Refuses a misspelt option. Any other unknown option only warns, as programs pass on options of their own. */
export function checkOptionNames(words: string, given: object, known: readonly string[]): void {
  for (const key of Object.keys(given)) {
    if (known.includes(key)) continue;
    const isSlipFor = (name: string) => name !== key && isSlip(key.toLowerCase(), name.toLowerCase());
    const meant = known.find(isSlipFor);
    const message = `${words} "${key}".${suggest(key, meant ? [meant] : known)}`;
    if (meant || SAFEGUARDS.some(isSlipFor)) throw new SurefootError("config", message);
    if (warned.has(message) || warned.size >= MAX_WARNINGS) continue;
    warned.add(message);
    process.emitWarning(`${message} It is ignored.`, "SurefootWarning");
  }
}

/** Two letters that changed places are two edits, but one slip. */
function isSlip(typed: string, meant: string): boolean {
  const letters = (word: string) => [...word].sort().join("");
  return distance(typed, meant) <= (letters(typed) === letters(meant) ? 2 : Math.ceil(meant.length / 5));
}

export function whole(name: string, value: number, least: number, most?: number): number {
  if (Number.isSafeInteger(value) && value >= least && value <= (most ?? value)) return value;
  const range = most === undefined ? least : `${least} to ${most}`;
  throw new SurefootError("config", `${name} must be a whole number from ${range}, not ${value}.`);
}
