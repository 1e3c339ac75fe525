// A robot arm, written as tools with contracts. Probes look at the table, so the run notices what others move.
import { agent, formal, tool } from "surefoot";
import { z } from "zod";

const block = z.enum(["blue", "orange", "red"]);

/** With `meddle`, someone puts red on orange as soon as the arm has put blue down. */
export function robot({ meddle = false } = {}) {
  /** What each block rests on: another block, "table" or "hand". */
  const places = { blue: "orange", orange: "table", red: "table" };
  const isBare = (place) => !Object.values(places).includes(place);

  function move(name, to) {
    places[name] = to;
    if (meddle && name === "blue" && to === "table") places.red = "orange";
    return { ...places };
  }

  const tools = [
    tool({
      name: "pickUp",
      input: z.object({ block }),
      requires: ["handEmpty()", "clear(block)", "onTable(block)"],
      ensures: ["holding(block)", "not handEmpty()", "not clear(block)", "not onTable(block)"],
      run: (args) => move(args.block, "hand"),
    }),
    tool({
      name: "putDown",
      input: z.object({ block }),
      requires: ["holding(block)"],
      ensures: ["handEmpty()", "clear(block)", "onTable(block)", "not holding(block)"],
      run: (args) => move(args.block, "table"),
    }),
    tool({
      name: "unstack",
      input: z.object({ block, below: block }),
      requires: ["handEmpty()", "clear(block)", "on(block, below)"],
      ensures: ["holding(block)", "clear(below)", "not handEmpty()", "not clear(block)", "not on(block, below)"],
      run: (args) => move(args.block, "hand"),
    }),
    tool({
      name: "stack",
      input: z.object({ block, below: block }),
      requires: ["holding(block)", "clear(below)"],
      ensures: ["handEmpty()", "clear(block)", "on(block, below)", "not holding(block)", "not clear(below)"],
      run: (args) => move(args.block, args.below),
    }),
  ];
  const probes = {
    "on(block, below)": (args) => places[args.block] === args.below,
    "onTable(block)": (args) => places[args.block] === "table",
    "holding(block)": (args) => places[args.block] === "hand",
    "clear(block)": (args) => places[args.block] !== "hand" && isBare(args.block),
    "handEmpty()": () => isBare("hand"),
  };
  return { places, arm: agent({ tools, probes, strategy: formal() }) };
}

export default robot({ meddle: true }).arm;
