import { expect, test } from "vitest";
import { isMainlyFlowchart } from "./markdown.js";

test.each([
  ["a --> b", "Some prose.", true],
  ["a[pot.fill] --> b", "- A remark", true],
  ["a --> b", "1. Buy soil\n2. Move the fern", false],
  ["a[pot.fill] --> b", "- [ ] Buy soil", false],
  ["a[pot.fill] --> b", "- Fill it\n  - call: `pot.fill({})`", false],
])("the chart %j beside %j is the file's content: %s", async (chart, rest, expected) => {
  const text = `# Fern\n\n\`\`\`mermaid\nflowchart LR\n${chart}\n\`\`\`\n\n${rest}\n`;
  expect(await isMainlyFlowchart(text, [{ name: "pot.fill" }])).toBe(expected);
});
