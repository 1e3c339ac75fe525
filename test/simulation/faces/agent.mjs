import { agentOf, decideWith } from "../agent.mjs";

export const agentFace = {
  name: "agent",
  weight: 14,
  strategies: true,
  edits: true,
  requires: true,
  routines: true,
  async open(stage) {
    const { user: id, input, require, rules } = stage;
    const agent = await agentOf(stage);
    return {
      async say(text, turn) {
        if (turn === 0) return agent.run(text, { id, input, require, askBeforeWrites: rules.askFirst });
        const { events } = await agent.show(id);
        const wasHeard = events.some((event) => event.type === "reply" && event.text === text);
        return wasHeard ? agent.resume(id) : agent.reply(id, text);
      },
      decide: (request, decision) => decideWith(agent, id, request, decision),
      retry: agent.retry && (() => agent.retry(id)),
    };
  },
};
