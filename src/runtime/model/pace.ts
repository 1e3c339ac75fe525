// A small model writes a whole job's calls in one reply, with guesses in place of the results that it has not seen.
import type { LanguageModelV3Content } from "@ai-sdk/provider";
import type { Toolbox } from "../../core/toolbox.js";

/**
 * A reply, cut before a write that follows a read and before a call that it has made already. The model then sees the
 * results, and decides again. This is done before the reply is recorded, so a replay never makes a call that was cut.
 */
export function paced(content: readonly LanguageModelV3Content[], toolbox: Toolbox): LanguageModelV3Content[] {
  const made = new Set<string>();
  let hasRead = false;
  const cut = content.findIndex((piece) => {
    if (piece.type !== "tool-call") return false;
    const writes = toolbox.find(piece.toolName)?.writes;
    const call = `${piece.toolName} ${piece.input}`;
    if ((writes && hasRead) || made.has(call)) return true;
    made.add(call);
    hasRead ||= writes === false;
    return false;
  });
  return content.slice(0, cut < 0 ? undefined : cut);
}
