const HEAD = ["arm", "jobs", "right", "done and wrong", "first drafts that ran", "model calls", "tokens", "uncached"];

export function toTable(episodes) {
  const rows = [...new Set(episodes.map(({ arm }) => arm))].map((arm) => {
    const own = episodes.filter((one) => one.arm === arm);
    const count = (test) => own.filter(test).length;
    const total = (key) => own.reduce((sum, one) => sum + one[key], 0).toLocaleString("en-US");
    const drafts = count(({ firstDraft }) => firstDraft !== undefined);
    return [
      arm,
      arm === "routine" ? `${count(({ saved }) => saved)} saved of ${own.length}` : own.length,
      count(({ right }) => right),
      count(({ done, right }) => done && !right),
      drafts > 0 ? `${count(({ firstDraft }) => firstDraft)} of ${drafts}` : "",
      ...["calls", "tokens", "uncached"].map(total),
    ];
  });
  return [HEAD, HEAD.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
