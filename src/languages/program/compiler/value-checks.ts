// Checks that the compiler adds to an expression, to stop it where JavaScript would make up an answer.
import type { AnyNode, BinaryOperator, MemberExpression } from "acorn";
import { ancestor } from "acorn-walk";
import { clip } from "../../../core/show.js";
import { ExpressionError } from "../expression-error.js";
import type { Operator } from "../machine/operators.js";
import type { Builder } from "./builder.js";

export const ORDERING = new Set(["<", ">", "<=", ">="]);
export const EQUALITY = new Set(["==", "!=", "===", "!=="]);

export const isAbsenceLiteral = (node: AnyNode) =>
  (node.type === "Literal" && node.raw === "null") || (node.type === "Identifier" && node.name === "undefined");

export abstract class ValueChecks {
  readonly #text: string;
  readonly #parents = new Map<AnyNode, AnyNode>();

  /** `text` is what `root` was parsed from. */
  constructor(root: AnyNode, text: string) {
    this.#text = text;
    const note = (node: AnyNode, _: unknown, ancestors: AnyNode[]) => {
      const parent = ancestors.findLast((one) => one !== node);
      if (parent) this.#parents.set(node, parent);
    };
    ancestor(root, { Expression: note, SpreadElement: note } as never);
  }

  /** Emits a check of the value that `node` has just left on the stack, if its place needs one. */
  abstract checkValue(builder: Builder, node: AnyNode): void;

  /** A binary operator that refuses the operands for which its answer would mean nothing. */
  abstract operator(name: BinaryOperator, node: AnyNode, left: AnyNode, right: AnyNode): Operator;

  /** Emits a check of the value on the stack, whose field `name` is about to be read. */
  checkOwner(_builder: Builder, _node: MemberExpression, _name: string): void {}

  protected parentOf(node: AnyNode): AnyNode | undefined {
    return this.#parents.get(node);
  }

  protected textOf({ start, end }: AnyNode): string {
    return clip(this.#text.slice(start, end), 120);
  }

  /** No `catch` in the expression sees it. Its message quotes the source, and never a value. */
  protected doubt(node: AnyNode, what: string): ExpressionError {
    return new ExpressionError(`\`${this.textOf(node)}\` ${what}`);
  }
}
