import { createHash } from "node:crypto";
import { canonical, type Json } from "./json.js";

/** A short fingerprint of a value. Saved plans hold these, so it must never change. */
export function digest(value: Json): string {
  return createHash("sha256").update(canonical(value)).digest("hex").slice(0, 16);
}
