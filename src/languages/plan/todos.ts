// The tasks in a plan's front matter, where Cursor keeps them: `todos:`, each with a `content` and a `status`.
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import type { Problem } from "../../core/problem.js";

export type Todo = { line: number; title: string; status: string };

export type Todos = { line: number; name: string; todos: Todo[]; problems: Problem[] };

/** `undefined` if the text has no front matter with `todos`. */
export function readTodos(text: string): Todos | undefined {
  if (!/^\s*---[ \t]*[\r\n]/.test(text)) return undefined;
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const start = lines.findIndex((line) => line.trim() === "---");
  const end = lines.findIndex((line, n) => n > start && line.trim() === "---");
  const front = lines.slice(0, Math.max(end, 0)).map((line, n) => (n === start ? "" : line.replaceAll("\u00A0", " ")));
  const line = front.findIndex((one) => /^todos:/i.test(one)) + 1;
  if (line === 0) return undefined;

  // Few plans have todos, and the parser is slow to load.
  const { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } = createRequire(import.meta.url)(
    "yaml",
  ) as typeof Yaml;
  const lineCounter = new LineCounter();
  // Under this schema every value stays text, as 3.10 must.
  const document = parseDocument(front.join("\n"), { lineCounter, schema: "failsafe" });
  const found: Todos = { line, name: String(document.get("name") ?? ""), todos: [], problems: [] };
  const problem = (line: number, message: string) => found.problems.push({ code: "syntax", line, message });
  const [error] = document.errors;
  if (error) {
    problem(
      error.linePos?.[0].line ?? line,
      `The todos in the front matter are not valid YAML. ${error.message.split(/ at line|\n/)[0]}.`,
    );
    return found;
  }
  const list = document.get(front[line - 1]?.slice(0, 5));
  for (const todo of isSeq(list) ? list.items : []) {
    const at = lineCounter.linePos((isNode(todo) && todo.range?.[0]) || 0).line;
    const title = isMap(todo) ? (todo.get("content") ?? todo.get("title")) : isScalar(todo) && todo.value;
    const status = isMap(todo) ? String(todo.get("status") ?? "").toLowerCase() : "";
    if (typeof title === "string" && title.trim())
      found.todos.push({ line: at, title: title.trim().replaceAll("\n", " "), status });
    else problem(at, 'This item of the todos has no "content". Say there what is to be done.');
  }
  return found;
}
