import type { Json, JsonObject } from "../../../core/json.js";
import { keysOf } from "./members.js";
import { BYTES } from "./meter.js";
import { describe, type Operation } from "./operation.js";
import { Callable, Dict, List, Moment, Thing, type Value } from "./values.js";

type Options = {
  /** Stands between each value and its JSON, as the second argument of `JSON.stringify` does. */
  replace?: (key: string, value: Value) => Value;
  /** Whether the JSON is only going to be text, so that a map or a set gives `{}` as in JavaScript. */
  literal?: boolean;
  /** Spaces for each level. */
  indent?: number;
};

/** A value as JSON, which leaves the program. All of it is opened, so `op` ends with every source in it. */
export function exported(op: Operation, root: Value, { replace, literal, indent = 0 }: Options = {}): Json | undefined {
  const within = new Set<Thing>();
  let length = 0;

  function visit(key: string, given: Value): Json | undefined {
    const bare = op.open(replace ? replace(key, given) : given);
    // One string or array may be referred to a million times, and is written out each time.
    const size = 4 + key.length + indent * within.size + (typeof bare === "string" ? bare.length : 0);
    length += size;
    op.meter.fitText(length);
    op.meter.allocate(size + (bare instanceof Thing ? BYTES.thing : BYTES.slot));
    op.meter.spend(8);
    if (typeof bare === "number" && op.machine.rounded?.has(bare)) {
      throw op.fail("rounded", "A long id lost digits when it was turned into a number. Keep it as text");
    }
    if (typeof bare === "number") return Number.isFinite(bare) ? bare + 0 : null;
    if (!(bare instanceof Thing)) return bare;
    if (bare instanceof Callable) return undefined;
    if (bare instanceof Moment) return bare.date.toJSON();
    if (within.has(bare)) throw op.fail("json", "Cannot turn a circular structure into JSON");
    within.add(bare);
    const json = op.meter.nested(() => container(bare));
    within.delete(bare);
    return json;
  }

  function container(thing: Thing): Json {
    if (thing instanceof List) return thing.items.map((item, n) => visit(replace ? String(n) : "", item) ?? null);
    if (thing instanceof Dict) {
      const fields = keysOf(op, thing).map((key) => [key, visit(key, thing.get(key))]);
      return Object.fromEntries(fields.filter(([, json]) => json !== undefined)) as JsonObject;
    }
    if (thing.kind === "Promise") throw op.unawaited();
    if (literal || thing.kind === "RegExp" || thing.kind === "Object") return {};
    throw op.fail("json", `Cannot turn ${describe(thing)} into JSON. Spread it into an array first`);
  }

  return visit("", root);
}
