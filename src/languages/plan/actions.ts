// Lays a plan out as the calls that it may make, each with its branch, the facts that it needs and those it changes.
import type { FactPattern } from "../../core/facts.js";
import type { Json, JsonObject } from "../../core/json.js";
import { paramNames, type ReadyTool, type Toolbox } from "../../core/toolbox.js";
import { asParsed } from "./as-parsed.js";
import { precedence, standsAlone, toolsOf } from "./schedule.js";
import { everyStep, type Step } from "./steps.js";
import {
  type Branch,
  type Claim,
  claimOf,
  type Known,
  listConditions,
  partOf,
  shortened,
  spelled,
  toKnown,
} from "./terms.js";

/** A place in a list of steps, of rounds, or of the parts of one step. */
type Position = { index: number; outer: Position | undefined; depth: number; before(a: number, b: number): boolean };

export type Action = {
  step: Step;
  line: number;
  /** The tool's name, if this is a call. */
  tool?: string;
  position: Position;
  /** Its place among all actions, in the order written. */
  index: number;
  /** The branch on which it is tried, that on which it may have had its effects, and that on which it succeeded. */
  tried: Branch;
  affects: Branch;
  succeeded: Branch;
  /** The symbol of its result. */
  result: string;
  /** The innermost optional step or round that it is part of. */
  optional: Position | undefined;
  needs: Claim[];
  effects: Claim[];
  /** A model chooses its calls, so its effects may or may not come about. */
  open?: true;
  standIn: boolean;
};

export type Given = {
  /** The run's input. Without it, `input.x` stands for any value. */
  input?: JsonObject;
  /** The results, by id, of the finished steps of a plan that this one revises. */
  results?: ReadonlyMap<string, Json>;
};

export type Layout = {
  actions: Action[];
  /** Follows all the others, as the audit does. */
  end: Action;
  /** Loops that nest too deep for their rounds to be set against each other. */
  unjudged: Set<Step>;
};

type Setting = {
  position: Position | undefined;
  branch: Branch;
  optional: Position | undefined;
  names: (name: string) => Known | undefined;
  /** The ids given so far in this round, or in the plan. */
  ids: Map<string, Known>;
  /** Tells this round's symbols from another's. */
  round: string;
  /** How many times the loops around have been laid out. */
  copies: number;
  /** Whether this is a stand-in for a loop's other rounds, which matters only for its effects. */
  standIn: boolean;
};

/** A loop is laid out several times only while the plan stays within this many copies of a step. */
const MAX_COPIES = 27;

const inOrder = (a: number, b: number) => a < b;
const at = (outer: Position | undefined, index: number, before = inOrder): Position => ({
  index,
  outer,
  before,
  depth: (outer?.depth ?? 0) + 1,
});
const and = (branch: Branch, ...more: [string, boolean][]): Branch => new Map([...branch, ...more]);

/** The effect of every call, so that a required tool is judged like a required fact. */
export const called = (tool: string): FactPattern => ({ name: `call of ${tool}`, terms: [], negated: false });

