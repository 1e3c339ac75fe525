import { exported } from "../machine/export.js";
import { BYTES } from "../machine/meter.js";
import { type Builtin, each, hostMethod, Native } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { List, type Value } from "../machine/values.js";
import { PATTERN_METHODS, searchCost } from "./regexps.js";

const primitives = (op: Operation, args: Value[]) => args.map((arg) => op.comparable(arg));

/** The locale and options of a method such as `toLocaleString`, for which the host builds a formatter each time. */
export function localeArguments(op: Operation, args: Value[]): unknown[] {
  if (args.length > 0) op.meter.spend(4000);
  return args.map((arg) => exported(op, arg));
}

/** Runs a host conversion whose result is at most `growth` times as long as its text. */
function converted(op: Operation, text: string, growth: number, convert: () => string): string {
  op.meter.spend(text.length >> 2);
  op.meter.fitText((text.length * growth) / 3);
  const result = op.host(convert);
  op.meter.text(result.length);
  return result;
}

export const STRING_METHODS: Record<string, Builtin> = {
  ...PATTERN_METHODS,
  // The host does not copy a part of a string.
  ...each("at charAt charCodeAt codePointAt slice substring substr", (name) => (op, args, self) => {
    const part = hostMethod(op, op.text(self), name, primitives(op, args));
    if (typeof part === "string" && part.length > 1) op.meter.allocate(BYTES.text);
    return part;
  }),
  ...each(
    "startsWith endsWith",
    (name) => (op, args, self) => hostMethod(op, op.text(self), name, primitives(op, args)),
  ),
  ...each("trim trimStart trimEnd", (name) => (op, _, self) => {
    const text = op.text(self);
    const trimmed = hostMethod<string>(op, text, name, []);
    op.meter.spend((text.length - trimmed.length) >> 2);
    op.meter.allocate(BYTES.text);
    return trimmed;
  }),
  ...each("includes indexOf", (name) => (op, [part, start], self) => {
    const [text, wanted] = [op.text(self), op.text(part)];
    const from = Math.min(Math.max(0, op.integer(start)), text.length);
    op.meter.afford(searchCost(text.length - from, wanted.length));
    const index = text.indexOf(wanted, from);
    op.meter.spend(searchCost((index < 0 ? text.length : index) - from, wanted.length) + (wanted.length >> 4));
    return name === "includes" ? index >= 0 : index;
  }),
  lastIndexOf(op, [part, start], self) {
    const [text, wanted] = [op.text(self), op.text(part)];
    op.meter.spend(4 * searchCost(text.length, wanted.length));
    return text.lastIndexOf(wanted, op.number(start));
  },
  ...each("toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase", (name) => (op, _, self) => {
    const text = op.text(self);
    return converted(op, text, 3, () => (name.includes("Lower") ? text.toLowerCase() : text.toUpperCase()));
  }),
  normalize(op, [given], self) {
    const [text, form] = [op.text(self), op.text(op.open(given) ?? "NFC")];
    // The host sorts each run of combining marks by insertion.
    for (const [marks] of text.matchAll(/\p{M}{30,}/gu)) op.meter.spend(Math.floor(marks.length ** 2 / 4));
    return converted(op, text, 18, () => text.normalize(form));
  },
  ...each("padStart padEnd", (name) => (op, [length, filler], self) => {
    const args = [op.integer(length), op.primitive(filler)] as const;
    op.meter.text(Math.max(0, args[0]));
    return hostMethod(op, op.text(self), name, [...args]);
  }),
  repeat(op, [times], self) {
    const [text, count] = [op.text(self), op.integer(times)];
    if (count >= 0 && count < Infinity) op.meter.text(text.length * count);
    return op.host(() => text.repeat(count));
  },
  concat: (op, args, self) => op.joined(new List([self, ...args].map((part) => op.text(part))), ""),
  localeCompare(op, [other, ...options], self) {
    const [a, b] = [op.text(self), op.text(other)];
    op.meter.spend(10 + Math.min(a.length, b.length));
    return hostMethod(op, a, "localeCompare", [b, ...localeArguments(op, options)]);
  },
};

export const STRING = new Native(
  (op, args) => {
    op.meter.allocate(BYTES.text);
    return args.length === 0 ? "" : op.text(args[0]);
  },
  each("fromCharCode fromCodePoint", (name) => (op, args) => {
    const characters = args.map((arg) => hostMethod(op, String, name, [op.number(arg)]));
    return op.joined(new List(characters), "");
  }),
);

const URI_CODERS = { encodeURIComponent, decodeURIComponent, encodeURI, decodeURI };

export const URI_FUNCTIONS = Object.fromEntries(
  Object.entries(URI_CODERS).map(([name, convert]) => [
    name,
    new Native((op, [given]) => {
      const text = op.text(given);
      return converted(op, text, 9, () => convert(text));
    }),
  ]),
);
