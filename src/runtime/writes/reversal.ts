// Whether one write took another back.
import { canonical } from "../../core/json.js";
import { type Call, callSignature } from "./call.js";

export function isUndo(later: Call, { undo }: Call): boolean {
  return undo !== undefined && callSignature(undo) === callSignature(later);
}

/** Whether the contracts say that `later` took `write` back. */
export function reverses(later: Call, write: Call): boolean {
  if (isUndo(later, write)) return true;
  return (write.changed ?? []).some(({ fact, held }) =>
    later.changed?.some((change) => change.fact === fact && change.held !== held),
  );
}

/** Whether another tool got the very same arguments, as unlock gets those of lock. */
export function mirrors(later: Call, write: Call): boolean {
  return later.tool !== write.tool && canonical(later.args) === canonical(write.args);
}

/** With no facts to go by, a write on the same thing may be the first one's opposite. */
export function mayReverse(later: Call, write: Call): boolean {
  if (write.changed) return false;
  if (later.tool === write.tool || mirrors(later, write)) return true;
  const values = new Set(Object.values(write.args).map(canonical));
  return Object.values(later.args).some((value) => values.has(canonical(value)));
}
