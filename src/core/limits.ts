import { SurefootError } from "./errors.js";
import { rejectUnknownKeys } from "./options.js";

export type Limits = {
  /** Model calls since the user last spoke. */
  turns: number;
  /** Input and output tokens since the user last spoke. */
  tokens: number;
  /** Seconds of work without a pause. Time spent paused does not count. */
  seconds: number;
  /** Seconds for one call, counted from its last report of progress. */
  toolSeconds: number;
  /** The longest that a model may stay silent, in seconds. */
  modelSeconds: number;
  /** US dollars since the user last spoke. It needs the model's price to be known. */
  cost?: number;
  /** Calls in flight at once. */
  parallel: number;
  /** Tokens in one context, for a model that states no window of its own. */
  window: number;
};

export const DEFAULT_LIMITS: Limits = {
  turns: 50,
  tokens: 5_000_000,
  seconds: 3600,
  toolSeconds: 60,
  modelSeconds: 300,
  parallel: 16,
  window: 100_000,
};

/** A timer of more seconds overflows, and fires at once. */
const MAX_AMOUNT = 2_000_000;

export function resolveLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  rejectUnknownKeys("There is no limit", given, [...Object.keys(limits), "cost"]);
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    const takesFractions = /seconds|cost/i.test(name);
    if (!(value > 0 && (takesFractions ? value <= MAX_AMOUNT : Number.isSafeInteger(value)))) {
      const wanted = takesFractions ? `above 0 and at most ${MAX_AMOUNT}` : "a whole number above 0";
      throw new SurefootError("config", `limits.${name} must be ${wanted}, not ${value}.`);
    }
    limits[name as keyof Limits] = value;
  }
  return limits;
}
