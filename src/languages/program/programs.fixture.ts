// Runs programs on the bare interpreter, with no run around it.
import { Toolbox } from "../../core/toolbox.js";
import { readProgram } from "./check.js";
import { perform } from "./perform.js";

const open = { type: "object", additionalProperties: true };
export const toolbox = await Toolbox.of(
  ["get", "other", "send"].map((name) => ({ name, input: open, effect: name === "send" ? "write" : "read", run() {} })),
);

/** `answer` stands for every tool, and for `ask`. */
export async function interpret(text, answer = () => null, more = {}) {
  const functions = Object.keys(more.functions ?? {});
  const { program, problems } = await readProgram(text, toolbox, { functions });
  if (!program) throw new Error(`${problems.map(({ message }) => message).join(" ")}\n${text}`);
  const calls = [];
  const answered = async (tool, args) => {
    try {
      return { value: (await answer(args, tool)) ?? null };
    } catch (error) {
      return { error: error.message, kind: "tool" };
    }
  };
  const performance = await perform(program.code, {
    call(_, tool, args, sources) {
      calls.push({ tool, args, sources });
      return answered(tool, args);
    },
    ask: (_, question, data) => answered("ask", { question, data }),
    ...more,
  });
  return { ...performance, calls };
}

const AsyncFunction = (async () => {}).constructor;

/** The same text in Node itself, as JSON. Tools answer in the order of their calls, each in a turn of its own. */
export async function inNode(text, answer = () => null) {
  const get = (args) =>
    new Promise((resolve) => setImmediate(resolve)).then(() => structuredClone(answer(args ?? {}, "get") ?? null));
  const json = JSON.stringify(await new AsyncFunction("get", `"use strict";\n${text}`)(get));
  return json && JSON.parse(json);
}
