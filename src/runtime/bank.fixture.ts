import { z } from "zod";
import { tool } from "../core/tool.js";

/** Makes tools that log what reaches them. `shape` is a Zod shape, or a whole JSON Schema. */
export function bank() {
  const log = [];
  return {
    tool(name, shape = {}, { run = () => "ok", ...contract } = {}) {
      const input = shape.type === "object" ? shape : z.object(shape);
      const logged = (args, options) => {
        log.push([name, args]);
        return run(args, options);
      };
      return tool({ name, input, ...contract, run: logged });
    },
    got: (name) => log.filter(([one]) => one === name).map(([, args]) => args),
    order: () => log.map(([name]) => name),
  };
}

/** A plan with a step for each call, or for each set of keys. */
export function steps(...all) {
  const lines = all.flatMap((step, n) => [
    `- [ ] Part ${n + 1}`,
    ...Object.entries(typeof step === "string" ? { call: step } : step).map(([key, text]) => `  - ${key}: \`${text}\``),
  ]);
  return `# Work\n${lines.join("\n")}\n`;
}

export const AMOUNT = { amount: z.number() };
export const ID = { id: z.string() };
