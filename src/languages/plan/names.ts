// Finds the step behind each name that a plan uses, and notes it in `uses`.
import { suggest } from "../../core/nearest.js";
import type { Problem } from "../../core/problem.js";
import type { Expression } from "../program/expression.js";
import type { Key } from "./keys.js";
import type { Step } from "./steps.js";

/** The names of the whole plan, or of one round of `loop`. A name that a round gives is gone after it. */
type Frame = { loop?: Step; ids: Map<string, Step>; outer?: Frame };

/** Looking for the nearest name costs time in proportion to the plan, so only the first few problems get one. */
const MAX_HINTS = 50;

const LITERALS: Record<string, string> = { True: "true", False: "false", None: "null" };

export function linkNames(steps: Step[], results: ReadonlyMap<string, unknown>, problems: Problem[]): void {
  const everywhere = new Map<string, Step>();
  const frames = new Map<Step, Frame>();
  const report = (code: Problem["code"], step: Step, key: Key, message: string) =>
    problems.push({ code, line: step.lines[key] ?? step.line, message });

  function declare(list: Step[], frame: Frame): void {
    for (const step of list) {
      const { id } = step;
      const taken = id === undefined ? undefined : find(id, frame)?.step;
      if (taken) report("syntax", step, "id", `"${id}" already names something, on line ${taken.line}. Rename one.`);
      else if (id !== undefined) for (const ids of [frame.ids, everywhere]) ids.set(id, step);
      frames.set(step, step.keys.for === undefined ? frame : { loop: step, ids: new Map(), outer: frame });
      declare(step.steps, frames.get(step) as Frame);
    }
  }

  function link(step: Step, key: Key, name: string, frame: Frame): void {
    const found = find(name, frame);
    const inRound = key === "expect" || key === "undo";
    if (found?.element && key !== "after") return;
    if (inRound && (name === "result" || name === step.id)) return;
    if (!found && results.has(name)) return;
    if (!found || found.element) return void report("unknown-name", step, key, unknown(name, frame));
    const [mine, theirs] = findSiblings(step, found.step);
    if (mine === theirs) {
      const nested = inRound && mine === step;
      if (!nested)
        report("cycle", step, key, `"${name}" is not finished until this step is, so it cannot wait for it.`);
    } else if (theirs.line > mine.line && key !== "after" && !mine.after?.includes(name)) {
      const message = `"${name}" gets its value further down, on line ${found.step.line}. Move that step above this one.`;
      report("unknown-name", step, key, message);
    } else {
      mine.uses.add(theirs);
    }
  }

  function unknown(name: string, frame: Frame): string {
    const hidden = everywhere.get(name);
    if (hidden)
      return `"${name}" (line ${hidden.line}) exists only inside its "for" step. Use that step's id, an array.`;
    if (Object.hasOwn(LITERALS, name)) return `This must be JavaScript. Write ${LITERALS[name]} in place of ${name}.`;
    if (name === "result") return '"result" means something only in "expect" and "undo". Use the id of a step.';
    const hint = problems.length < MAX_HINTS ? suggest(name, [...namesIn(frame), ...results.keys()]) : "";
    return `No step has the id "${name}".${hint || ' Give a step that id, or put text in "quotes".'}`;
  }

  const top: Frame = { ids: new Map() };
  declare(steps, top);
  for (const [step, frame] of frames) {
    const around = step.parent ? (frames.get(step.parent) as Frame) : top;
    for (const id of step.after ?? []) link(step, "after", id, around);
    for (const [key, { names }] of expressionsOf(step)) {
      for (const name of names) if (name !== "input") link(step, key, name, key === "for" ? around : frame);
    }
    for (const name of requiredNames(step)) {
      if (find(name, frame) || !argumentNames(step).includes(name)) link(step, "requires", name, frame);
    }
  }
}

function find(name: string, from: Frame): { step: Step; element: boolean } | undefined {
  for (let frame: Frame | undefined = from; frame; frame = frame.outer) {
    const step = frame.ids.get(name);
    if (step) return { step, element: false };
    if (frame.loop?.for?.names.includes(name)) return { step: frame.loop, element: true };
  }
  return undefined;
}

function namesIn({ ids, loop, outer }: Frame): string[] {
  return [...ids.keys(), ...(loop?.for?.names ?? []), ...(outer ? namesIn(outer) : [])];
}

/** The steps of one list that hold these two. They are the same step if one of the two holds the other. */
function findSiblings(a: Step, b: Step): [Step, Step] {
  const line = (step: Step): Step[] => (step.parent ? [...line(step.parent), step] : [step]);
  const [above, others] = [line(a), line(b)];
  let level = 0;
  while (above[level] === others[level] && above[level + 1] && others[level + 1]) level++;
  return [above[level] as Step, others[level] as Step];
}

export function expressionsOf(step: Step): [Key, Expression][] {
  const all: [Key, Expression | undefined][] = [
    ["for", step.for?.list],
    ["when", step.when],
    ["call", step.call?.args],
    ["ask", step.ask],
    ["expect", step.expect],
    ["else", step.else?.args],
    ["undo", step.undo?.args],
  ];
  return all.filter((pair): pair is [Key, Expression] => pair[1] !== undefined);
}

function requiredNames({ requires = [] }: Step): string[] {
  const roots = requires.flatMap(({ terms }) => terms.flatMap((term) => ("path" in term ? term.path.slice(0, 1) : [])));
  return roots.filter((name) => name !== "input");
}

/** A step's `requires` may name the arguments of its call, as a contract does. */
function argumentNames({ call }: Step): string[] {
  if (call?.args.node.type !== "ObjectExpression") return [];
  return call.args.node.properties.flatMap((one) => ("key" in one && "name" in one.key ? [one.key.name] : []));
}
