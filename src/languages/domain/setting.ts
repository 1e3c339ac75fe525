// All that the planner knows of a run: the moves that could matter, the things there are, and which fit where.
import { type Fact, factKey, goalFact, readFact } from "../../core/facts.js";
import { canonical, type Json, type JsonObject } from "../../core/json.js";
import { choicesOf, compileSchema } from "../../core/schema.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { type Claim, isResult, type Move, partsOf, type Thing, toMove } from "./moves.js";

/** Facts that must hold, and tools that must be called, by name. */
export type Goal = { facts: Fact[]; calls: string[] };

export type Givens = {
  tools: readonly ReadyTool[];
  /** The facts that are known without probing. */
  known: Fact[];
  input: JsonObject;
  goal: Goal;
  /** Keeps the tools that cannot help to reach the goal, too. */
  everything?: boolean;
};

export type Setting = {
  goal: Goal;
  moves: Move[];
  /** By `keyOf`. */
  things: Map<string, Thing>;
  /** For each move's parameters, the keys of the things that its schema accepts. */
  fits: Map<Move, Map<string, string[]>>;
  /** Why tools that might have helped are no moves. */
  leftOut: string[];
};

export function parseGoal(require: readonly string[], toolbox: Toolbox): Goal {
  const goal: Goal = { facts: [], calls: [] };
  for (const text of require) {
    const [tool, pattern] = [toolbox.find(text), readFact(text)];
    if (tool) goal.calls.push(tool.name);
    else if (pattern) goal.facts.push(goalFact(pattern));
  }
  return goal;
}

export function keyOf(thing: Thing): string {
  return "value" in thing ? canonical(thing.value) : `result of ${[thing.from, ...thing.path].join(".")}`;
}

/** The inverse of `factKey`. */
export function factOfKey(key: string): Fact {
  const open = key.indexOf("(");
  return { name: key.slice(0, open), args: JSON.parse(`[${key.slice(open + 1, -1)}]`), negated: false };
}

export async function buildSetting({ tools, known, input, goal, everything }: Givens): Promise<Setting> {
  const made = (everything ? tools : helpful(tools, goal)).map((tool) => toMove(tool, input));
  const moves = made.filter((move) => typeof move !== "string");
  const values = [
    ...[...goal.facts, ...known].flatMap(({ args }) => args),
    ...Object.values(input).flatMap(partsOf),
    ...moves.flatMap(({ tool, params }) =>
      [...params.values()].flatMap((schema) => choicesOf(schema, tool.schema.json)),
    ),
  ];
  const named = moves.flatMap(claimsOf).flatMap(({ args }) => args.flatMap((arg) => ("param" in arg ? [] : arg)));
  const things = new Map(
    [...values.map((value): Thing => ({ value })), ...named].map((thing) => [keyOf(thing), thing]),
  );
  const fits: Setting["fits"] = new Map();
  for (const move of moves) {
    const fitting = new Map<string, string[]>();
    for (const [param, schema] of move.params) {
      fitting.set(param, [...(await accepted(schema, move.tool, things)), ...resultsFor(param, move, moves)]);
    }
    fits.set(move, fitting);
  }
  return { goal, moves, things, fits, leftOut: made.filter((move) => typeof move === "string") };
}

const claimsOf = ({ requires, ensures }: Move): Claim[] => [...requires, ...ensures];

/** The tools that the goal names, or that establish what it or another such tool needs. */
function helpful(tools: readonly ReadyTool[], goal: Goal): ReadyTool[] {
  const sense = ({ name, negated }: { name: string; negated: boolean }) => `${negated} ${name}`;
  const chosen = new Set(tools.filter(({ name }) => goal.calls.includes(name)));
  const needed = new Set([...goal.facts, ...[...chosen].flatMap(({ requires }) => requires)].map(sense));
  for (const need of needed) {
    for (const tool of tools.filter(({ ensures }) => ensures.some((fact) => sense(fact) === need))) {
      chosen.add(tool);
      for (const fact of tool.requires) needed.add(sense(fact));
    }
  }
  return tools.filter((tool) => chosen.has(tool));
}

async function accepted(property: JsonObject, tool: ReadyTool, things: Map<string, Thing>): Promise<string[]> {
  const { $schema, $defs, definitions } = tool.schema.json;
  const schema = await compileSchema({ $schema, $defs, definitions, ...property });
  const keys: string[] = [];
  for (const [key, thing] of things)
    if ("value" in thing && !(await schema.validate(thing.value)).issues) keys.push(key);
  return keys;
}

/** Nothing is known of a result but its facts, so it fits a parameter only where one of those is required. */
function resultsFor(param: string, { requires }: Move, moves: Move[]): string[] {
  const ensured = moves.flatMap(({ ensures }) => ensures).filter(({ negated }) => !negated);
  const results = requires.flatMap(({ name, args, negated }) => {
    const at = negated ? -1 : args.findIndex((arg) => "param" in arg && arg.param === param);
    return ensured.flatMap((claim) => (claim.name === name ? (claim.args[at] ?? []) : [])).filter(isResult);
  });
  return [...new Set(results.map(keyOf))];
}

/** Each fact with one of these names that the goal or some move could need, or `undefined` if there are over `most`. */
export function factsToProbe(
  { goal, moves, things, fits }: Setting,
  isProbed: (name: string) => boolean,
  most: number,
) {
  const facts = new Map(
    goal.facts.filter(({ name }) => isProbed(name)).map((fact) => [factKey(fact), { ...fact, negated: false }]),
  );
  for (const move of moves) {
    for (const { name, args } of move.requires.filter((claim) => isProbed(claim.name))) {
      let rows: Json[][] = [[]];
      for (const arg of args) {
        const candidates =
          "param" in arg ? (fits.get(move)?.get(arg.param) ?? []).map((key) => things.get(key)) : [arg];
        const values = candidates.flatMap((thing) => (thing && "value" in thing ? [thing.value] : []));
        if (rows.length * values.length > most) return undefined;
        rows = rows.flatMap((row) => values.map((value) => [...row, value]));
      }
      for (const row of rows) facts.set(factKey({ name, args: row }), { name, args: row, negated: false });
      if (facts.size > most) return undefined;
    }
  }
  return [...facts.values()];
}
