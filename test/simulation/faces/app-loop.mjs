// A loop that is not Surefoot's. It stores each reply, so after a wait or a crash the calls come again with the same ids.
import { worker } from "../worker.mjs";

export function appLoop(stage, tools) {
  const model = worker(stage, "app");
  const prompt = [];
  const results = new Map();

  return {
    begin(text) {
      if (prompt.length === 0) prompt.push({ role: "user", content: [{ type: "text", text }] });
    },

    /** Goes on until the model answers or a call waits. `send` gives what a session's `call` gives. */
    async carryOn(send) {
      for (;;) {
        if (prompt.at(-1).role !== "assistant") {
          const { content } = await model.doGenerate({ prompt, tools });
          const parsed = content.map((part) => (part.input ? { ...part, input: JSON.parse(part.input) } : part));
          prompt.push({ role: "assistant", content: parsed });
        }
        const calls = prompt.at(-1).content.filter(({ type }) => type === "tool-call");
        if (calls.length === 0) return;
        const open = calls.filter(({ toolCallId }) => !results.has(toolCallId));
        const replies = await Promise.allSettled(open.map(send));
        for (const [n, sent] of replies.entries()) {
          if (sent.status === "rejected") continue;
          const { status, value, error } = sent.value;
          if (status === "pending" || status === "uncertain") continue;
          const output = status === "ok" ? { type: "json", value } : { type: "error-text", value: error };
          results.set(open[n].toolCallId, { type: "tool-result", toolCallId: open[n].toolCallId, output });
        }
        for (const sent of replies) if (sent.status === "rejected") throw sent.reason;
        const content = calls.map(({ toolCallId }) => results.get(toolCallId));
        if (content.includes(undefined)) return;
        prompt.push({ role: "tool", content });
      }
    },
  };
}
