const input = { type: "object", properties: { item: { type: "string" } }, required: ["item"] };

/** Tools that take no time, with contracts for the checker and the gate to hold. */
export const TOOLS = [
  { name: "fridge.count", effect: "read", input, ensures: ["counted(item)"], run: () => 1 },
  { name: "shopping.add", input, requires: ["counted(item)"], ensures: ["not counted(item)"], run: () => "listed" },
];

export const step = (keys) =>
  ["- [ ] A step", ...Object.entries(keys).map(([key, value]) => `  - ${key}: \`${value}\``)].join("\n");

const count = (n, item, more) => step({ id: `n${n}`, call: `fridge.count({ item: "${item}" })`, ...more });
const add = (n, item, more) =>
  step({ id: `a${n}`, when: `n${n} < 2`, call: `shopping.add({ item: "${item}" })`, ...more });
const pairs = (steps, pair) =>
  Array.from({ length: steps / 2 }, (_, n) => pair(n))
    .flat()
    .join("\n");

/** Each gives a plan of so many steps. */
export const SHAPES = {
  "reads and writes": (steps) => pairs(steps, (n) => [count(n, `food ${n}`), add(n, `food ${n}`)]),
  "one fact, on and off": (steps) => pairs(steps, (n) => [count(n, "milk"), add(n, "milk")]),
  "eight chains of after": (steps) =>
    pairs(steps, (n) => [
      count(n, `food ${n}`, { after: n < 8 ? "none" : `a${n - 8}` }),
      add(n, `food ${n}`, { after: `n${n}` }),
    ]),
  "all reads at once": (steps) => pairs(steps, (n) => [count(2 * n, `a${n}`), count(2 * n + 1, `b${n}`)]),
};
