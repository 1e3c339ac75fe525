import type { Json } from "../core/json.js";
import type { Shortfall } from "../core/outcome.js";

/** How a strategy ended. `done` is only a claim: the run is audited once more before anyone sees it. */
export type Ending =
  | { status: "done"; answer: string | null; value?: Json }
  /** `why` goes in the receipt. `draft` is what did not pass, and `answer` what the model said when it conceded. */
  | {
      status: "incomplete";
      reason: Shortfall;
      why: string;
      draft?: string;
      answer?: string;
      value?: Json;
      /** The work claimed to be done, and the audit turned the claim down. */
      failedAudit?: true;
    };

export function done(answer: string | null = null, value?: Json): Ending {
  return { status: "done", answer, value };
}

export function incomplete(reason: Shortfall, why: string, draft?: string | null): Ending {
  return { status: "incomplete", reason, why, draft: draft ?? undefined };
}

export function conceded(answer: string): Ending {
  return { status: "incomplete", reason: "conceded", why: "The model gave up.", answer };
}

export function failedAudit(reasons: readonly string[], draft?: string | null): Ending & { status: "incomplete" } {
  const why = ["Not done, as the journal shows:", ...reasons].join("\n");
  return { status: "incomplete", reason: "unverified", why, draft: draft ?? undefined, failedAudit: true };
}
