/** The tools whose results or errors a value was computed from or looked up by. */
export type Sources = readonly string[];

export const TRUSTED: Sources = [];

export function join(a: Sources, b: Sources): Sources {
  if (a === b || b === TRUSTED) return a;
  if (a === TRUSTED) return b;
  if (b.every((source) => a.includes(source))) return a;
  return a.every((source) => b.includes(source)) ? b : [...new Set([...a, ...b])];
}
