// The model of an agent under `auto`. It makes calls for a while, and may then leave the work to a program.
import { remaining, turnsIn } from "./log.mjs";
import { work } from "./worker.mjs";
import { draftsIn, programText } from "./writers.mjs";

export function chooser(stage) {
  const { product, strategy, model, world, user } = stage;
  const respond = byName(work(stage, "agent"));
  return product.scripted((request) => {
    const { text, messages } = request;
    const turn = draftsIn(messages);
    if (text.includes("Write a JavaScript program")) return `\`\`\`js\n${programText(stage, turn)}\n\`\`\``;
    // Only a sloppy model makes some of the writes itself and leaves others to a program.
    const callsFirst = strategy.handsOver && (model.callsFirst ?? 0);
    if (!text.includes("```js run") || turn !== callsFirst) return respond(request);
    const jobs = turn > 0 && model.revises ? remaining(turnsIn(world.log, user).at(-1)) : stage.jobs;
    return jobs.length > 0 ? `\`\`\`js run\n${programText({ ...stage, jobs })}\n\`\`\`` : respond(request);
  });
}

/** Tools with long definitions are only listed, and the model then calls them through one tool. */
const byName = (respond) => (request) => {
  if (!request.tools.includes("call_tool")) return respond(request);
  const reply = respond({ ...request, tools: ["note"] });
  const wrap = ({ tool, args }) => ({ tool: "call_tool", args: { name: tool, arguments: args } });
  return reply.calls ? { ...reply, calls: reply.calls.map(wrap) } : reply;
};
