// Holds a plan against its tools' contracts and the run's requirements, and words what is wrong and how to fix it.
import { type Fact, type FactPattern, factKey, goalFact, readFact, showPattern } from "../../core/facts.js";
import { suggest } from "../../core/nearest.js";
import { whyNeverTrue } from "../../core/never-true.js";
import type { Report } from "../../core/problem.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { type Action, called, type Given, layOut, precedes } from "./actions.js";
import { everyStep, type Step } from "./steps.js";
import { type Claim, claimOf } from "./terms.js";
import { type Flaw, Truth } from "./truth.js";
import { writeCall } from "./write.js";

export type CheckOptions = Given & {
  /** Tools that the run must call, and facts that must hold at its end. */
  require?: readonly string[];
  /** Narrows the tools that the plan may name. */
  allows?: (tool: ReadyTool) => boolean;
  /** The facts that hold at the start, as `factKey` spells them. */
  facts?: Iterable<string>;
  /** For a sub-agent's plan: the tools of the whole run, which can establish facts too. */
  rootToolbox?: Toolbox;
  /** The most model calls that a run may make. */
  turns?: number;
};

const MAX_SUGGESTIONS = 5;

export async function checkContracts(steps: Step[], toolbox: Toolbox, options: CheckOptions, report: Report) {
  const { require = [] } = options;
  const all = [...everyStep(steps)];
  const stated = all.some(({ requires }) => requires) || toolbox.tools.some(({ requires }) => requires.length > 0);
  if (!stated && require.length === 0) return;

  for (const { requires = [], lines, line } of all) {
    for (const fact of requires.filter(({ negated }) => negated)) {
      const why = whyNeverTrue(fact.name, fact.terms.length, toolbox, options.rootToolbox);
      const message = `This step requires ${showPattern(fact)}, which would always hold: ${why}`;
      if (why) report.problems.push({ code: "unknown-name", line: lines.requires ?? line, message });
    }
  }

  const goals = require.map((text) => ({ text, fact: parseGoal(text, toolbox) }));
  const patterns = goals.flatMap(({ fact }) => fact ?? []);
  const { actions, end, unjudged } = layOut(steps, toolbox, patterns, options);
  const start = new Set(options.facts);
  const truth = new Truth(actions, start, !all.some(({ after }) => after));
  const warn = (line: number, why: string) => report.warnings.push({ line, message: `Not judged: ${why}` });
  let suggestions = 0;

  async function remedy(at: Action, need: Claim): Promise<string> {
    const tools = toolbox.establishers(need).map(({ scriptName }) => scriptName);
    if (tools.length === 0) return "No tool's contract establishes it, and no probe tests it.";
    const planner = need.ground && suggestions++ < MAX_SUGGESTIONS ? await import("../domain/suggest.js") : undefined;
    const calls = await planner?.missingSteps(toolbox, holdingAt(at, actions, start, truth), [factOf(need)]);
    const where = at === end ? "Add" : "Before it, add";
    if (!calls?.length) return `${where} a step that calls ${tools.join(" or ")}.`;
    const written = calls.map(({ tool, args }) => writeCall(toolbox.find(tool)?.scriptName ?? tool, args));
    return `${where} ${calls.length > 1 ? "steps that call" : "a step that calls"} ${written.join(", then ")}.`;
  }

  for (const { line } of unjudged) warn(line, "loops nest too deep here to tell whether one round spoils another.");
  for (const action of actions) {
    const tool = toolbox.find(action.tool ?? "");
    for (const [n, need] of action.needs.entries()) {
      const probed = toolbox.probes.has(need.name);
      if (!probed && !truth.flaw(action, need, "worst")) continue;
      const fact = shown(need, (tool?.requires ?? action.step.requires)?.[n]);
      const flaw = probed ? undefined : truth.flaw(action, need, "best");
      if (!flaw) {
        warn(action.line, `${fact} ${probed ? "is probed" : "depends on what is known only"} when the step runs.`);
        continue;
      }
      const { code, why, fix } = explain(action, flaw);
      const message = `${tool?.scriptName ?? "This step"} needs ${fact}, ${why} ${fix ?? (await remedy(action, need))}`;
      report.problems.push({ code, line: action.line, message });
    }
  }

  for (const { text, fact } of goals) {
    const unmet = (message: string) => report.problems.push({ code: "unmet-goal", line: end.line, message });
    const need = fact && claimOf(fact, () => ({ value: null }));
    if (!need) {
      const names = toolbox.tools.map(({ name }) => name);
      unmet(`The run requires "${text}", which is neither a tool nor a fact.${suggest(text, names)}`);
    } else if (toolbox.probes.has(need.name)) {
      warn(end.line, `the goal ${text} is probed when the run ends.`);
    } else if (!truth.possible(end, need)) {
      const fix = toolbox.find(text) ? "Add a step that calls it." : await remedy(end, need);
      unmet(`The run requires ${text}, and this plan cannot end with that met. ${fix}`);
    } else if (truth.flaw(end, need, "worst")) {
      warn(end.line, `whether the plan meets the requirement ${text} depends on how its steps turn out.`);
    }
  }
}

