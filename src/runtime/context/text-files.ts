import type { Attachment } from "../../core/attachments.js";

/** Few providers take a text file as a file, and every model can read it as text. */
export function isText({ mediaType }: Attachment): boolean {
  return /^text\/|^application\/([\w.-]+\+)?(x-)?(json|ndjson|xml|yaml|toml|javascript|sql|sh)$|^image\/svg/.test(
    mediaType,
  );
}

export function decodeText({ data }: Attachment): string {
  return new TextDecoder().decode(Buffer.from(data, "base64"));
}
