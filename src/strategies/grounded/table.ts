import type { EventOf } from "../../core/events.js";
import { clip } from "../../core/show.js";

const MAX_ROWS = 8;

/** A step's table as lines: the best rows, and the one that the model alone would have taken. */
export function showScores({ method, rows }: Pick<EventOf<"scores">, "method" | "rows">): string[] {
  const most = rows.reduce((high, { language }) => Math.max(high, language), 0);
  const favourite = rows.findIndex(({ language }) => language === most);
  const shown = rows.filter((_, at) => at < MAX_ROWS || at === favourite);
  const figure = (value: number) =>
    value !== 0 && Math.abs(value) < 0.001 ? value.toExponential(1) : value.toFixed(3);
  const line = (cells: string[], text: string) => `${cells.map((cell) => cell.padStart(10)).join(" ")}  ${text}`;
  return [
    line(["language", "affordance", "score"], `step, by ${method}`),
    ...shown.map((row) => line([row.language, row.affordance, row.score].map(figure), clip(row.text, 120))),
    ...(shown.length < rows.length ? [line(["", "", ""], `… and ${rows.length - shown.length} more`)] : []),
  ];
}
