// Whether a call may run: allow, ask or refuse. It runs no write and never waits for anyone.
import { asList } from "../../core/contracts.js";
import { errorMessage } from "../../core/errors.js";
import { type Fact, showFact } from "../../core/facts.js";
import type { JsonObject } from "../../core/json.js";
import { resolved, schemaProperties } from "../../core/schema.js";
import { paramNames, type ReadyRule, type ReadyTool } from "../../core/toolbox.js";
import type { Names } from "../../languages/program/expression.js";
import { groundFact } from "./contract.js";
import { contractNames } from "./expressions.js";
import { evaluate, type Facts, holds, UnknownFact } from "./probes.js";

export type DecisionReason = {
  /**
   * - `broken`: a precondition does not hold, or cannot be worked out.
   * - `unknown`: the source of facts cannot say whether it holds.
   * - `approval`: the contract's `approval` asks, or cannot be worked out.
   * - `trusted`: a trusted argument did not come from the user.
   * - `run`: the run asks, as it does after a denial or with `askBeforeWrites`.
   * - `invalid`: there is no such tool, or the arguments do not fit.
   */
  kind: "broken" | "unknown" | "approval" | "trusted" | "run" | "invalid";
  /** The rule as the contract writes it. */
  rule?: string;
  message: string;
};

export type Decision = { verdict: "allow" | "ask" | "refuse"; reasons: DecisionReason[] };

export type DecideOptions = {
  /** Facts that must hold besides the tool's own. */
  requires?: readonly Fact[];
  /** Whether these very arguments have been approved, so that only the preconditions are left. */
  approved?: boolean;
  /** Reasons to ask that do not come from the contract's rules. */
  demands?: readonly DecisionReason[];
};

/** `args` are parsed: they are what the tool would get. */
export async function decide(
  tool: ReadyTool,
  args: JsonObject,
  facts: Facts,
  { requires, approved, demands = [] }: DecideOptions = {},
): Promise<Decision> {
  const unmet = await checkPreconditions(tool, args, facts, { requires });
  if (unmet.length > 0) return { verdict: "refuse", reasons: unmet };
  const reasons = approved ? [] : [...demands, ...(await checkApproval(tool, args, facts))];
  return { verdict: reasons.length > 0 ? "ask" : "allow", reasons };
}

/** The preconditions that do not hold. Without `all` it stops at the first, as later ones may not make sense then. */
export async function checkPreconditions(
  tool: ReadyTool,
  args: JsonObject,
  facts: Facts,
  { requires = [], all }: { requires?: readonly Fact[]; all?: boolean } = {},
): Promise<DecisionReason[]> {
  const checks = [
    ...tool.preconditions.map((rule) => () => checkRule(tool, rule, args, facts)),
    ...requires.map((fact) => () => checkFact(fact, facts)),
  ];
  const reasons: DecisionReason[] = [];
  for (const check of checks) {
    const reason = await check();
    if (reason) reasons.push(reason);
    if (reason && !all) break;
  }
  return reasons;
}

async function checkRule(tool: ReadyTool, rule: ReadyRule, args: JsonObject, facts: Facts) {
  const { text, test, message, fact: pattern } = rule;
  if (!pattern) {
    const names = ruleNames(tool, args, facts);
    return judge(text, text, message, () => evaluate(facts, tool, test, args, names));
  }
  const renamed = pattern.terms.map((term) => "path" in term && whyRenamed(tool, args, term.path[0])).find(Boolean);
  if (renamed) return judge(text, text, message, () => Promise.reject(new Error(renamed)));
  const fact = groundFact(facts, tool, pattern, args);
  const absent = pattern.terms.find(
    (term, n) =>
      "path" in term &&
      term.path[0] === "input" &&
      fact.args[n] === null &&
      !paramNames(tool.schema.json).includes("input"),
  );
  if (!absent || !("path" in absent)) return checkFact(fact, facts, text, message);
  return judge(text, text, message, () => Promise.reject(new Error(`${absent.path.join(".")} was not given`)));
}

function ruleNames(tool: ReadyTool, args: JsonObject, { input }: Facts): Names {
  const names = contractNames(tool, args, { input });
  return (name) => {
    const why = whyRenamed(tool, args, name);
    if (why) throw new Error(why);
    return names(name);
  };
}

/** A parameter that every call has, but that a transform has moved, must not read as one that was left out. */
function whyRenamed({ schema: { json } }: ReadyTool, args: JsonObject, name = ""): string | undefined {
  if (Object.hasOwn(args, name)) return undefined;
  const properties = schemaProperties(json, json);
  if (!Object.hasOwn(properties, name) || Object.keys(args).every((key) => Object.hasOwn(properties, key)))
    return undefined;
  const isAlwaysThere =
    [json.required].flat().includes(name) || (resolved(properties[name], json).default ?? null) !== null;
  return isAlwaysThere
    ? `the tool gets no "${name}", as its schema renames it. Write the rule as a function`
    : undefined;
}

export function checkFact(fact: Fact, facts: Facts, rule = showFact(fact), message?: string) {
  const makers = facts.toolbox.establishers(fact).map(({ name }) => name);
  const hint = makers.length > 0 ? ` (${makers.join(" or ")} would make it true)` : "";
  const words = message ?? facts.toolbox.probes.get(fact.name)?.message;
  return judge(rule, showFact(fact), words, () => holds(facts, fact), hint);
}

async function judge(
  rule: string,
  shown: string,
  message: string | undefined,
  test: () => Promise<boolean>,
  hint = "",
): Promise<DecisionReason | undefined> {
  try {
    if (await test()) return undefined;
    return { kind: "broken", rule, message: message ?? `${shown} does not hold${hint}` };
  } catch (error) {
    const why = `${shown} could not be checked: ${errorMessage(error)}`;
    if (error instanceof UnknownFact) return { kind: "unknown", rule, message: why };
    return { kind: "broken", rule, message: message ? `${message} (${why})` : why };
  }
}

async function checkApproval(tool: ReadyTool, args: JsonObject, facts: Facts): Promise<DecisionReason[]> {
  for (const test of asList(tool.definition.approval)) {
    const rule = typeof test === "string" ? { rule: test } : {};
    try {
      const names = ruleNames(tool, args, facts);
      if (!(typeof test === "boolean" ? test : await evaluate(facts, tool, test, args, names))) continue;
      return [{ kind: "approval", ...rule, message: `It needs approval${rule.rule ? ` when ${test}` : ""}.` }];
    } catch (error) {
      // A test that cannot be made lets nothing through.
      const message = `Whether it needs approval could not be told: ${errorMessage(error)}`;
      return [{ kind: "approval", ...rule, message }];
    }
  }
  return [];
}

/** A refusal's reasons as a model reads them. */
export function showRefusal(reasons: readonly DecisionReason[]): string {
  const sentence = (text: string) => (/[.!?。]$/.test(text) ? text : `${text}.`);
  return reasons
    .map(({ kind, message }) => (kind === "broken" ? `A precondition fails: ${sentence(message)}` : sentence(message)))
    .join(" ");
}
