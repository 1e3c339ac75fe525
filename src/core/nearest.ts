import { distance } from "fastest-levenshtein";

/** The known name that `name` is most likely a slip for, if any is close. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const typed = name.slice(0, 200).toLowerCase();
  let best: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 2)) + 1;
  for (const candidate of known) {
    const edits = distance(typed, candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** A sentence, with a space before it, that points to the nearest name or else lists the first few. */
export function suggest(name: string, known: readonly string[]): string {
  const near = nearest(name, known);
  if (near !== undefined) return ` Did you mean "${near}"?`;
  if (known.length === 0) return "";
  return ` Use one of: ${known.slice(0, 30).join(", ")}${known.length > 30 ? ", …" : "."}`;
}
