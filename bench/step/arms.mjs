// Each runtime, set to ask a model that takes no time for one call after another.
// An arm gets its modules, the job and perhaps a database file, and gives a function that does the job.

const GOAL = "Square each number.";

/** The job's replies in the AI SDK's form. */
function modelOf(job) {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  async function doGenerate() {
    const n = job.next();
    const call = { type: "tool-call", toolCallId: `c${n}`, toolName: "square", input: `{"n":${n}}` };
    const finishReason = { unified: n ? "tool-calls" : "stop" };
    return { content: [n ? call : { type: "text", text: job.answer }], finishReason, usage, warnings: [] };
  }
  return { specificationVersion: "v3", provider: "bench", modelId: "instant", supportedUrls: {}, doGenerate };
}

export const ARMS = {
  // Loads only the schema library, which every arm needs.
  bare: { modules: [] },

  surefoot: {
    modules: ["surefoot"],
    durable: ["surefoot/sqlite"],
    prepare({ agent, tool, sqlite }, job, file) {
      const square = tool({ name: "square", description: job.about, input: job.schema, effect: "read", run: job.run });
      const options = { model: modelOf(job), tools: [square], limits: { turns: job.steps + 1 } };
      const ours = agent(file ? { ...options, journal: sqlite(file) } : options);
      return async () => (await ours.run(GOAL)).answer;
    },
  },

  "ai-sdk": {
    modules: ["ai"],
    prepare({ generateText, isStepCount, tool }, job) {
      const tools = { square: tool({ description: job.about, inputSchema: job.schema, execute: job.run }) };
      const options = { model: modelOf(job), tools, stopWhen: isStepCount(job.steps + 1), prompt: GOAL };
      return async () => (await generateText(options)).text;
    },
  },

  langgraph: {
    modules: ["langchain", "@langchain/langgraph", "@langchain/core/language_models/chat_models"],
    durable: ["@langchain/langgraph-checkpoint-sqlite"],
    prepare(lib, job, file) {
      const Instant = class extends lib.BaseChatModel {
        bindTools = () => this;
        _llmType() {
          return "instant";
        }
        async _generate() {
          const n = job.next();
          const message = new lib.AIMessage(
            n ? { tool_calls: [{ id: `c${n}`, name: "square", args: { n } }], content: "" } : job.answer,
          );
          return { generations: [{ message, text: message.text }] };
        }
      };
      const graph = lib.createAgent({
        model: new Instant({}),
        tools: [lib.tool(job.run, { name: "square", description: job.about, schema: job.schema })],
        checkpointer: lib.SqliteSaver.fromConnString(file),
        // Its cheapest way to save: by default it stores the whole history at every step.
        stateSchema: new lib.StateSchema({ messages: lib.MessagesDeltaValue }),
      });
      const options = { configurable: { thread_id: "one" }, durability: "sync", recursionLimit: job.steps * 3 };
      return async () => (await graph.invoke({ messages: GOAL }, options)).messages.at(-1).text;
    },
  },
};
