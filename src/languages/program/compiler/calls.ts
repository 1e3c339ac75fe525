// Chains of members and calls: `a.b?.[c](d)`, `mail.send({…})`, `new Map()`.
import type { AnyNode, CallExpression, Identifier, MemberExpression, NewExpression } from "acorn";
import type { Frame, Label } from "../machine/frame.js";
import { getField, getMember } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { Constructor } from "../machine/native.js";
import { describe, Operation } from "../machine/operation.js";
import { join, TRUSTED } from "../machine/sources.js";
import { Callable, innerOf, type List, mark, sourcesOf, type Value } from "../machine/values.js";
import { type Builder, lineOf } from "./builder.js";
import { expression } from "./expressions.js";
import { calledTool } from "./hidden-tools.js";
import { array, constant } from "./literals.js";
import { freePath, load } from "./variables.js";

/** `end` is where a `?.` goes when it meets nothing. `noted` says that the chain's free name is in the findings. */
type Chain = { end: Label & { used?: boolean }; noted?: boolean };

export function chain(builder: Builder, node: AnyNode): void {
  const end: Chain["end"] = builder.label();
  link(builder, node, { end });
  if (end.used) builder.place(end);
}

function link(builder: Builder, node: AnyNode, within: Chain): void {
  const path = within.noted ? undefined : freePath(builder, node);
  if (path) builder.findings.free.push({ path, line: lineOf(node) });
  const rest = path ? { ...within, noted: true } : within;
  builder.visit(node, () => {
    if (node.type === "Identifier") load(builder, node);
    else if (node.type === "MemberExpression") member(builder, node, rest, false);
    else if (node.type === "CallExpression") call(builder, node, rest);
    else expression(builder, node);
  });
}

/** Ends the chain with `undefined` if the value on top is absent, taking `width` values off the stack. */
function optional(builder: Builder, { end }: Chain, width: number): void {
  end.used = true;
  builder.emit((frame) => {
    const value = frame.top;
    if ((frame.machine.test(value) ?? null) !== null) return;
    frame.stack.splice(-width, width, mark(undefined, sourcesOf(value)));
    frame.at = end.at;
  });
}

function member(builder: Builder, node: MemberExpression, within: Chain, keepsObject: boolean): void {
  link(builder, node.object, within);
  if (node.optional) optional(builder, within, 1);
  if (keepsObject) builder.emit((frame) => void frame.stack.push(frame.top));
  builder.line = lineOf(node.property);
  if (node.computed) {
    expression(builder, node.property);
    builder.binary(getMember);
    return;
  }
  const { name } = node.property as Identifier;
  builder.strict?.checkOwner(builder, node, name);
  const object = builder.operand();
  const { evaluate } = object;
  builder.value((frame) => getField(frame.machine, evaluate(frame), name), [object]);
}

function call(builder: Builder, node: CallExpression, within: Chain): void {
  const { callee } = node;
  const path = freePath(builder, callee);
  const tool = calledTool(builder, node);
  if (tool !== undefined) {
    toolCall(builder, node, tool);
    return;
  }
  if (path) builder.findings.free.push({ path, line: lineOf(node), call: node });
  const rest = { ...within, noted: path !== undefined };
  let name = callee.type === "Identifier" ? callee.name : undefined;
  if (callee.type === "MemberExpression") {
    member(builder, callee, rest, true);
    name = callee.computed ? undefined : (callee.property as Identifier).name;
    if (name && !path) builder.findings.methods.push({ name, line: lineOf(callee.property) });
  } else {
    link(builder, callee, rest);
    // A plain function has no owner.
    builder.emit((frame) => {
      frame.stack.push(frame.top);
      frame.stack[frame.stack.length - 2] = undefined;
    });
  }
  if (node.optional) optional(builder, within, 2);
  invoke(builder, node, name);
}

/** Calls the function on top, with the value under it as its owner. */
function invoke(builder: Builder, node: CallExpression | NewExpression, name: string | undefined): void {
  const { line } = builder;
  const finish = (frame: Frame, args: Value[], spread = TRUSTED) => {
    const { machine } = frame;
    const callee = frame.stack.pop();
    const sources = join(sourcesOf(callee), spread);
    const callable = innerOf(callee);
    if (!(callable instanceof (node.type === "NewExpression" ? Constructor : Callable))) {
      const owner = frame.top === undefined ? "" : ` of ${describe(frame.top)}`;
      const wanted = node.type === "NewExpression" ? "a built-in class" : "a function";
      throw new Operation(machine, sources).fail("uncallable", `${name ?? "The value"}${owner} is not ${wanted}`);
    }
    machine.line = line;
    frame.top = callable.call(machine, args, sources, frame.top);
  };
  if (node.arguments.some(({ type }) => type === "SpreadElement")) {
    array(builder, node.arguments);
    builder.emit((frame) => {
      const { items, sources } = frame.stack.pop() as List;
      if (sources !== TRUSTED) frame.machine.meter.allocate(BYTES.mark * items.length);
      const args = sources === TRUSTED ? items : items.map((item) => mark(item, sources));
      finish(frame, args, sources);
    });
    return;
  }
  const count = node.arguments.length;
  for (const argument of node.arguments) expression(builder, argument);
  builder.emit((frame) => {
    const args: Value[] = new Array(count);
    for (let n = count - 1; n >= 0; n--) args[n] = frame.stack.pop();
    finish(frame, args);
  });
}

/** The only instruction that reaches a tool. Its name is fixed here, from the text, and no value can stand for it. */
function toolCall(builder: Builder, node: CallExpression, tool: string): void {
  const line = lineOf(node);
  const [first, second] = node.arguments;
  builder.findings.calls.push({ tool, node, line, roams: builder.roaming > 0 });
  if (second || first?.type === "SpreadElement") {
    builder.problem(node, `${tool} takes one object of named arguments: ${tool}({ name: value }).`, "bad-arguments");
  } else if (first) expression(builder, first);
  else constant(builder, undefined);
  builder.emit((frame) => {
    frame.top = frame.machine.world.tool(new Operation(frame.machine), tool, frame.top, line);
  });
}

const CLASSES = /^(Map|Set|Date|RegExp|Array|Object|\w*Error)$/;

export function construct(builder: Builder, node: NewExpression): void {
  const name = freePath(builder, node.callee)?.join(".");
  if (name === undefined || !CLASSES.test(name)) {
    const advice =
      name === "Promise" ? "Use an async function." : "It works for Map, Set, Date, RegExp, Array and Error.";
    builder.problem(node, `"new${name ? ` ${name}` : ""}" is not supported here. ${advice}`);
    return;
  }
  if (name === "Date" && node.arguments.length === 0)
    builder.findings.free.push({ path: [name, "now"], line: lineOf(node) });
  constant(builder, undefined);
  expression(builder, node.callee);
  invoke(builder, node, name);
}
