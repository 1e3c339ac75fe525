import type { Contract, Tool } from "../../core/tool.js";
import { Toolbox } from "../../core/toolbox.js";

type Keys = Record<string, string | number | boolean>;

/** One step of a plan, with its nested steps. */
export function step(title: string, keys: Keys = {}, ...nested: string[]): string {
  const lines = Object.entries(keys).map(([key, value]) => `- ${key}: \`${value}\``);
  return [`- [ ] ${title}`, ...[...lines, ...nested].map((text) => text.replace(/^/gm, "  "))].join("\n");
}

/** Its first step is on line 3. */
export const planOf = (...steps: string[]) => `# Restock the fridge\n\n${steps.join("\n")}\n`;

const calling =
  (tool: string) =>
  (item: string, keys: Keys = {}) =>
    step(`${tool} ${item}`, { call: `${tool}({ item: ${item} })`, ...keys });

export const count = calling("fridge.count");
export const add = calling("shopping.add");
export const remove = calling("shopping.remove");
export const stock = step("Take stock", { id: "stock", call: "fridge.all({})" });

const ITEM = { type: "object", properties: { item: { type: "string" } }, required: ["item"] };

export function kitchenTools(changes: Record<string, Partial<Tool>> = {}): Tool[] {
  const tools: Tool[] = [
    { name: "fridge.count", effect: "read", input: ITEM, run: ({ item }) => (item === "eggs" ? 4 : 1) },
    { name: "fridge.all", effect: "read", run: () => ["milk", "eggs", "jam"] },
    { name: "shopping.add", input: ITEM, run: ({ item }) => `listed ${item}` },
    { name: "shopping.remove", input: ITEM, run: () => "removed" },
  ];
  return tools.map((one) => ({ ...one, ...changes[one.name] }));
}

export const COUNT_FIRST: Record<string, Contract> = {
  "fridge.count": { ensures: ["counted(item)"] },
  "shopping.add": { requires: ["counted(item)"], ensures: ["listed(item)"] },
  "shopping.remove": { ensures: ["not counted(item)", "not listed(item)"] },
};

export const kitchen = (contracts = COUNT_FIRST, probes = {}) => Toolbox.of(kitchenTools(contracts), probes);
