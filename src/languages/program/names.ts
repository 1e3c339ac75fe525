// Which of the names that a text uses do not exist.

import { distance } from "fastest-levenshtein";
import type { JsonObject } from "../../core/json.js";
import { nearest, suggest } from "../../core/nearest.js";
import type { Problem, Report } from "../../core/problem.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Findings, FreeUse } from "./compiler/builder.js";
import { GLOBALS, METHOD_NAMES } from "./library/library.js";
import { Thing } from "./machine/values.js";

const OWN_NAMES = ["input", "ask", "ensure"];
export const MAX_PROBLEMS = 200;
const KEYWORDS = new Set(
  `await break case catch class const continue debugger default delete do else enum export extends false finally for
  function if import in instanceof new null return super switch this throw true try typeof var void while with`.split(
    /\s+/,
  ),
);

/** What a program calls a tool. One that starts with a keyword, such as `delete`, gets a `_` before it. */
export function programName({ scriptName }: ReadyTool): string {
  return KEYWORDS.has(rootOf(scriptName)) ? `_${scriptName}` : scriptName;
}

const rootOf = (name: string) => name.split(".", 1)[0] as string;

/** Members of built-in globals and methods of values that the library does not list. */
export function unknownBuiltins({ free, methods, keys }: Findings, isBuiltin = (name: string) => GLOBALS.has(name)) {
  const problems: Problem[] = [];
  for (const { path, line } of free) {
    const [root = "", member] = path;
    const global = GLOBALS.get(root);
    if (member === undefined || !isBuiltin(root) || !(global instanceof Thing) || global.hidden?.has(member)) continue;
    const hint =
      root === "Promise" && (member === "race" || member === "any")
        ? " Results arrive in the order of their calls, so use Promise.all or Promise.allSettled."
        : member === "prototype"
          ? " Call the method on the value itself."
          : suggest(member, [...(global.hidden?.keys() ?? [])]);
    problems.push({ code: "unknown-name", line, message: `${root}.${member} is not supported.${hint}` });
  }
  // Results are JSON, so a method is either a built-in or a function that the program itself put there.
  for (const { name, line } of methods) {
    if (METHOD_NAMES.includes(name) || keys.has(name)) continue;
    const near = nearest(name, METHOD_NAMES);
    const message = `No value has a method "${name}" here.${near ? ` Did you mean "${near}"?` : ""}`;
    problems.push({ code: "unknown-name", line, message });
  }
  return problems;
}

export class NameCheck {
  /** One entry for each call of a function that could be written. */
  readonly missing: string[] = [];
  readonly #findings: Findings;
  readonly #tools: ReadonlyMap<string, ReadyTool>;
  /** The first tool under each first name. */
  readonly #roots: ReadonlyMap<string, string>;
  readonly #given: readonly string[];

  constructor(findings: Findings, tools: ReadonlyMap<string, ReadyTool>, functions: readonly string[]) {
    this.#findings = findings;
    this.#tools = tools;
    this.#roots = new Map([...tools.keys()].reverse().map((name) => [rootOf(name), name]));
    this.#given = [...OWN_NAMES, ...functions];
  }

  problems(): Problem[] {
    const { free, methods } = this.#findings;
    const isBuiltin = (name: string) => GLOBALS.has(name) && !this.#given.includes(name);
    // In `input.name.trim()` and `Math.max.apply()` the last name is a method of a value, too.
    const onFree = free.flatMap(({ path, line, call }) => {
      const [root = "", member = ""] = path;
      const owner = GLOBALS.get(root);
      const onValue = isBuiltin(root)
        ? path.length > 2 && owner instanceof Thing && owner.hidden?.has(member)
        : path.length > 1 && this.#given.includes(root);
      return call && onValue ? [{ name: path.at(-1) as string, line }] : [];
    });
    const problems = unknownBuiltins({ ...this.#findings, methods: [...methods, ...onFree] }, isBuiltin);
    for (const use of free) {
      const problem = problems.length <= MAX_PROBLEMS && this.#judge(use);
      if (problem) problems.push({ ...problem, line: use.line });
    }
    return problems;
  }

  #judge({ path, call }: FreeUse): Omit<Problem, "line"> | undefined {
    const [root = ""] = path;
    const name = path.join(".");
    const tools = [...this.#tools.keys()];
    const test = name === "ensure" ? call?.arguments[0] : undefined;
    if (test && /^(Await|Binary|Unary|Logical)Expression|Literal$/.test(test.type)) {
      return {
        code: "bad-arguments",
        message: "ensure takes functions, so that it can test again: ensure(() => test, () => recovery).",
      };
    }
    if (GLOBALS.has(root) || this.#given.includes(root)) return undefined;
    if (this.#roots.has(root) && !call) {
      const message = `A tool is not a value. Call it by its whole name, as in ${this.#roots.get(root)}({…}).`;
      return { code: "unknown-tool", message };
    }
    if (root in globalThis || root === "require") {
      return {
        code: "unknown-name",
        message: `${root} is not available. A program has only its tools and the built-ins.`,
      };
    }
    const flat = (text: string) => text.toLowerCase().replace(/[._]/g, "");
    const respelled = tools.find((tool) => flat(tool) === flat(name));
    const onValue = path.length > 1 && !this.#roots.has(root) && METHOD_NAMES.includes(path.at(-1) as string);
    if (call && (respelled || (path.length > 1 && !onValue))) {
      return { code: "unknown-tool", message: `No tool "${name}".${suggest(respelled ?? name, tools)}` };
    }
    if (call && path.length === 1) {
      const near = nearest(name, tools);
      // One letter off a tool's name is a slip, and no function to be written.
      if (near === undefined || distance(name, near) > 1) this.missing.push(name);
      const likeTool = near !== undefined || call.arguments[0]?.type === "ObjectExpression";
      const message = `No tool or function "${name}".${near ? ` Did you mean "${near}"?` : ""}`;
      return { code: likeTool ? "unknown-tool" : "unknown-name", message };
    }
    const near = nearest(root, [...this.#findings.declared.slice(0, 1000).map((id) => id.name), ...this.#given]);
    const hint = near === root ? " It is declared in another block." : near ? ` Did you mean "${near}"?` : "";
    return { code: "unknown-name", message: `"${root}" is not defined.${hint}` };
  }
}

export function absentInputs(free: readonly FreeUse[], input: JsonObject | undefined): Report["warnings"] {
  return free.flatMap(({ path: [root, name], line, call }) =>
    input &&
    root === "input" &&
    name !== undefined &&
    !Object.hasOwn(input, name) &&
    !(call && METHOD_NAMES.includes(name))
      ? [{ line, message: `The input has no "${name}", so it is undefined.` }]
      : [],
  );
}
