// Reads the text files that users give: configs, plans, programs and flowcharts.
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { errorMessage, SurefootError } from "./errors.js";

const CAUSES: Record<string, string> = { EISDIR: "it is a folder", ENOENT: "there is no such file" };

/** The file's text, with "\n" for each line end. */
export async function readText(file: string, maxMegabytes = 32): Promise<string> {
  try {
    // A pipe has no size to check first, so the reading itself stops at the limit.
    const bytes = await buffer(createReadStream(file, { end: maxMegabytes * 2 ** 20 }));
    if (bytes.length > maxMegabytes * 2 ** 20) throw new Error(`it is larger than ${maxMegabytes} MB`);
    return decodeText(bytes).replace(/\r\n?/g, "\n");
  } catch (error) {
    const why = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? errorMessage(error);
    throw new SurefootError("config", `Cannot read ${file}: ${why}.`);
  }
}

/** Decodes as a browser does: UTF-8, or what a byte order mark names. Throws rather than lose a character. */
export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  if (text.includes("\ufffd") && !isUtf8(bytes)) throw new Error("it is not saved as UTF-8");
  return text;
}
