import type { Value } from "./values.js";

/**
 * The kinds of fault, each with the error that a program catches and the words that its writer may be told.
 * The words are fixed here so that no data can get into them.
 */
export const FAULTS = {
  absent: ["TypeError", "it used a property of null or undefined"],
  uncallable: ["TypeError", "it called something that is not a function"],
  uniterable: ["TypeError", "it iterated over something that is not an array or other iterable"],
  type: ["TypeError", "a value had the wrong type"],
  unawaited: ["TypeError", "it used a promise without awaiting it"],
  json: ["TypeError", "a Map, a Set, an iterator or a circular structure stood where JSON is needed"],
  range: ["RangeError", "a value was out of range"],
  rounded: ["RangeError", "it turned a long id into a number, which lost digits. Keep such an id as text"],
  syntax: ["SyntaxError", "it parsed text that is not valid JSON or not a valid regular expression"],
  uri: ["URIError", "a URI was malformed"],
  name: ["ReferenceError", "it used a variable before its declaration"],
  tool: ["Error", "a tool's call failed"],
  refused: ["Error", "a call was refused, because of its arguments or preconditions"],
  denied: ["Error", "the user denied a call"],
  ask: ["Error", "the answer to ask did not fit its schema"],
  schema: ["TypeError", "the schema given to ask is not one that it accepts"],
  ensure: ["Error", "the test of ensure was false, even after recovery"],
  function: ["Error", "a provided function threw an error"],
  thrown: ["Error", "it threw an error of its own"],
  stalled: ["Error", "it awaited a promise that can never settle"],
} as const;

export type FaultKind = keyof typeof FAULTS;

/** A program's exception on its way to a `catch`. Not an `Error`, whose stack would be costly and of no use. */
export class Thrown {
  readonly value: Value;
  readonly kind: FaultKind;
  line: number | undefined;

  constructor(value: Value, kind: FaultKind, line?: number) {
    this.value = value;
    this.kind = kind;
    this.line = line;
  }
}
