// What both shops' tools share. Each tool is a function of its arguments that throws where the shop says "Error: …".
import { parseExpression } from "../../dist/languages/program/expression.js";

export function fail(message) {
  throw new Error(message);
}

export const record = (table, id, name) => (Object.hasOwn(table, id) ? table[id] : fail(`${name} not found`));
export const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
export const cents = (amount) => Number(amount.toFixed(2));

export const commonTools = {
  calculate({ expression }) {
    if (/[^\d+\-*/(). ]/.test(expression)) fail("invalid characters in expression");
    return cents(parseExpression(expression).evaluate(() => undefined));
  },
  think: () => "",
  transfer_to_human_agents: () => "Transfer successful",
};
