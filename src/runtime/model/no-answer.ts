import { parseJson } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Reply } from "./reply.js";

const CALL_MARKUP = /<tool_call>|<function[=_]|\[TOOL_CALLS\]|<\|python_tag\|>|<invoke name=/;
const CALL_AS_JSON = /"(?:name|tool|action|function)"\s*:\s*"([^"]{1,200})"/g;
const HAS_ARGUMENTS = /"(?:arguments|parameters|args|input|action_input)"\s*:/;
const CALL_AS_CODE = /^(?:`{1,3}(?:\w+\n)?)?\s*(?:await )?([\w.-]{1,200})\(.*\);?\s*`{0,3}$/s;
const CALL_AS_REACT = /^Action:\s*`?([\w.-]{1,200})/im;

/** Why a reply with no call cannot be taken as the model's word, as a reminder for it. */
export function whyNoAnswer(
  { text, cutOff }: Reply,
  tools: readonly ReadyTool[],
  wantsJson: boolean,
): string | undefined {
  if (cutOff) return "Your reply was cut off, so no call in it ran. Give it again, whole and shorter.";
  if (text === "") return "Your reply was empty. Call a tool, or give your answer.";
  if (wantsJson && parseJson(text) !== undefined) return undefined;
  const named = [
    CALL_AS_CODE.exec(text)?.[1],
    CALL_AS_REACT.exec(text)?.[1],
    ...(HAS_ARGUMENTS.test(text) ? [...text.matchAll(CALL_AS_JSON)].map((found) => found[1]) : []),
  ];
  const isCall =
    CALL_MARKUP.test(text) || tools.some(({ name, wireName }) => named.includes(name) || named.includes(wireName));
  return isCall
    ? "You wrote a call as text, so nothing ran. Make it a real tool call, or give your answer."
    : undefined;
}
