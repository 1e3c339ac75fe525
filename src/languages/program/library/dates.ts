import { BYTES } from "../machine/meter.js";
import { type Builtin, Constructor, each, hostMethod } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { Moment, type Value } from "../machine/values.js";
import { localeArguments } from "./strings.js";

const UNITS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];
const spelled = (verb: string, units: string[]) => units.map((unit) => `${verb}${unit} ${verb}UTC${unit}`).join(" ");
const own = (op: Operation, self: Value) => op.as(Moment, self, "a date");
const numbers = (op: Operation, args: Value[]) => args.slice(0, UNITS.length).map((arg) => op.number(arg));

export const DATE_METHODS: Record<string, Builtin> = {
  ...each(
    `getTime valueOf getTimezoneOffset ${spelled("get", [...UNITS, "Day"])}`,
    (name) => (op, _, self) => hostMethod(op, own(op, self).date, name, []),
  ),
  ...each(`setTime ${spelled("set", UNITS)}`, (name) => (op, args, self) => {
    const moment = own(op, self);
    const time = hostMethod(op, moment.date, name, numbers(op, args));
    op.change(moment);
    return time;
  }),
  ...each(
    "toISOString toJSON toDateString toTimeString toUTCString toLocaleString toLocaleDateString toLocaleTimeString",
    (name) => (op, args, self) => {
      op.meter.spend(50);
      op.meter.allocate(BYTES.thing);
      return hostMethod(op, own(op, self).date, name, name.includes("Locale") ? localeArguments(op, args) : []);
    },
  ),
};

function timeOf(op: Operation, args: Value[]): number {
  if (args.length === 0) return op.machine.world.now(op);
  if (args.length > 1) return new Date(...(numbers(op, args) as [number, number])).getTime();
  const given = op.comparable(args[0]);
  return typeof given === "string" ? parse(op, given) : Number(given);
}

function parse(op: Operation, text: string): number {
  op.meter.spend(20 + text.length);
  return Date.parse(text);
}

export const DATE = new Constructor(
  "Date",
  (op, args) => {
    op.meter.spend(10);
    op.meter.allocate(2 * BYTES.thing);
    return new Moment(timeOf(op, args));
  },
  {
    now: (op) => op.machine.world.now(op),
    parse: (op, [text]) => parse(op, op.text(text)),
    UTC: (op, args) => hostMethod(op, Date, "UTC", numbers(op, args)),
  },
);
