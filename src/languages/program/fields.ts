// Finds the fields that a text reads and that the declared type of a result lacks. It follows a result through
// constants, loops, destructuring and the callbacks of array methods. What it cannot follow it does not judge.
import type { AnyNode, CallExpression, Function as FunctionNode, Pattern } from "acorn";
import { base, type RecursiveVisitors, recursive, simple } from "acorn-walk";
import { suggest } from "../../core/nearest.js";
import type { Report } from "../../core/problem.js";
import { lineOf } from "./compiler/builder.js";
import { dottedPath, lexicalIn, namesIn, varsIn } from "./compiler/variables.js";
import { elementType, fieldType, type ResultType } from "./result-types.js";

export type Types = { names: Map<string, ResultType | undefined>; outer?: Types };

export type FieldCheckOptions = {
  /** The type of what a call gives, if it is a tool's. */
  resultOf?: (call: CallExpression) => ResultType | undefined;
  /** The line for every finding, where the text is a part of a larger file. */
  line?: number;
};

const VISITS_ELEMENTS = /^(map|flatMap|forEach|filter|find(Last)?(Index)?|some|every)$/;
const KEEPS_ELEMENTS = /^(filter|slice|sort|toSorted|reverse|toReversed)$/;
const GIVES_ELEMENT = /^(find|findLast|at|pop|shift)$/;

/** One for each program, or each expression of a plan. The syntax must have passed the compiler. */
export class FieldCheck {
  readonly #report: Report;
  readonly #options: FieldCheckOptions;
  readonly #types = new Map<AnyNode, ResultType | undefined>();
  /** The types of a callback's parameters. */
  readonly #given = new Map<AnyNode, (ResultType | undefined)[]>();
  /** Variables and fields that the text assigns to, which may then hold anything. */
  readonly #assigned = { variables: new Set<string>(), fields: new Set<string>() };

  constructor(report: Report, options: FieldCheckOptions = {}) {
    this.#report = report;
    this.#options = options;
  }

