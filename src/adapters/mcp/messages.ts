// The official client drops an answer that has a null where it expects nothing, and the call then waits for its time-out.
import { isObject, parseJson } from "../../core/json.js";
import { markLongNumbers } from "./numbers.js";

const NULL_FIELD = /"(?:error|result|method|params|_meta)"\s*:\s*null/;

/** A server's message as the official client can read it. Many serializers write an absent field as null. */
export function readable(written: string): string {
  const text = markLongNumbers(written);
  const message = NULL_FIELD.test(text) && parseJson(text) !== undefined ? JSON.parse(text) : undefined;
  if (!isObject(message)) return text;
  for (const key of ["error", "result", "method", "params"]) if (message[key] === null) delete message[key];
  for (const body of [message.result, message.params]) if (isObject(body) && body._meta === null) delete body._meta;
  return JSON.stringify(message);
}
