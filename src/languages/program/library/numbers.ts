import { type Builtin, each, hostMethod, Namespace, Native } from "../machine/native.js";
import { localeArguments } from "./strings.js";

const constants = (owner: object, names: string) =>
  Object.fromEntries(names.split(" ").map((name) => [name, Reflect.get(owner, name) as number]));

export const NUMBER_METHODS = each(
  "toFixed toPrecision toExponential toString toLocaleString",
  (name) => (op, args, self) => {
    const given = name === "toLocaleString" ? localeArguments(op, args) : [op.comparable(args[0])];
    const text = hostMethod<string>(op, op.number(self), name, given);
    op.meter.spend(20 + text.length);
    op.meter.text(text.length);
    return text;
  },
);

const PARSERS = each("parseInt parseFloat", (name) => (op, [text, radix]) => {
  const digits = op.comparable(op.text(text));
  return op.parsed(digits, hostMethod<number>(op, Number, name, [digits, op.comparable(radix)]));
});

const number: Builtin = (op, args) => (args.length === 0 ? 0 : op.number(args[0]));

function math(arity: number): (name: string) => Builtin {
  return (name) => (op, args) => {
    const numbers = args.slice(0, arity).map((arg) => op.number(arg));
    return hostMethod(op, Math, name, numbers);
  };
}

export const NUMBER_GLOBALS = {
  Number: new Native(number, {
    ...PARSERS,
    ...each("isInteger isFinite isNaN isSafeInteger", (name) => (op, [value]) => {
      const bare = op.open(value);
      return typeof bare === "number" && hostMethod(op, Number, name, [bare]);
    }),
    ...constants(Number, "EPSILON MAX_SAFE_INTEGER MIN_SAFE_INTEGER MAX_VALUE MIN_VALUE NaN"),
    ...constants(Number, "POSITIVE_INFINITY NEGATIVE_INFINITY"),
  }),
  Math: new Namespace({
    ...each("abs ceil floor round trunc sign sqrt cbrt exp log log2 log10 log1p", math(1)),
    ...each("sin cos tan asin acos atan sinh cosh tanh", math(1)),
    ...each("pow atan2 imul", math(2)),
    // Two at a time, as a spread may hold more numbers than the host's stack.
    min: (op, args) => args.reduce<number>((least, arg) => Math.min(least, op.number(arg)), Infinity),
    max: (op, args) => args.reduce<number>((most, arg) => Math.max(most, op.number(arg)), -Infinity),
    hypot: (op, args) => args.reduce<number>((length, arg) => Math.hypot(length, op.number(arg)), 0),
    random: (op) => op.machine.world.random(op),
    ...constants(Math, "PI E LN2 LN10 LOG2E LOG10E SQRT2 SQRT1_2"),
  }),
  parseInt: new Native(PARSERS.parseInt as Builtin),
  parseFloat: new Native(PARSERS.parseFloat as Builtin),
  isNaN: new Native((op, [value]) => Number.isNaN(op.number(value))),
  isFinite: new Native((op, [value]) => Number.isFinite(op.number(value))),
  NaN: Number.NaN,
  Infinity: Infinity,
};
