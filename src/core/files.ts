// Reads the files that users give: configs, plans, programs, flowcharts and attachments.
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type FileInput, MAX_FILE_BYTES } from "./attachments.js";
import { errorMessage, SurefootError } from "./errors.js";

const CAUSES: Record<string, string> = { EISDIR: "it is a folder", ENOENT: "there is no such file" };

/** The file's text, with "\n" for each line end. */
export function readText(file: string, maxMegabytes = 32): Promise<string> {
  return readWith(file, maxMegabytes, (bytes) => decodeText(bytes).replace(/\r\n?/g, "\n"));
}

/** An image, a sound or a PDF is known by its extension. Any other file must be text. */
export async function readAttachment(file: string): Promise<FileInput> {
  const { getMimeType } = await import("hono/utils/mime");
  const [filename, mediaType = ""] = [basename(file), getMimeType(file.toLowerCase())];
  return readWith(file, MAX_FILE_BYTES / 1e6, (data) => {
    if (/^(image\/|audio\/|application\/pdf)/.test(mediaType)) return { filename, mediaType, data };
    const text = legacyHookDecode(data);
    if (text.includes("\0")) throw new Error("it is not an image, a sound, a PDF or text");
    return { filename, mediaType: "text/plain", data: Buffer.from(decodeText(data)) };
  });
}

async function readWith<T>(file: string, maxMegabytes: number, convert: (bytes: Buffer) => T): Promise<T> {
  try {
    // A pipe has no size to check first, so the reading itself stops at the limit.
    const bytes = Buffer.concat(await createReadStream(file, { end: maxMegabytes * 2 ** 20 }).toArray());
    if (bytes.length > maxMegabytes * 2 ** 20) throw new Error(`it is larger than ${maxMegabytes} MB`);
    return convert(bytes);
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
