import { type Json, quoteInexactNumbers } from "../../../core/json.js";
import { exported } from "../machine/export.js";
import { getField, keysOf, setMember } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { Namespace } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { Callable, Dict, fromJson, List, Thing, type Value } from "../machine/values.js";

/** Pays for what a JSON text will unpack to, before the host builds it. */
export function payForJson(op: Operation, text: string): void {
  op.meter.spend(20 + text.length);
  let bytes = 2 * text.length;
  for (const character of text) {
    if (character === "{" || character === "[") bytes += 2 * BYTES.thing;
    else if (character === "," || character === ":") bytes += 3 * BYTES.slot;
  }
  op.meter.allocate(bytes);
}

function revived(op: Operation, revive: Callable, key: string, value: Value): Value {
  for (const inner of value instanceof Thing ? keysOf(op, value) : []) {
    const part = op.meter.nested(() => revived(op, revive, inner, getField(op.machine, value, inner)));
    if (value instanceof Dict && op.open(part) === undefined) value.delete(inner);
    else setMember(op.machine, value, inner, part);
  }
  return op.call(revive, [op.result(key), op.result(value)]);
}

export const JSON_NAMESPACE = new Namespace({
  parse(op, [given, reviver]) {
    const [text, revive] = [op.text(given), op.open(reviver)];
    payForJson(op, text);
    const value = fromJson(op.host(() => JSON.parse(quoteInexactNumbers(text)) as Json));
    return revive instanceof Callable ? revived(op, revive, "", value) : value;
  },
  stringify(op, [value, replacer, space]) {
    const [by, gap] = [op.open(replacer), op.primitive(space) as string | number | undefined];
    const replace = (key: string, part: Value) => op.call(by as Callable, [op.result(key), op.result(part)]);
    const indent = typeof gap === "number" ? Math.min(10, Math.max(0, gap || 0)) : gap ? 10 : 0;
    const json = exported(op, value, { literal: true, indent, replace: by instanceof Callable ? replace : undefined });
    if (by instanceof List) throw op.fail("type", "JSON.stringify takes a function or null as its second argument");
    const text = JSON.stringify(json, null, gap) as string | undefined;
    op.meter.spend((text?.length ?? 0) >> 3);
    op.meter.text(text?.length ?? 0);
    return text;
  },
});