/** `steps` must not be empty. */
export function layOut(steps: Step[], toolbox: Toolbox, goals: FactPattern[], { input, results }: Given): Layout {
  const stated = [...everyStep(steps)].flatMap(({ requires = [] }) => requires);
  const facts = [...goals, ...stated, ...toolbox.tools.flatMap(({ requires, ensures }) => [...requires, ...ensures])];
  /** Only a fact that something deletes or forbids can be spoiled. */
  const contested = new Set(facts.filter(({ negated }) => negated).map(({ name }) => name));
  const effectsOf = ({ name, ensures }: ReadyTool) => [
    ...ensures,
    ...goals.filter((goal) => goal.name === called(name).name),
  ];
  const actions: Action[] = [];
  const unjudged = new Set<Step>();
  const orders = new Map<Step[], Position["before"]>();
  const given: Known = input ? { value: input } : { symbol: "input" };

  function list(siblings: Step[], setting: Setting): void {
    const before = orders.get(siblings) ?? precedence(siblings, toolbox);
    orders.set(siblings, before);
    for (const { id, line } of siblings) if (id) setting.ids.set(id, { symbol: `@${line}${setting.round}` });
    for (const [n, step] of siblings.entries()) {
      (step.for ? loop : once)(step, { ...setting, position: at(setting.position, n, before) });
    }
  }

  function loop(step: Step, setting: Setting): void {
    const { name, names, list: expression } = step.for as NonNullable<Step["for"]>;
    const all = shortened(toKnown(expression.node, setting.names));
    const alone = standsAlone(step, toolbox);
    const room = MAX_COPIES / setting.copies;
    const literal = "value" in all && Array.isArray(all.value) && all.value.length <= room ? all.value : undefined;
    // Two loops over one list share a symbol, so what the first does for each element serves the second.
    let symbol = `each(${spelled(all)})`;
    while (setting.branch.has(`in ${symbol}`)) symbol += "'";
    // One stand-in for all earlier rounds and one for all later ones show how rounds can spoil each other.
    const spoils = !literal && effectsIn(step, toolbox).some((fact) => contested.has(fact.name));
    if (spoils && room < 3) unjudged.add(step);
    const others =
      spoils && room >= 3 ? [`earlier@${step.line}${setting.round}`, `later@${step.line}${setting.round}`] : [];
    const rounds: Known[] =
      literal?.map((value) => ({ value })) ??
      [others[0], symbol, others[1]].flatMap((symbol) => (symbol ? { symbol } : []));
    for (const [n, element] of rounds.entries()) {
      const part = (one: string): Known =>
        one === name ? element : { symbol: `${one} of ${name} = ${spelled(element)}` };
      const ids = new Map(names.map((one) => [one, part(one)]));
      once(step, {
        ...setting,
        position: at(setting.position, n, alone ? inOrder : () => false),
        branch: literal ? setting.branch : and(setting.branch, [`in ${spelled(element)}`, true]),
        ids,
        names: (used) => ids.get(used) ?? setting.names(used),
        round: `${setting.round}/${n}`,
        copies: setting.copies * rounds.length,
        standIn: setting.standIn || others.includes(spelled(element)),
      });
    }
  }

  function once(step: Step, outer: Setting): void {
    const { names, position, standIn } = outer;
    const branch = step.when ? and(outer.branch, ...listConditions(step.when.node, names)) : outer.branch;
    const optional = step.optional ? position : outer.optional;
    const result = `@${step.line}${outer.round}`;
    let parts = 0;
    const add = (line: number | undefined, more: Partial<Action>) => {
      const { tool, open, tried = branch, affects = branch, succeeded = branch, needs = [], effects = [] } = more;
      actions.push({
        step,
        line: line ?? step.line,
        tool,
        open,
        index: actions.length,
        position: at(position, parts++),
        tried,
        affects,
        succeeded,
        result,
        optional,
        standIn,
        needs: standIn ? [] : needs,
        effects,
      });
    };
    const addCall = (key: "call" | "else", tried: Branch, succeeded: Branch) => {
      const call = step[key];
      const tool = call && toolbox.find(call.tool);
      if (!call || !tool) return;
      const args = asParsed(toKnown(call.args.node, names), tool);
      const values = (name: string) =>
        name === "result"
          ? { symbol: result }
          : name === "input" && !paramNames(tool.schema.json).includes(name)
            ? given
            : partOf(args, [name]);
      const claims = (facts: readonly FactPattern[]) => facts.map((fact) => claimOf(fact, values));
      const effects = claims(effectsOf(tool));
      const affects = step.expect && !tool.writes ? tried : succeeded;
      add(step.lines[key], { tool: tool.name, tried, affects, succeeded, needs: claims(tool.requires), effects });
    };

    if (step.requires) {
      const written = step.call ? toKnown(step.call.args.node, names) : { value: null };
      const args = asParsed(written, toolbox.find(step.call?.tool ?? ""));
      const needs = step.requires.map((fact) => claimOf(fact, (name) => names(name) ?? partOf(args, [name])));
      add(step.lines.requires, { needs });
    }
    if (step.kind === "group") list(step.steps, { ...outer, branch, optional, position: at(position, parts++) });
    if (step.kind === "open") {
      const facts = toolsOf(step, toolbox).flatMap(effectsOf);
      add(step.line, { open: true, effects: facts.map((fact) => claimOf(fact, () => ({ symbol: `any${result}` }))) });
    }
    // A read that misses its `expect` has had its effects, and the next try meets them.
    if (step.retry && step.expect && !toolbox.find(step.call?.tool ?? "")?.writes)
      addCall("call", branch, and(branch, [`retried${result}`, true]));
    addCall("call", branch, step.else ? and(branch, [`ok${result}`, true]) : branch);
    if (step.else) addCall("else", and(branch, [`ok${result}`, false]), and(branch, [`ok${result}`, false]));
  }

  const ids = new Map([["input", given]]);
  for (const [id, value] of results ?? []) ids.set(id, { value });
  const names = (name: string) => ids.get(name);
  const always: Branch = new Map();
  const outside = { optional: undefined, standIn: false };
  list(steps, { ...outside, position: at(undefined, 0), branch: always, ids, names, round: "", copies: 1 });
  const last = steps.at(-1) as Step;
  const place = { step: last, line: last.line, position: at(undefined, 1), index: actions.length, result: "" };
  const end = { ...outside, ...place, tried: always, affects: always, succeeded: always, needs: [], effects: [] };
  return { actions, end, unjudged };
}

function effectsIn(outer: Step, toolbox: Toolbox): FactPattern[] {
  return [...everyStep([outer])].flatMap((step) => toolsOf(step, toolbox).flatMap(({ ensures }) => ensures));
}

/** Whether `a` has always finished before `b` starts. */
export function precedes({ position: a }: Action, { position: b }: Action): boolean {
  let [mine, theirs] = [lifted(a, b.depth), lifted(b, a.depth)];
  while (mine.outer !== theirs.outer) [mine, theirs] = [mine.outer as Position, theirs.outer as Position];
  return mine.before(mine.index, theirs.index);
}

/** Whether `other` may go ahead although `action` failed. */
export function survivesFailure(other: Action, { optional }: Action): boolean {
  return optional !== undefined && lifted(other.position, optional.depth) !== optional;
}

function lifted(position: Position, depth: number): Position {
  return position.depth > depth && position.outer ? lifted(position.outer, depth) : position;
}
