import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";

export const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs", { recursive: true }).map((name) => join("docs", name)),
  ...readdirSync("examples").map((name) => join("examples", name, "README.md")),
]
  .filter((file) => file.endsWith(".md") && existsSync(file))
  .map((file) => ({ file, tokens: new MarkdownIt().parse(readFileSync(file, "utf8"), {}) }));

/** Every fenced block. `title` is the file that the reader is told to save it as. */
export const samples = pages.flatMap(({ file, tokens }) =>
  tokens
    .filter(({ type }) => type === "fence")
    .map(({ info, map, content }) => ({
      file,
      place: `${file}:${map[0] + 1}`,
      language: info.split(" ")[0],
      title: /title="(.+)"/.exec(info)?.[1],
      content,
    })),
);
