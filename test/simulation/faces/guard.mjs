import { generateText, jsonSchema, stepCountIs } from "ai";
import { Crash } from "../disk.mjs";
import { equipmentOf } from "../tools.mjs";
import { worker } from "../worker.mjs";

export const guardFace = {
  name: "guard",
  weight: 2,
  requires: true,
  open(stage) {
    const { product, journal, world, user: id, input, require } = stage;
    const { tools: parts, probes } = equipmentOf(stage);
    const tools = Object.fromEntries(
      parts.map(({ name, input, run }) => [
        name,
        { inputSchema: "~standard" in input ? input : jsonSchema(input), execute: run },
      ]),
    );
    const contracts = Object.fromEntries(parts.map(({ name, contract }) => [name, contract]));
    const guard = () => product.guard(tools, { id, journal, contracts, probes, input, require });
    const crashes = () => world.crashesOf(id);
    // The app stores each reply before it runs the calls, so after a crash they come again with the same ids.
    const replies = new Map();
    const scripted = worker(stage, "app");
    let messages = [];
    let unanswered = [];

    async function replyTo(request) {
      const place = request.prompt.filter(({ role }) => role === "assistant").length;
      if (!replies.has(place)) replies.set(place, await scripted.doGenerate(request));
      return replies.get(place);
    }

    /** One request to the app, which runs its loop until the model answers or a call waits. */
    async function serve(added) {
      const before = crashes();
      const sent = [...messages, ...added];
      const guarded = await guard();
      const result = await generateText({
        model: { ...scripted, supportedUrls: {}, doGenerate: replyTo },
        tools: guarded.tools,
        messages: sent,
        stopWhen: [stepCountIs(50), () => crashes() > before],
        prepareStep() {
          if (crashes() > before) throw new Crash();
        },
      });
      if (crashes() > before) throw new Crash();
      const all = [...sent, ...result.responseMessages];
      const outcome = await guarded.audit({ messages: all, answer: result.text });
      messages = all;
      unanswered = result.content.filter(({ type }) => type === "tool-approval-request");
      answers = [];
      return outcome;
    }

    /** The SDK wants the answers to one step's requests in one message, so they are gathered first. */
    let answers = [];
    let last;
    const remember = async (outcome) => {
      last = await outcome;
      return last;
    };
    return {
      say: (text) => remember(serve([{ role: "user", content: text }])),
      async decide(request, { verdict, result }) {
        if (request.kind === "uncertain") {
          const outcome = await (await guard()).settle(request.id, verdict, result && { result });
          last = { ...outcome, pending: outcome.pending.filter(({ id }) => !answers.some((one) => one.id === id)) };
          return last;
        }
        if (!answers.some(({ id }) => id === request.id))
          answers.push({ id: request.id, approved: verdict === "approved" });
        if (answers.length < unanswered.length) {
          last = { ...last, pending: last.pending.filter(({ id }) => id !== request.id) };
          return last;
        }
        const content = unanswered.map(({ approvalId }, n) => ({
          type: "tool-approval-response",
          approvalId,
          approved: answers[n].approved,
        }));
        return remember(serve([{ role: "tool", content }]));
      },
    };
  },
};
