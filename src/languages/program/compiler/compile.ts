import { type AnyNode, type Program, parse } from "acorn";
import { errorMessage } from "../../../core/errors.js";
import type { Problem } from "../../../core/problem.js";
import type { Code } from "../machine/frame.js";
import { Builder, type Findings } from "./builder.js";
import { functionBody } from "./functions.js";
import type { ValueChecks } from "./value-checks.js";

const MAX_CHARACTERS = 1_000_000;

export type Compiled = Findings & { code: Code };

export function parseProgram(text: string): Program | Problem {
  if (text.length > MAX_CHARACTERS) {
    return { code: "syntax", line: 1, message: "The text is longer than the limit of 1,000,000 characters." };
  }
  try {
    return parse(text.replace(/^\ufeff/, ""), {
      ecmaVersion: 2023,
      locations: true,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      // So that the compiler can say what to write in their place.
      allowImportExportEverywhere: true,
    });
  } catch (error) {
    const line = (error as { loc?: { line: number } }).loc?.line ?? 1;
    return { code: "syntax", line, message: `${errorMessage(error).replace(/ \(\d+:\d+\)$/, "")}.` };
  }
}

/** Compiles statements, or one expression, as the body of an `async` function. Code with problems must not run. */
export function compile(body: AnyNode[] | AnyNode, tools: ReadonlySet<string>, strict?: ValueChecks): Compiled {
  const builder = new Builder(tools, strict);
  builder.isProgram = Array.isArray(body);
  functionBody(builder, [], body);
  return { ...builder.findings, code: builder.code };
}
