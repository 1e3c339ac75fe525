// Every built-in that a program can see. What is not listed here does not exist for it.
import { exported } from "../machine/export.js";
import { type Builtin, each, Namespace, Native, natives } from "../machine/native.js";
import { Failure, List, Thing, type Value } from "../machine/values.js";
import { ARRAY, ARRAY_METHODS } from "./arrays.js";
import { ITERATOR_METHODS, MAP, MAP_METHODS, SET, SET_METHODS } from "./collections.js";
import { DATE, DATE_METHODS } from "./dates.js";
import { JSON_NAMESPACE } from "./json.js";
import { NUMBER_GLOBALS, NUMBER_METHODS } from "./numbers.js";
import { COMMON_METHODS, ERRORS, OBJECT, STRUCTURED_CLONE } from "./objects.js";
import { PROMISE, PROMISE_METHODS } from "./promises.js";
import { REGEXP, REGEXP_METHODS } from "./regexps.js";
import { STRING, STRING_METHODS, URI_FUNCTIONS } from "./strings.js";

const print: Builtin = (op, args) => {
  const parts = args.map((arg) => {
    const bare = op.open(arg);
    const data = bare instanceof Thing && !(bare instanceof Failure);
    return data ? JSON.stringify(exported(op, bare, { literal: true })) : op.text(bare);
  });
  op.machine.world.print(op.joined(new List(parts), " "));
  return undefined;
};

export const GLOBALS: ReadonlyMap<string, Value> = new Map(
  Object.entries({
    ...NUMBER_GLOBALS,
    ...URI_FUNCTIONS,
    ...ERRORS,
    undefined,
    Array: ARRAY,
    Boolean: new Native((op, [value]) => Boolean(op.open(value))),
    Date: DATE,
    JSON: JSON_NAMESPACE,
    Map: MAP,
    Object: OBJECT,
    Promise: PROMISE,
    RegExp: REGEXP,
    Set: SET,
    String: STRING,
    structuredClone: STRUCTURED_CLONE,
    console: new Namespace({
      ...each("log info warn error debug table dir trace group", () => print),
      ...each("groupEnd time timeEnd", () => () => undefined),
    }),
  }),
);

const COMMON = natives(COMMON_METHODS);

/** By the kind of a thing, or the `typeof` of a primitive. */
const METHODS = new Map(
  Object.entries({
    string: STRING_METHODS,
    number: NUMBER_METHODS,
    Array: ARRAY_METHODS,
    Date: DATE_METHODS,
    Iterator: ITERATOR_METHODS,
    Map: MAP_METHODS,
    Promise: PROMISE_METHODS,
    RegExp: REGEXP_METHODS,
    Set: SET_METHODS,
  }).map(([kind, methods]) => [kind, natives(methods)]),
);

export const METHOD_NAMES: readonly string[] = [
  ...new Set([COMMON, ...METHODS.values()].flatMap((methods) => [...methods.keys()])),
];

export function method(kind: string, name: string): Value {
  return METHODS.get(kind)?.get(name) ?? COMMON.get(name);
}
