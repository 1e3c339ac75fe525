import { SurefootError } from "./errors.js";
import { rejectUnknownKeys } from "./options.js";

/** How requests reach the people who decide them. */
export type Approvals = {
  /** Gets a POST of `{ text, run, request }` for each new request. It is a secret, and is never recorded. */
  webhook?: string;
  /** An approval or a review that nobody decides within this time is denied. */
  expireHours?: number;
  /** Whether each decision must say who made it. */
  requireName?: boolean;
};

export const MAX_EXPIRE_HOURS = 100_000;

export function checkApprovals(given: Approvals | undefined): Approvals | undefined {
  if (given === undefined) return undefined;
  const refuse = (why: string) => new SurefootError("config", `approvals${why}.`);
  if (typeof given !== "object" || given === null) throw refuse(" must be { webhook, expireHours, requireName }");
  rejectUnknownKeys("approvals has no option", given, ["webhook", "expireHours", "requireName"]);
  const { webhook, expireHours = 1, requireName = false } = given;
  if (webhook && !isWebhook(webhook)) throw refuse(`.webhook ${WEBHOOK_SHAPE}`);
  if (!(typeof expireHours === "number" && expireHours > 0 && expireHours <= MAX_EXPIRE_HOURS)) {
    throw refuse(`.expireHours must be a number above 0, and at most ${MAX_EXPIRE_HOURS}`);
  }
  if (typeof requireName !== "boolean") throw refuse(".requireName must be true or false");
  return given;
}

export const WEBHOOK_SHAPE = "must be an http:// or https:// URL, with no user or password before its host";

/** `fetch` refuses a URL that holds a password. */
export function isWebhook(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}
