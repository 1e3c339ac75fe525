// For each framework, a model that asks for one refund and then answers. Each prompt that it gets goes into `heard`.
import { load } from "../../.cache/sessions/load.mjs";

export const ARGS = { id: "A1", amount: 300 };

export const MODELS = {
  async "OpenAI Agents SDK"(heard) {
    const { Usage } = await load("@openai/agents");
    const call = { type: "function_call", callId: "call-1", name: "refund", arguments: JSON.stringify(ARGS) };
    const answer = {
      type: "message",
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text: "Done." }],
    };
    return {
      getResponse: async ({ input }) => ({
        usage: new Usage(),
        output: [heard.push(JSON.stringify(input)) === 1 ? call : answer],
      }),
    };
  },

  async LangGraph(heard) {
    const { BaseChatModel } = await load("@langchain/core/language_models/chat_models");
    const { AIMessage } = await load("@langchain/core/messages");
    class Scripted extends BaseChatModel {
      _llmType() {
        return "scripted";
      }
      bindTools() {
        return this;
      }
      async _generate(messages) {
        const isFirst = heard.push(JSON.stringify(messages)) === 1;
        const tool_calls = isFirst ? [{ id: "call-1", name: "refund", args: ARGS }] : [];
        return { generations: [{ text: "", message: new AIMessage({ content: "Done.", tool_calls }) }] };
      }
    }
    return new Scripted({});
  },

  async Mastra(heard) {
    const call = { type: "tool-call", toolCallId: "call-1", toolName: "refund", input: JSON.stringify(ARGS) };
    return {
      specificationVersion: "v2",
      provider: "scripted",
      modelId: "scripted",
      supportedUrls: {},
      async doGenerate({ prompt }) {
        const isFirst = heard.push(JSON.stringify(prompt)) === 1;
        return {
          content: [isFirst ? call : { type: "text", text: "Done." }],
          finishReason: isFirst ? "tool-calls" : "stop",
          usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
          warnings: [],
        };
      },
    };
  },
};
