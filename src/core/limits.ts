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
  parallel: 16,
  window: 100_000,
};

/** A longer timer overflows, and fires at once. */
const MAX_SECONDS = 2_000_000;

export function resolveLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  rejectUnknownKeys("There is no limit", given, Object.keys(limits));
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    const isTime = name === "seconds" || name === "toolSeconds";
    if (!(value > 0 && (isTime ? value <= MAX_SECONDS : Number.isSafeInteger(value)))) {
      const wanted = isTime ? `above 0 and at most ${MAX_SECONDS}` : "a whole number above 0";
      throw new SurefootError("config", `limits.${name} must be ${wanted}, not ${value}.`);
    }
    limits[name as keyof Limits] = value;
  }
  return limits;
}
