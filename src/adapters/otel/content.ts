// What was said and sent, in the conventions' message format. Files and images are left out.
import type { LanguageModelV3Content, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Attributes } from "@opentelemetry/api";
import { parseJson } from "../../core/json.js";
import type { Outcome } from "../../core/outcome.js";
import type { Span } from "../../core/trace.js";
import type { Invoked } from "../../runtime/gate/execute.js";
import type { Generated } from "../../runtime/model/generate.js";

type Part = Exclude<LanguageModelV3Message["content"], string>[number] | LanguageModelV3Content;

export function toFinishReason({ unified }: Generated["finishReason"]): string {
  return unified === "tool-calls" ? "tool_call" : unified.replace("-", "_");
}

export function inputContent(what: Span): Attributes {
  if (what.kind === "call") return { "gen_ai.tool.call.arguments": JSON.stringify(what.args) };
  const messages = what.kind === "ask" ? what.prompt : [{ role: "user", content: what.goal }];
  return {
    "gen_ai.input.messages": JSON.stringify(messages.map(({ role, content }) => ({ role, parts: partsOf(content) }))),
  };
}

export function outputContent({ kind }: Span, result: unknown): Attributes {
  const reply = (content: string | Part[], finish_reason: string) => ({
    "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts: partsOf(content), finish_reason }]),
  });
  switch (kind) {
    case "run": {
      const { answer } = result as Outcome;
      return answer === null ? {} : reply(answer, "stop");
    }
    case "ask": {
      const { content, finishReason } = result as Generated;
      return reply(content, toFinishReason(finishReason));
    }
    case "call": {
      const invoked = result as Invoked;
      return invoked.status === "ok" ? { "gen_ai.tool.call.result": JSON.stringify(invoked.value) } : {};
    }
  }
}

function partsOf(content: string | readonly Part[]): object[] {
  if (typeof content === "string") return [{ type: "text", content }];
  return content.flatMap((part): object[] => {
    if (part.type === "text" || part.type === "reasoning") return [{ type: part.type, content: part.text }];
    if (part.type === "tool-call") {
      const args = typeof part.input === "string" ? (parseJson(part.input) ?? part.input) : part.input;
      return [{ type: "tool_call", id: part.toolCallId, name: part.toolName, arguments: args }];
    }
    if (part.type !== "tool-result" || !("output" in part && "value" in part.output)) return [];
    return [{ type: "tool_call_response", id: part.toolCallId, response: part.output.value }];
  });
}
