// Reach 24 from 3 with +1 and ×2. Nothing makes the number smaller, so overshooting loses the trial.
import { agent, react, reflect, tool } from "surefoot";
import { z } from "zod";

export const GOAL = "The number is 3. Make it exactly 24, by adding one and doubling.";

export function game(options) {
  let number = 3;

  // A move names the number that it starts from, so a lesson's rule can forbid one move in one place.
  const move = (name, description, next) =>
    tool({
      name,
      description,
      input: z.object({ from: z.number().describe("The number now") }),
      requires: ["at(from)"],
      undo: "go_back({ to: from })",
      run() {
        number = next(number);
        return number;
      },
    });

  // Only the runtime can go back, between trials.
  const goBack = tool({
    name: "go_back",
    hidden: true,
    input: z.object({ to: z.number() }),
    run({ to }) {
      number = to;
    },
  });

  const feedback = () =>
    number === 24 || `The number is ${number}, which ${number > 24 ? "overshoots" : "is short of"} 24.`;

  return agent({
    tools: [
      move("add_one", "Add 1 to the number", (n) => n + 1),
      move("double", "Double the number", (n) => n * 2),
      goBack,
    ],
    probes: { "at(n)": ({ n }) => n === number },
    strategy: reflect(react(), { trials: 4, feedback }),
    ...options,
  });
}
