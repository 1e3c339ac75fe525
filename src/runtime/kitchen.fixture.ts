import { z } from "zod";
import { agent } from "../agent.js";
import { tool } from "../core/tool.js";
import { scripted } from "../testing.js";

export const milk = { item: "milk" };
export const eggs = { item: "eggs" };
const input = z.object({ item: z.string() });

/** An agent with a fridge and a shopping list. `count`, `add` and `remove` change those tools; `ran` is what really ran. */
export function kitchen(script, { count = {}, add = {}, remove = {}, tools = [], window, ...options } = {}) {
  const ran = [];
  const logged = (name, effect, usual, { run = usual, ...contract }) =>
    tool({
      name,
      effect,
      input,
      ...contract,
      run(args, given) {
        ran.push(`${name} ${args.item}`);
        return run(args, given);
      },
    });
  const model = scripted(script, { window });
  const all = [
    logged("fridge.count", "read", ({ item }) => ({ milk: 1, eggs: 4 })[item], count),
    logged("shopping.add", "write", () => "listed", add),
    logged("shopping.remove", "write", () => "removed", remove),
    ...tools,
  ];
  return { ...agent({ model, tools: all, ...options }), model, ran };
}

/** Gives its values in turn, throwing those that are errors. The last repeats. */
export function inTurn(...values) {
  return () => {
    const value = values.length > 1 ? values.shift() : values[0];
    if (value instanceof Error) throw value;
    return value;
  };
}

export const forever = () => new Promise(() => {});
export const ended = ({ status, reason }) => (reason ? `${status}/${reason}` : status);
