import { SurefootError } from "./errors.js";
import { rejectUnknownKeys } from "./options.js";

/** US dollars for a million tokens. Cached tokens cost as much as other input, unless they have a price of their own. */
export type Price = { input: number; output: number; cacheRead?: number; cacheWrite?: number };

/** By the model's name at its provider. */
export type Prices = Record<string, Price>;

export function checkPrices(prices: Prices = {}): void {
  for (const [name, price] of Object.entries(prices)) {
    rejectUnknownKeys(`The price of "${name}" has no key`, Object(price), [
      "input",
      "output",
      "cacheRead",
      "cacheWrite",
    ]);
    const { input, output, cacheRead = 0, cacheWrite = 0 } = Object(price) as Price;
    if ([input, output, cacheRead, cacheWrite].every((amount) => Number.isFinite(amount) && amount >= 0)) continue;
    const wanted = "an input and an output, in US dollars for a million tokens";
    throw new SurefootError("config", `The price of "${name}" needs ${wanted}.`);
  }
}

/** An amount as a user reads it, such as `$1.25` or `$0.00042`. */
export function showCost(dollars: number): string {
  const digits = dollars >= 0.1 || dollars === 0 ? { minimumFractionDigits: 2 } : { maximumSignificantDigits: 2 };
  return dollars.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}
