// A call's result as a model reads it.
import { textOf } from "../../core/json.js";
import { clip, showCall } from "../../core/show.js";
import type { Call } from "../writes/ledger.js";
import { decodeText, isText } from "./text-files.js";

/** The bytes that one result may take in a context of `window` tokens. */
export function resultBytes(window: number): number {
  return Math.floor(window * 0.6);
}

/** `text` within about `bytes` of UTF-8, keeping its head and its tail. */
export function clipBytes(text: string, bytes: number, gap = " … "): string {
  if (text.length * 3 <= bytes) return text;
  let kept = text;
  // Characters differ in size, so the cut is tightened until what it keeps fits.
  for (let length = bytes; Buffer.byteLength(kept) > bytes + gap.length * 3; length = Math.floor(length * 0.8)) {
    kept = clip(text, length, gap);
  }
  return kept;
}

const SETTLED = "No result came, but a person has checked: the call took effect. Do not make it again.";

/** The whole of a result, or of the reason why there is none. */
export function resultText(call: Call): string {
  switch (call.status) {
    case "ok":
      if (call.settled === undefined && !call.noResult && !call.media) return call.shown ?? textOf(call.value);
      return [
        ...(call.settled === undefined ? [] : [SETTLED]),
        call.noResult ? "Its result is not known." : (call.shown ?? textOf(call.value)),
        ...(call.media?.filter(isText).map(decodeText) ?? []),
      ].join("\n");
    case "error":
      return `Failed: ${call.error}`;
    case "refused":
      return `Not run: ${call.error}`;
    case "uncertain":
      return "No result came, and it is not known whether the call took effect.";
  }
}

export function showObservation(call: Call | undefined, bytes: number): string {
  if (!call) return "Not run.";
  const whole = resultText(call);
  const text = whole.length * 3 <= bytes ? whole || "(empty)" : clipBytes(whole, bytes, cutNotice(call, whole));
  if (call.reused) {
    const advice = "Repeat it only to do it twice, or if a later write has taken it back.";
    return `Not run again: this very call had already succeeded. ${advice}\n${text}`;
  }
  if (call.asked) return `The ${call.approver ?? "approver"} changed the call to ${showCall(call, 1000)}.\n${text}`;
  return call.approver ? `The ${call.approver} approved the call.\n${text}` : text;
}

/** Said with a failed write, so that a model which corrects it need not first be sent back by the audit. */
export function howToReplace({ write, status, denied, invalid, number }: Call): string {
  // A malformed call is settled by its correction, and a denial is no invitation to find another way.
  if (!write || denied || invalid || (status !== "error" && status !== "refused")) return "";
  return `\nIf you do this write's job with a different call, add replace_write({failed: ${number}}) right after that call, in the same reply.`;
}

function cutNotice({ number }: Call, whole: string): string {
  return `\n[… cut from ${whole.length} characters. read_result with call ${number} reads or searches the rest …]\n`;
}

/** As many of the latest `calls` as fit in `bytes`, each with its result, oldest first. */
export function listCalls(calls: readonly Call[], bytes: number, each = bytes, argumentBytes = 200): string {
  const lines: string[] = [];
  let left = bytes;
  let shown = calls.length;
  for (; shown > 0; shown--) {
    const call = calls[shown - 1] as Call;
    const line = `#${call.number} ${clipBytes(showCall(call, argumentBytes), argumentBytes + 400)} → ${showObservation(call, Math.min(each, bytes / 2))}`;
    left -= Buffer.byteLength(line);
    if (left < 0 && lines.length > 0) break;
    lines.push(line);
  }
  if (shown > 0) lines.push(`(${shown} earlier ones are left out)`);
  return lines.reverse().join("\n");
}
