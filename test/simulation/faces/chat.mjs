import { agentOf, decideWith } from "../agent.mjs";

/** The largest payment that the person in the chat may approve. Others are for a supervisor. */
const MAY_APPROVE = 70;

export const chatFace = {
  name: "chat",
  weight: 3,
  strategies: true,
  edits: true,
  routines: true,
  async open(stage) {
    const { product, user, input, rules, trouble } = stage;
    const id = `chat:${user}:${user}`;
    const agent = await agentOf(stage);
    const mayApprove = ({ args }) => !(args?.amount > MAY_APPROVE);
    let fault;
    const route = product.chat(agent, {
      identify: () => ({ name: user, input, mayApprove }),
      askBeforeWrites: rules.askFirst,
      onError: (error) => {
        fault = error;
      },
    });

    /** Sends only the last message, as a client may. Gives no outcome if the person may not do this. */
    async function post(message, edits) {
      fault = undefined;
      const body = JSON.stringify({ id: user, trigger: "submit-message", messages: [message], edits });
      const headers = { "content-type": "application/json" };
      const response = await route(new Request("http://localhost/", { method: "POST", headers, body }));
      const text = await response.text();
      if (fault) throw fault;
      if (response.status === 403 || (edits && response.status === 400)) return undefined;
      const receipt = text.match(/^data: (\{"type":"data-receipt".*)$/m)?.[1];
      if (!receipt) throw new Error(`The route answered ${response.status}: ${text}`);
      return { ...JSON.parse(receipt).data, calls: (await agent.show(id)).calls };
    }

    async function send(message, edits) {
      if (trouble.resends) await post(message, edits);
      return post(message, edits);
    }

    return {
      say: (text, turn) => send({ id: `said-${turn}`, role: "user", parts: [{ type: "text", text }] }),
      async decide(request, decision) {
        if (request.kind === "uncertain" || !mayApprove(request)) return decideWith(agent, id, request, decision);
        const approval = { id: request.id, approved: decision.verdict === "approved" };
        const parts = [{ type: `tool-${request.tool}`, state: "approval-responded", approval }];
        decision.forbidden = !mayApprove({ args: decision.edit });
        const outcome = await send(
          { id: "answer", role: "assistant", parts },
          decision.edit && { [request.id]: decision.edit },
        );
        if (!outcome) decision.verdict = "turned away";
        return outcome ?? agent.show(id);
      },
    };
  },
};
