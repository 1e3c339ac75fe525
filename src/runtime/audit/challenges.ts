import { type Ending, failedAudit } from "../ending.js";

const MAX_CHALLENGES = 2;

/** How often a claim to be done is sent back before the run ends without it. */
export class Challenges {
  #left = MAX_CHALLENGES;

  /** Whether the work can be sent back once more. */
  take(): boolean {
    return this.#left-- > 0;
  }

  /** Gives nothing if the claim passes, the reasons to send it back with, or the ending if no challenge is left. */
  async audit(
    turn: { audit(name: string): Promise<string[]> },
    draft?: string,
  ): Promise<string[] | Ending | undefined> {
    const reasons = await turn.audit("audit");
    if (reasons.length === 0) return undefined;
    return this.take() ? reasons : failedAudit(reasons, draft);
  }
}
