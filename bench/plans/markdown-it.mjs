// The least that markdown-it would have to do to read a plan.
import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

const reader = new MarkdownIt();
reader.core.ruler.enableOnly(["normalize", "block"]);
reader.parse(readFileSync(process.argv[2], "utf8"), {});
