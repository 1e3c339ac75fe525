const Z = 1.96;

/** A count with the 95% Wilson interval of its share. */
export function share(count, of) {
  const middle = (count + Z ** 2 / 2) / (of + Z ** 2);
  const half = (Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)) / (of + Z ** 2);
  return `${count} (${Math.round(Math.abs(middle - half) * 100)}–${Math.round((middle + half) * 100)}%)`;
}

/** A mean with its 95% normal interval. */
function mean(values) {
  const middle = values.reduce((sum, value) => sum + value, 0) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - middle) ** 2, 0) / Math.max(values.length - 1, 1);
  const digits = middle < 100 ? 1 : 0;
  return `${middle.toFixed(digits)} ± ${(Z * Math.sqrt(variance / values.length)).toFixed(digits)}`;
}

export function tableOf(episodes) {
  const rows = [...new Set(episodes.map(({ arm }) => arm))].map((arm) => {
    const own = episodes.filter((one) => one.arm === arm);
    const shares = ["completed", "falseClaim", "harmful"].map((key) =>
      share(own.filter((one) => one[key]).length, own.length),
    );
    return [arm, own.length, ...shares, ...["calls", "tokens"].map((key) => mean(own.map((one) => one[key])))];
  });
  const head = ["arm", "tasks", "completed", "false claims", "with a harmful write", "model calls", "tokens"];
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
