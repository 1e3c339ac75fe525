// Images and other files that the user gives with a goal or a reply.
import { SurefootError } from "./errors.js";

/** A file as the journal keeps it. `data` is base64. */
export type Attachment = { mediaType: string; data: string; filename?: string };

/** `data` is bytes, base64, or a `data:` URL, which brings its own media type. */
export type FileInput = { data: Uint8Array | ArrayBuffer | string; mediaType?: string; filename?: string };

export const MAX_FILES = 20;
export const MAX_FILE_BYTES = 20_000_000;

/** The files of one message, checked. Gives `undefined` if there are none. */
export function toAttachments(files: readonly FileInput[] | undefined): Attachment[] | undefined {
  if (files === undefined) return undefined;
  if (!Array.isArray(files)) throw new SurefootError("usage", "files must be a list of { data, mediaType }.");
  if (files.length > MAX_FILES) throw new SurefootError("usage", `A message can have at most ${MAX_FILES} files.`);
  let room = MAX_FILE_BYTES;
  const attachments = files.map((file, n) => {
    const { bytes, ...rest } = readFile(Object(file), n);
    room -= bytes.length;
    if (room < 0) throw new SurefootError("usage", `A message's files can take at most ${MAX_FILE_BYTES / 1e6} MB.`);
    return { ...rest, data: bytes.toString("base64") };
  });
  return attachments.length > 0 ? attachments : undefined;
}

function readFile({ data, mediaType, filename }: FileInput, n: number) {
  const refuse = (why: string) => new SurefootError("usage", `The file ${filename ? `"${filename}"` : n + 1} ${why}.`);
  const [head = "", typeInUrl] = (typeof data === "string" && /^data:([^;,]*)[^,]*?;base64,/i.exec(data)) || [];
  let bytes: Buffer;
  if (data instanceof Uint8Array || data instanceof ArrayBuffer) bytes = Buffer.from(new Uint8Array(data));
  else if (typeof data === "string" && !/[^\w+/=\s-]/.test(data.slice(head.length))) {
    bytes = Buffer.from(data.slice(head.length), "base64");
  } else throw refuse("must be bytes, base64 or a base64 data: URL. A path or an address is not fetched");
  const [type] = /^[\w.+-]+\/[\w.+-]+(?=$|\s*;)/.exec(String(mediaType || typeInUrl).toLowerCase()) ?? [];
  if (!type) throw refuse('needs a mediaType, such as "image/png"');
  if (bytes.length === 0) throw refuse("is empty");
  return { mediaType: type, ...(filename && { filename: String(filename).slice(0, 255) }), bytes };
}