  /** Checks a node, and gives its type. */
  check(root: AnyNode, types: Types): ResultType | undefined {
    simple(root, {
      AssignmentExpression: ({ left }) => {
        for (const { name } of namesIn(left)) this.#assigned.variables.add(name);
        if (left.type === "MemberExpression") this.#assigned.fields.add(keyName(left.property, left.computed) ?? "");
      },
    });
    recursive(root, types, this.#visitors());
    return this.#types.get(root);
  }

  /** Gives the names of a pattern the types of their parts. */
  bind(pattern: Pattern | null, type: ResultType | undefined, types: Types): void {
    if (pattern?.type === "Identifier") {
      types.names.set(pattern.name, this.#assigned.variables.has(pattern.name) ? undefined : type);
    } else if (pattern?.type === "ArrayPattern") {
      for (const element of pattern.elements) this.bind(element, elementType(type), types);
    } else if (pattern?.type === "ObjectPattern") {
      for (const part of pattern.properties) {
        if (part.type === "RestElement") this.bind(part, undefined, types);
        else this.bind(part.value, this.#field(type, keyName(part.key, part.computed), part), types);
      }
    } else for (const { name } of namesIn(pattern)) types.names.set(name, undefined);
  }

  #visitors(): RecursiveVisitors<Types> {
    const give = (node: AnyNode, type: ResultType | undefined) => void this.#types.set(node, type);
    const scoped =
      (declares: (node: never) => { id: { name: string } }[]) =>
      (node: AnyNode, outer: Types, visit: unknown): void => {
        const names = new Map(declares(node as never).map(({ id }) => [id.name, undefined]));
        Reflect.apply(base[node.type] as () => void, base, [node, { names, outer }, visit]);
      };
    return {
      Identifier: (node, types) => give(node, lookUp(types, node.name)),
      BlockStatement: scoped(({ body }: { body: AnyNode[] }) => lexicalIn(body)),
      ForStatement: scoped(({ init }: { init: AnyNode }) => lexicalIn([init])),
      ForInStatement: scoped(({ left }: { left: AnyNode }) => lexicalIn([left])),
      SwitchStatement: scoped(() => []),
      CatchClause: scoped(({ param }: { param: Pattern }) => namesIn(param).map((id) => ({ id }))),
      ForOfStatement: ({ left, right, body }, outer, visit) => {
        visit(right, outer);
        const types = { names: new Map(), outer };
        const pattern = left.type === "VariableDeclaration" ? left.declarations[0]?.id : left;
        this.bind(pattern ?? null, elementType(this.#types.get(right)), types);
        visit(body, types);
      },
      VariableDeclaration: ({ declarations, kind }, types, visit) => {
        for (const { id, init } of declarations) {
          if (init) visit(init, types);
          this.bind(id, init && kind !== "var" ? this.#types.get(init) : undefined, types);
        }
      },
      Function: (node: FunctionNode, outer, visit) => {
        const types = { names: new Map(varsIn([node.body]).map(({ id }) => [id.name, undefined])), outer };
        for (const [n, param] of node.params.entries()) this.bind(param, this.#given.get(node as AnyNode)?.[n], types);
        visit(node.body, types);
      },
      AwaitExpression: (node, types, visit) => {
        visit(node.argument, types);
        give(node, this.#types.get(node.argument));
      },
      ChainExpression: (node, types, visit) => {
        visit(node.expression, types);
        give(node, this.#types.get(node.expression));
      },
      LogicalExpression: (node, types, visit) => {
        for (const side of [node.left, node.right]) visit(side, types);
        const isDefault = node.operator !== "&&" && node.right.type === "ArrayExpression" && !node.right.elements[0];
        if (isDefault) give(node, this.#types.get(node.left));
      },
      MemberExpression: (node, types, visit) => {
        visit(node.object, types);
        if (node.computed) visit(node.property, types);
        const [owner, name] = [this.#types.get(node.object), keyName(node.property, node.computed)];
        give(node, name === undefined ? elementType(owner) : this.#field(owner, name, node.property));
      },
      CallExpression: (node, types, visit) =>
        give(
          node,
          this.#call(node, (part) => visit(part, types)),
        ),
    };
  }

  #call(node: CallExpression, visit: (part: AnyNode) => void): ResultType | undefined {
    const { callee } = node;
    const [first] = node.arguments;
    const result = this.#options.resultOf?.(node);
    const isMethod = callee.type === "MemberExpression" && !result;
    if (!result) visit(isMethod ? callee.object : callee);
    const owner = isMethod ? this.#types.get(callee.object) : undefined;
    const method = (isMethod && keyName(callee.property, callee.computed)) || "";
    const element = elementType(owner);
    if (first && VISITS_ELEMENTS.test(method)) this.#given.set(first, [element]);
    if (first && /^(sort|toSorted)$/.test(method)) this.#given.set(first, [element, element]);
    if (first && method === "reduce") this.#given.set(first, [undefined, element]);
    for (const argument of node.arguments) visit(argument);

    if (result) return result;
    if (first && dottedPath(callee)?.join(".") === "Promise.all") return this.#types.get(first);
    const items = method === "map" && first?.type === "ArrowFunctionExpression" && this.#types.get(first.body);
    if (items) return { items };
    if (element && KEEPS_ELEMENTS.test(method)) return owner;
    return GIVES_ELEMENT.test(method) ? element : undefined;
  }

  #field(owner: ResultType | undefined, name: string | undefined, at: AnyNode): ResultType | undefined {
    if (!owner || name === undefined || this.#assigned.fields.has(name)) return undefined;
    const found = fieldType(owner, name);
    if (!found || !("isClosed" in found)) return found;
    const { isClosed, known, of, kind } = found;
    const line = this.#options.line ?? lineOf(at);
    const hint = known.length > 0 ? suggest(name, known) : ` That value is of the type ${kind}.`;
    const message = `${of ? `The result of ${of}` : "This array"} ${isClosed ? "has" : "declares"} no field "${name}" here.${hint}`;
    this.#report[isClosed ? "problems" : "warnings"].push({ code: "unknown-field", line, message });
    return undefined;
  }
}

function lookUp({ names, outer }: Types, name: string): ResultType | undefined {
  return names.has(name) ? names.get(name) : outer && lookUp(outer, name);
}

/** The name in `a.name` or `a["name"]`. An index has none. */
function keyName(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === "Literal") return typeof key.value === "string" && !/^\d+$/.test(key.value) ? key.value : undefined;
  return !computed && key.type === "Identifier" ? key.name : undefined;
}
