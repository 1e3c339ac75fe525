import { atomText, type Domain, PddlError, type Problem } from "../model.js";
import { readObjects, sectionsByName } from "./domain.js";
import { NUMERIC, readAtom, readBasicAtom, readCost, readFormula, type Scope } from "./formula.js";
import { choices, headOf, type Node, operands, quoted, readDefinition, unsupported } from "./syntax.js";

const SECTIONS = [":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"];

/** Reads a problem of `domain`, or throws a `PddlError`. */
export function parseProblem(text: string, domain: Domain): Problem {
  const { name, define, sections } = readDefinition(text, "problem");
  const named = sectionsByName(sections, SECTIONS);
  const itemsOf = (key: string) => named(key).flatMap(({ items }) => items.slice(1));
  const declared = new Map(domain.constants);
  readObjects(itemsOf(":objects"), domain, declared);
  for (const [object, { line }] of domain.undeclared) {
    if (declared.has(object)) continue;
    const reason = `Line ${line} of the domain uses "${object}", which is neither a constant nor an object.`;
    throw new PddlError(named(":objects")[0] ?? define, reason);
  }
  const scope: Scope = {
    domain,
    variables: new Map(),
    checkObject(node) {
      if (!declared.has(node.word))
        throw new PddlError(node, `There is no object ${quoted(node)}.${choices(declared.keys())}`);
    },
  };
  const [goal, second] = named(":goal");
  if (!goal || second) throw new PddlError(second ?? define, "A problem needs exactly one (:goal …).");
  return {
    name,
    domain,
    objects: new Map([...declared].map(([object, types]) => [object, withAncestors(types, domain)])),
    ...readInit(itemsOf(":init"), scope),
    goal: readFormula(operands(goal, 1)[0]!, scope),
    hasCosts:
      named(":metric").map(isCostMetric).includes(true) ||
      [...domain.actions.values()].some(({ costs }) => costs.length > 0),
  };
}

function withAncestors(types: string[], domain: Domain): Set<string> {
  const all = new Set(types).add("object");
  for (const type of all) for (const parent of domain.types.get(type)!) all.add(parent);
  return all;
}

function readInit(items: Node[], scope: Scope): Pick<Problem, "init" | "values"> {
  const derived = new Set(scope.domain.strata.flatMap(({ rules }) => rules.map(({ name }) => name)));
  const init: Problem["init"] = [];
  const values: Problem["values"] = new Map();
  for (const node of items.flatMap((item) => (headOf(item) === "and" ? item.items.slice(1) : item))) {
    const head = headOf(node);
    if (head === "=") {
      const [target, value] = operands(node, 2) as [Node, Node];
      const isTotal = (target.word || headOf(target)) === "total-cost";
      const { name, args } = isTotal ? { name: "total-cost", args: [] } : readAtom(target, scope, "function");
      values.set(atomText(name, args), readCost(value));
    } else if (head === "not") {
      // What is not listed is false already.
      readAtom(operands(node, 1)[0]!, scope);
    } else if (head === "at" && node.items[2]?.word === "") {
      throw unsupported(node, "Timed initial facts");
    } else init.push(readBasicAtom(node, scope, derived));
  }
  return { init, values };
}

/** With no durations, `total-time` is the number of steps. */
function isCostMetric(node: Node): boolean {
  const [direction, measure] = operands(node, 2) as [Node, Node];
  const name = measure.word || headOf(measure);
  if (direction.word === "minimize" && (name === "total-cost" || name === "total-time")) return name === "total-cost";
  throw unsupported(node, `${NUMERIC} and metrics other than "minimize (total-cost)"`);
}
