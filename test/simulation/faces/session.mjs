import { OWN_PATH } from "../jobs.mjs";
import { withRoutines } from "../routines.mjs";
import { equipmentOf } from "../tools.mjs";
import { appLoop } from "./app-loop.mjs";

export const sessionFace = {
  name: "session",
  weight: 3,
  edits: true,
  oneTurn: true,
  isIn: (product) => "session" in product,
  routines: true,
  async open(stage) {
    const { product, journal, user: id } = stage;
    const { tools: parts, probes } = equipmentOf(stage);
    const own = parts.map(({ name, input, contract, run }) => product.tool({ name, input, run, ...contract }));
    const tools = await withRoutines(stage, own);
    // A session does not hear the person, so what is trusted must stand in its input.
    const input = { ...stage.input, path: OWN_PATH };
    const loop = appLoop(stage, tools);

    /** Each request to the app makes its session anew, as it must after a crash. */
    async function serve(first) {
      const session = await product.session({ tools, probes, journal, id, input });
      await first(session);
      await loop.carryOn(({ toolName, input, toolCallId }) => session.call(toolName, input, { id: toolCallId }));
      return session.audit();
    }

    return {
      say: (text) => serve(() => loop.begin(text)),
      decide: (request, { verdict, edit, result }) =>
        serve((session) => {
          if (verdict === "approved") return session.approve(request.id, { args: edit });
          if (verdict === "denied") return session.deny(request.id);
          return session.settle(request.id, verdict, result && { result });
        }),
    };
  },
};
