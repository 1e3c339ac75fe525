import type { Row } from "../../../src/server/views";

/** `left` and `width` are fractions. `beside` counts the other asks and calls that were in flight at the same time. */
export type Span = { left: number; width: number; beside: number };

/**
 * Places rows on one axis of working time. Stretches with nothing in flight are cut out, or a night spent
 * waiting for an approval would squeeze every call to a hair.
 */
export function spansOf(rows: Pick<Row, "start" | "end">[], now: number): Span[] {
  const times = rows.map(({ start, end }) => ({ start, end: Math.max(start, end ?? now) }));
  const working = new Map<number, number>();
  let [total, reach] = [0, 0];
  for (const { start, end } of times.toSorted((a, b) => a.start - b.start)) {
    reach = Math.max(reach, start);
    working.set(start, total - (reach - start));
    total += Math.max(0, end - reach);
    reach = Math.max(reach, end);
  }
  const lasting = times.filter(({ start, end }) => start < end);
  return times.map((time) => ({
    left: (working.get(time.start) ?? 0) / (total || 1),
    width: (time.end - time.start) / (total || 1),
    beside: lasting.includes(time)
      ? lasting.filter(({ start, end }) => start < time.end && time.start < end).length - 1
      : 0,
  }));
}
