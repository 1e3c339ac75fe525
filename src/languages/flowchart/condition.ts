// Which edges are guarded: those whose label is an expression on `result` or `input`.
import { errorMessage } from "../../core/errors.js";
import { type Expression, parseExpression } from "../program/expression.js";

/** `prose` is for the model to read. `otherwise` is open when no condition out of the same node is true. */
export type Condition =
  { kind: "prose" | "otherwise" } | { kind: "expression"; expression: Expression } | { kind: "bad"; message: string };

const NAMES = ["result", "input"];

/** What prose does not hold. Taking a broken expression for prose would leave its edge open. */
const CODE = /\b(?:result|input)(?:\??\.\w|\[| ?[=<>!＝！＜＞≤≥≠])|[=!]=|&&|\|\||\w\.[a-z]\w* ?[<>=]/i;

export function parseCondition(label: string): Condition {
  if (/^(?:else|otherwise|否则)$/i.test(label)) return { kind: "otherwise" };
  const source = label.replace(/^`(.*)`$/, "$1").replace(/^(?:if|when) /i, "");
  const isCode = CODE.test(source);
  if (!isCode && !/\bresult\b/.test(source)) return { kind: "prose" };
  try {
    const expression = parseExpression(source, { strict: "fields" });
    const stray = expression.names.find((name) => !NAMES.includes(name));
    if (stray === undefined) return { kind: "expression", expression };
    throw new Error(`It can use result and input, but not "${stray}"`);
  } catch (error) {
    if (!isCode) return { kind: "prose" };
    return { kind: "bad", message: `"${label}" is not a valid condition. ${errorMessage(error).replace(/\.?$/, ".")}` };
  }
}