function parseGoal(text: string, toolbox: Toolbox): FactPattern | undefined {
  const tool = toolbox.find(text);
  if (tool) return called(tool.name);
  const pattern = readFact(text);
  return pattern && { ...pattern, terms: goalFact(pattern).args.map((value) => ({ value })) };
}

function explain(at: Action, { threat, helper }: Flaw) {
  const unordered = (a: Action, b: Action) => !precedes(a, b) && !precedes(b, a);
  const name = ({ step }: Action) => step.id ?? `the step on line ${step.line} (give it an id)`;
  if (threat && unordered(threat, at)) {
    const why = `but line ${threat.line} undoes that, and nothing puts the two in order.`;
    return { code: "conflict", why, fix: `Make line ${threat.step.line} run "after" ${name(at)}.` } as const;
  }
  const code = "unmet-precondition";
  if (threat) {
    const when = threat.standIn ? " in another round" : "";
    return { code, why: `but line ${threat.line} undoes that${when}, and nothing surely restores it.` } as const;
  }
  if (!helper || precedes(at, helper)) return { code, why: "which no step before it establishes." } as const;
  if (unordered(helper, at)) {
    const why = `which line ${helper.line} (${helper.tool ?? "open"}) establishes, but this step does not wait for it.`;
    return { code, why, fix: `Make it run "after" ${name(helper)}.` } as const;
  }
  return { code, why: `which line ${helper.line} establishes only if it runs and succeeds.` } as const;
}

/** Values where they are known, and the contract's own words where they are not. */
function shown({ name, negated, args }: Claim, pattern: FactPattern | undefined): string {
  const terms = args.map((arg, n) => ("value" in arg ? arg : (pattern?.terms[n] ?? { path: ["…"] })));
  return showPattern({ name, negated, terms });
}

function factOf({ name, negated, args }: Claim): Fact {
  return { name, negated, args: args.map((arg) => ("value" in arg ? arg.value : null)) };
}

function holdingAt(at: Action, actions: Action[], start: Set<string>, truth: Truth): Fact[] {
  const given = [...start].flatMap((key) => {
    const [name, args] = [key.slice(0, key.indexOf("(")), key.slice(key.indexOf("(") + 1, -1)];
    const terms = (JSON.parse(`[${args}]`) as Fact["args"]).map((value) => ({ value }));
    return claimOf({ name, terms, negated: false }, () => ({ value: null }));
  });
  const added = actions.flatMap(({ effects, tool = "" }) => effects.filter(({ name }) => name !== called(tool).name));
  const claims = [...given, ...added].filter(({ ground, negated }) => ground && !negated);
  const distinct = new Map(claims.map((claim) => [factKey(factOf(claim)), claim]));
  return [...distinct.values()].filter((claim) => !truth.flaw(at, claim, "worst")).map(factOf);
}
