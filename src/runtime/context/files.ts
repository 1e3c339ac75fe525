// Files as a model gets them.
import type { LanguageModelV3FilePart, LanguageModelV3TextPart } from "@ai-sdk/provider";
import { type Attachment, MAX_FILE_BYTES, MAX_FILES } from "../../core/attachments.js";
import { clipBytes } from "./observation.js";
import { decodeText, isText } from "./text-files.js";

/** A file of the user's, with the round of the conversation in which it came. */
export type GivenFile = Attachment & { round: number };

type FilePart = LanguageModelV3TextPart | LanguageModelV3FilePart;

/** The parts of a user's message that hold these files. The text files share `bytes`. */
export function toFileParts(files: readonly Attachment[], bytes: number): FilePart[] {
  const each = Math.floor(bytes / Math.max(files.filter(isText).length, 1));
  return files.flatMap((file): FilePart[] => {
    const { mediaType, data, filename } = file;
    const label = `Attached file${filename ? ` ${JSON.stringify(filename)}` : ""}:`;
    if (isText(file)) return [{ type: "text", text: `${label}\n${clipBytes(decodeText(file), each, CUT)}` }];
    return [
      { type: "text", text: label },
      { type: "file", mediaType, data, ...(filename && { filename }) },
    ];
  });
}

const CUT = "\n[… the middle of this file is left out, because it is too long …]\n";

/**
 * The places, in `all`, of the files that a context still needs. It has had those before `had`. One that has had none
 * also gets as many from earlier messages as one message could hold.
 */
export function chooseFiles(all: readonly GivenFile[], had: number, round: number, withEarlier: boolean): number[] {
  const chosen: number[] = [];
  let bytes = 0;
  for (let at = all.length - 1; at >= had; at--) {
    const file = all[at] as GivenFile;
    bytes += file.data.length * 0.75;
    const fits = withEarlier && chosen.length < MAX_FILES && bytes <= MAX_FILE_BYTES;
    if (file.round < round && !fits) break;
    chosen.unshift(at);
  }
  return chosen;
}
