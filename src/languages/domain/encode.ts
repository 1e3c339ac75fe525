// A setting as PDDL: plain STRIPS with negative preconditions, which every planner reads.
import type { Fact } from "../../core/facts.js";
import { canonical, type JsonObject, textOf } from "../../core/json.js";
import { type Claim, isResult, type Move, type Thing } from "./moves.js";
import { keyOf, type Setting } from "./setting.js";

/** A call that the planner must do without. */
export type Barred = { tool: string; args: JsonObject };

/** `keepsResult` marks the one call of a tool whose result later steps may use. */
export type Step = { move: Move; args: Map<string, Thing>; keepsResult: boolean };

export type Encoding = { domain: string; problem: string; parseStep(text: string): Step };

const KEYWORDS =
  "and or not imply exists forall when either object number define domain problem increase decrease assign";

export function encode({ goal, moves, things, fits }: Setting, holding: Fact[], barred: Barred[] = []): Encoding {
  const names = new Names();
  const predicates = new Map<string, number>();
  const actions = new Map<string, { move: Move; keepsResult: boolean }>();
  const thingName = (key: string) => names.of(`thing ${key}`, wordsFor(things.get(key)));
  const init = new Set<string>();

  /** `kind` keeps the encoding's own predicates apart from the contracts'. */
  function atom(kind: string, wanted: string, args: string[] = [], negated = false): string {
    const name = names.of(`${kind} ${args.length}`, wanted);
    predicates.set(name, args.length);
    const text = `(${[name, ...args].join(" ")})`;
    return negated ? `(not ${text})` : text;
  }

  const variable = (param: string) => `?${names.of(`param ${param}`, param, "?")}`;
  const term = (arg: Claim["args"][number]) => ("param" in arg ? variable(arg.param) : thingName(keyOf(arg)));
  const literal = ({ name, args, negated }: Claim) => atom(`fact ${name}`, name, args.map(term), negated);
  const claimOf = (fact: Fact): Claim => ({ ...fact, args: fact.args.map((value) => ({ value })) });
  const called = (tool: string) => atom(`called ${tool}`, `called ${tool}`);

  function action(move: Move, keepsResult: boolean): string {
    const { tool, params, requires, ensures } = move;
    const name = names.of(`action ${keepsResult} ${tool.name}`, keepsResult ? `${tool.name} for result` : tool.name);
    const variables = [...params.keys()].map(variable);
    const needs = requires.map(literal);
    const effects = ensures.filter(({ args }) => keepsResult || !args.some(isResult)).map(literal);
    for (const [param, keys] of fits.get(move) ?? []) {
      if (keys.length === things.size) continue;
      const fitting = (arg: string) => atom(`fits ${keys}`, `is ${param}`, [arg]);
      needs.push(fitting(variable(param)));
      for (const key of keys) init.add(fitting(thingName(key)));
    }
    for (const { args } of barred.filter((call) => call.tool === tool.name)) {
      const keys = [...params.keys()].map((param) => canonical(args[param] ?? null));
      if (!keys.every((key) => things.has(key))) continue;
      needs.push(atom(`barred ${tool.name}`, `barred ${tool.name}`, variables, true));
      init.add(atom(`barred ${tool.name}`, `barred ${tool.name}`, keys.map(thingName)));
    }
    // One object stands for the result, so a second call would pass for the first.
    const kept = (negated: boolean) => atom(`kept ${tool.name}`, `has result ${tool.name}`, [], negated);
    if (keepsResult) needs.push(kept(true));
    if (keepsResult) effects.push(kept(false));
    if (goal.calls.includes(tool.name)) effects.push(called(tool.name));
    if (effects.length === 0) return "";
    actions.set(name, { move, keepsResult });
    return `
  (:action ${name}
    :parameters (${variables.join(" ")})
    :precondition ${all(needs)}
    :effect ${all(effects)})`;
  }

  const actionTexts = moves.flatMap((move) => {
    const givesResult = move.ensures.some(({ args }) => args.some(isResult));
    return [action(move, false), givesResult ? action(move, true) : ""];
  });
  const wanted = [...goal.facts.map(claimOf).map(literal), ...goal.calls.map(called)];
  const stated = holding.map(claimOf).map(literal);
  const claims = moves.flatMap(({ requires, ensures }) => [...requires, ...ensures]);
  const constants = new Set(claims.flatMap(({ args }) => args.flatMap((arg) => ("param" in arg ? [] : keyOf(arg)))));
  const byName = new Map([...things].map(([key, thing]) => [thingName(key), thing]));
  const declared = (keys: Iterable<string>) =>
    [...keys].map((key) => `\n    ${thingName(key)} ; ${comment(key)}`).join("");
  const heads = [...predicates].map(([name, arity]) => [
    name,
    ...Array.from({ length: arity }, (_, n) => `?x${n + 1}`),
  ]);
  return {
    domain: `(define (domain contracts)
  (:requirements :strips :negative-preconditions)${constants.size > 0 ? `\n  (:constants${declared(constants)}\n  )` : ""}
  (:predicates${heads.map((words) => `\n    (${words.join(" ")})`).join("")})${actionTexts.join("")})
`,
    problem: `(define (problem goal)
  (:domain contracts)
  (:objects${declared([...things.keys()].filter((key) => !constants.has(key)))}
  )
  (:init${[...stated, ...init].map((fact) => `\n    ${fact}`).join("")})
  (:goal ${all(wanted)}))
`,
    parseStep(text) {
      const [name = "", ...objects] = text.slice(1, -1).split(" ");
      const { move, keepsResult } = actions.get(name) as Omit<Step, "args">;
      const args = [...move.params.keys()].map((param, at) => [param, byName.get(objects[at] ?? "") as Thing] as const);
      return { move, keepsResult, args: new Map(args) };
    },
  };
}

const all = (parts: string[]) => `(${["and", ...new Set(parts)].join(" ")})`;

function wordsFor(thing: Thing | undefined): string {
  return thing && "value" in thing ? textOf(thing.value) : thing ? keyOf(thing) : "";
}

/** Other planners read only ASCII, even in a comment. */
function comment(text: string): string {
  return text.slice(0, 200).replace(/[^ -~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Gives each thing a PDDL name of its own, as near to its real one as PDDL allows. */
class Names {
  readonly #given = new Map<string, string>();
  /** How many have asked for each name. */
  readonly #taken = new Map(KEYWORDS.split(" ").map((word) => [word, 1]));

  /** Names in different spaces may be alike. */
  of(key: string, wanted: string, space = ""): string {
    const known = this.#given.get(key);
    if (known !== undefined) return known;
    const words =
      wanted
        .slice(0, 60)
        .replace(/([a-z])([A-Z])/g, "$1-$2")
        .toLowerCase()
        .match(/[a-z0-9]+/g) ?? [];
    const stem = (/^[a-z]/.test(words[0] ?? "") ? words : ["x", ...words]).join("-");
    const count = (this.#taken.get(space + stem) ?? 0) + 1;
    const name = count === 1 ? stem : `${stem}_${count}`;
    this.#taken.set(space + stem, count);
    this.#given.set(key, name);
    return name;
  }
}
