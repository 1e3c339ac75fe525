// Everything that can be known to be wrong with a program before it runs, all at once.
import type { BlockStatement, Expression } from "acorn";
import type { JsonObject } from "../../core/json.js";
import type { Report } from "../../core/problem.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { checkArguments } from "./arguments.js";
import { compile, parseProgram } from "./compiler/compile.js";
import { FieldCheck } from "./fields.js";
import type { Code } from "./machine/frame.js";
import { withoutExports } from "./modules.js";
import { absentInputs, MAX_PROBLEMS, NameCheck, programName } from "./names.js";
import { idle, withResult } from "./outline.js";
import { unjudgedRules, unmet } from "./preconditions.js";
import { inLineOrder } from "./problems.js";
import { declaredType } from "./result-types.js";

export type CheckOptions = {
  /** The tools that it may call, if not all. */
  tools?: readonly ReadyTool[];
  /** The names of the user's own functions. */
  functions?: readonly string[];
  /** Tools that must be called, and facts that must hold at the end. */
  require?: readonly string[];
  /** Facts that hold already, as `factKey` spells them. */
  facts?: Iterable<string>;
  input?: JsonObject;
};

export type Program = {
  text: string;
  code: Code;
  /** By the names that the text calls them. */
  tools: ReadonlyMap<string, ReadyTool>;
  writes: boolean;
  /** The built-in globals that it uses, as far as it spells them out: "Date", "Math.max". */
  uses: ReadonlySet<string>;
};

export type Reading = Report & {
  /** Absent if there are problems. */
  program?: Program;
  /** The functions that it calls and does not define, where they are its only problems. */
  missing: string[];
  /** What only the gate can judge. `check` tells of it, and a receipt has no need to. */
  unjudged: Report["warnings"];
};

export async function checkProgram(text: string, toolbox: Toolbox, options: CheckOptions = {}): Promise<Report> {
  const { problems, warnings, unjudged } = await readProgram(text, toolbox, options);
  return { problems, warnings: inLineOrder([...warnings, ...unjudged]).slice(0, MAX_PROBLEMS) };
}

export async function readProgram(text: string, toolbox: Toolbox, options: CheckOptions = {}): Promise<Reading> {
  const parsed = parseProgram(text);
  if ("message" in parsed) return { problems: [parsed], warnings: [], missing: [], unjudged: [] };
  const tree = withoutExports(parsed, text.replace(/^\ufeff/, ""));
  const offered = new Map((options.tools ?? toolbox.tools).map((tool) => [programName(tool), tool]));
  const body = withResult(tree);
  const compiled = compile(body, new Set(offered.keys()));
  const names = new NameCheck(compiled, offered, options.functions ?? []);
  const problems = [...compiled.problems, ...idle(tree), ...names.problems()];
  const tools = new Map(compiled.calls.map(({ tool }) => [tool, offered.get(tool) as ReadyTool]));
  for (const { tool, node, line } of compiled.calls) {
    const [args = { ...node, type: "ObjectExpression", properties: [] }] = node.arguments;
    if (node.arguments.length > 1 || args.type === "SpreadElement") continue;
    const message = await checkArguments(tools.get(tool) as ReadyTool, args as Expression);
    if (message) problems.push({ code: "bad-arguments", line, message });
  }
  const warnings = absentInputs(compiled.free, options.input);
  // Syntax with no problem is shallow enough to walk.
  if (compiled.problems.length === 0 && [...tools.values()].some(({ output }) => output)) {
    const types = new Map(compiled.calls.map(({ node, tool }) => [node, declaredType(tools.get(tool)?.output, tool)]));
    const block = { ...tree, type: "BlockStatement", body } as BlockStatement;
    new FieldCheck({ problems, warnings }, { resultOf: (call) => types.get(call) }).check(block, { names: new Map() });
  }
  const onlyMissing = problems.length === names.missing.length;
  // A function that is yet to be written, or a mistyped call, may be what establishes a fact.
  const all = problems.length > 0 ? problems : unmet(compiled.calls, tools, toolbox, options);
  const writes = [...tools.values()].some((tool) => tool.writes);
  const uses = new Set(compiled.free.map(({ path }) => path.slice(0, 2).join(".")));
  return {
    problems: inLineOrder(all).slice(0, MAX_PROBLEMS),
    warnings: inLineOrder(warnings).slice(0, MAX_PROBLEMS),
    unjudged: compiled.calls.flatMap(({ tool, line }) => unjudgedRules(tools.get(tool) as ReadyTool, line)),
    missing: onlyMissing ? [...new Set(names.missing)] : [],
    program: all.length === 0 ? { text, code: compiled.code, tools, writes, uses } : undefined,
  };
}
