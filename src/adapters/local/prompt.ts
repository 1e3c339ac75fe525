import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
} from "@ai-sdk/provider";
import { type JsonObject, toJson } from "../../core/json.js";
import { CLOSE, OPEN, spaced, writeCall } from "./calls.js";
import type { Turn } from "./llama.js";

const UNSEEN = "[a file, which this model cannot see]";

/** A prompt as plain turns that any chat template takes, ending with the model's turn to speak. */
export function toTurns(prompt: LanguageModelV3Message[], tools: LanguageModelV3FunctionTool[]): Turn[] {
  const system = [...prompt.filter(({ role }) => role === "system").map(textOf), ...toolList(tools)].join("\n\n");
  const turns: Turn[] = system ? [{ type: "system", text: system }] : [];
  for (const message of prompt) {
    const last = turns.at(-1);
    if (message.role === "system") continue;
    if (message.role === "assistant") turns.push({ type: "model", response: [textOf(message)] });
    // Some templates refuse two turns of the user in a row.
    else if (last?.type === "user") last.text += `\n\n${textOf(message)}`;
    else turns.push({ type: "user", text: textOf(message) });
  }
  return [...turns, { type: "model", response: [] }];
}

function toolList(tools: LanguageModelV3FunctionTool[]): string[] {
  if (tools.length === 0) return [];
  const lines = tools.map(({ name, description, inputSchema }) => {
    const { $schema: _, ...parameters } = inputSchema as JsonObject;
    return spaced(toJson({ type: "function", function: { name, description, parameters } }));
  });
  // Small models call tools only when the list and the example have the shape that they were trained on.
  const example = `${OPEN}\n{"name": <function-name>, "arguments": <args-json-object>}\n${CLOSE}`;
  return [
    "You have access to tools, and may call one or more of them for the user.",
    `Their function signatures are within <tools></tools> XML tags:\n<tools>\n${lines.join("\n")}\n</tools>`,
    `To call one, return a json object with its name and arguments within ${OPEN}${CLOSE} XML tags:\n${example}`,
  ];
}

function textOf({ content }: LanguageModelV3Message): string {
  if (typeof content === "string") return content;
  let text = "";
  for (const part of content) {
    if (text !== "" && !text.endsWith("\n")) text += "\n";
    if (part.type === "text") text += part.text;
    else if (part.type === "file") text += UNSEEN;
    else if (part.type === "tool-call") text += writeCall(part.toolName, toJson(part.input));
    else if (part.type === "tool-result")
      text += `<tool_response>\n${untagged(resultOf(part.output))}\n</tool_response>`;
  }
  return text;
}

function resultOf(output: LanguageModelV3ToolResultOutput): string {
  switch (output.type) {
    case "text":
    case "error-text":
      return output.value;
    case "json":
    case "error-json":
      return JSON.stringify(output.value);
    case "execution-denied":
      return output.reason ?? "The call was denied.";
    case "content":
      return output.value.map((part) => (part.type === "text" ? part.text : UNSEEN)).join("\n");
  }
}

/** A result must not be able to close its own tag and go on as the user. */
function untagged(result: string): string {
  return result.replace(/<(?=\/?tool_(?:response|call)>)/g, "&lt;");
}
