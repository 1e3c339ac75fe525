import { createHash } from "node:crypto";
import { splitTerms } from "../core/terms.js";

/**
 * A text's terms for a full-text index, which hold only letters and digits. Each bears its scope's mark, so a search
 * never reads through the lessons of others. Indexes hold them, so a change here needs a new JOURNAL_VERSION.
 */
export function scopedTerms(scope: string, text: string): string[] {
  const mark = createHash("sha256").update(scope).digest("hex").slice(0, 10);
  return splitTerms(text).map((term) => mark + term);
}
