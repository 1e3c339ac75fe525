// A model's reply: as it is recorded, and as a strategy reads it.
import type { EventOf } from "../../core/events.js";
import {
  deeperThan,
  isInexactNumber,
  isObject,
  type Json,
  type JsonObject,
  MAY_BE_INEXACT,
  parseJson,
  quoteInexactNumbers,
  toJson,
} from "../../core/json.js";
import type { ReplyPart } from "../../core/model.js";
import { clip } from "../../core/show.js";
import { type Toolbox, wireSpelling } from "../../core/toolbox.js";
import type { Generated } from "./generate.js";

export type Reply = {
  /** Its words, without any `<think>` text. */
  text: string;
  calls: { key: string; name: string; args: JsonObject; garbled?: string }[];
  /** Whether the provider ended it early. It then has no calls, and its text must not be acted on. */
  cutOff: boolean;
};

const MAX_NESTING = 100;
const LEGAL_NAME = /^[A-Za-z_][A-Za-z0-9_-]{0,62}$/;

export function toReply({ key, parts, cutOff, garbled }: EventOf<"ask">): Reply {
  const calls: Reply["calls"] = [];
  for (const part of parts) {
    if (part.type !== "tool-call") continue;
    const n = calls.length + 1;
    calls.push({ key: `${key}/call-${n}`, name: part.toolName, args: part.input as JsonObject, garbled: garbled?.[n] });
  }
  return { text: textOfReply(parts), calls, cutOff: cutOff === true };
}

export function textOfReply(parts: readonly ReplyPart[]): string {
  let text = "";
  for (const part of parts) if (part.type === "text") text += part.text;
  if (!text.includes("think>")) return text.trim();
  // Some templates open the block themselves, and a reply that was cut off never closes it.
  return (text.split("</think>").at(-1) ?? "").split("<think>", 1).join("").trim();
}

/** The JSON that a reply's text holds, bare or in a code fence. */
export function extractJson(text: string): Json | undefined {
  const bare = parseJson(text);
  const value = bare === undefined ? parseJson(text.split("```")[1]?.replace(/^json\w*/i, "") ?? "") : bare;
  return value === undefined || deeperThan(value, MAX_NESTING) ? undefined : value;
}

/** The same, or else the object that stands among its words. */
export function jsonAmongWords(text: string): Json | undefined {
  return extractJson(text) ?? extractJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
}

/** The reply as it will go back to the provider: whole, with only what providers reject put right. */
export function normalizeReply(
  { content, ending, reasoningDetails }: Generated,
  takenIds: ReadonlySet<string>,
  toolbox: Toolbox,
): Pick<EventOf<"ask">, "parts" | "garbled"> {
  if (ending !== "whole") {
    // Any of its calls may lack an argument, and providers reject reasoning that leads to nothing.
    const text = content.map((piece) => (piece.type === "text" ? piece.text : "")).join("");
    return { parts: text.trim() === "" ? [] : [{ type: "text", text }] };
  }
  const parts: ReplyPart[] = [];
  const ids: string[] = [];
  let garbled: Record<string, string> | undefined;
  for (const piece of content) {
    let part: ReplyPart;
    if (piece.type === "tool-call") {
      let id = piece.toolCallId;
      for (let n = takenIds.size + 1; !id || takenIds.has(id) || ids.includes(id); n++) id = callId(n);
      ids.push(id);
      const input = parseArguments(piece.input);
      const fault = input ? findInexactNumber(piece.input) : piece.input;
      if (fault !== undefined) garbled = { ...garbled, [ids.length]: clip(fault, 1000) };
      const name = piece.toolName ?? "";
      const toolName = LEGAL_NAME.test(name) ? name : (toolbox.find(name)?.wireName ?? (wireSpelling(name) || "_"));
      part = { type: "tool-call", toolCallId: id, toolName, input: input ?? {} };
    } else if (piece.type === "text" || piece.type === "reasoning") {
      if (piece.text === "" && !piece.providerMetadata) continue;
      part = { type: piece.type, text: piece.text };
    } else if ((piece.type as string) === "custom") {
      // Spec V4's opaque part, such as a compacted history.
      const { providerMetadata: _metadata, ...opaque } = piece;
      part = toJson(opaque) as unknown as ReplyPart;
    } else continue;
    if (piece.providerMetadata) part.providerOptions = toJson(piece.providerMetadata) as ReplyPart["providerOptions"];
    parts.push(part);
  }
  const [first] = parts;
  if (first && reasoningDetails) first.providerOptions = { ...first.providerOptions, surefoot: { reasoningDetails } };
  // Providers reject a message of blanks.
  const blank = parts.every((part) => part.type === "text" && part.text.trim() === "");
  return garbled ? { parts, garbled } : { parts: blank ? [] : parts };
}

/** Mistral takes only ids of nine letters and digits. */
const callId = (n: number) => `call${String(n).padStart(5, "0")}`;

/** Some providers round such a number before it gets here, so even its digits cannot be trusted. */
function findInexactNumber(written = ""): string | undefined {
  let found: string | undefined;
  const json = written.trimStart().startsWith('"') ? String(parseJson(written)) : written;
  if (!MAY_BE_INEXACT.test(json)) return undefined;
  quoteInexactNumbers(json, (number) => {
    found ??= number;
  });
  return found ?? ROUNDED.exec(json)?.[1];
}

/** How a whole number of more than 21 digits looks once it has been rounded. */
const ROUNDED = /[:,[]\s*(-?\d\.\d{14,}e\+\d+)\s*[,\]}]/;

/** Why a call's arguments could not be read, for the model. */
export function explainGarbled(fault: string): string {
  return isInexactNumber(fault) || ROUNDED.test(`[${fault}]`)
    ? `The number ${clip(fault, 200)} has more digits than a number can hold exactly. If it is an id, write it in quotes.`
    : `The arguments are not a whole JSON object: ${clip(fault, 200)}`;
}

function parseArguments(written: string | undefined): JsonObject | undefined {
  let value = written?.trim() ? parseJson(written) : {};
  // Some servers encode the arguments twice.
  if (typeof value === "string") value = value.trim() ? parseJson(value) : {};
  if (value === null) return {};
  const isShort = (written?.length ?? 0) <= MAX_NESTING;
  return isObject(value) && (isShort || !deeperThan(value, MAX_NESTING)) ? value : undefined;
}
