// What is wrong with a config, in a user's words. Values are never quoted, as one may be a key.
import type * as z from "zod";
import type { Contract, Probe } from "../../core/contracts.js";
import { errorMessage } from "../../core/errors.js";
import { parseFact, readFact } from "../../core/facts.js";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import { parseCall, parseExpression } from "../../languages/program/expression.js";
import { withNotAsOperator } from "../../runtime/gate/expressions.js";
import { configJsonSchema } from "./schema.js";
import type { Fault, Path } from "./source.js";

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

export function schemaFaults(issues: readonly z.core.$ZodIssue[], above: Path = []): Fault[] {
  return issues.flatMap((issue): Fault[] => {
    const path = [...above, ...issue.path];
    const must = (what: string) => [{ path, message: `${path.join(".") || "The config"} must be ${what}.` }];
    switch (issue.code) {
      case "unrecognized_keys":
        return issue.keys.map((key) => ({
          path: [...path, key],
          message: `Unknown key "${key}"${path.length > 0 ? ` in ${path.join(".")}` : ""}.${suggest(key, keysAt(path))}`,
        }));
      case "invalid_union": {
        const kinds = issue.errors.map(
          ([first]) => first?.code === "invalid_type" && !first.path.length && first.expected,
        );
        const meant = issue.errors[kinds.indexOf(false)];
        return meant ? schemaFaults(meant, path) : must(kinds.map((kind) => KINDS[String(kind)] ?? kind).join(", or "));
      }
      case "invalid_type":
        return must(KINDS[issue.expected] ?? issue.expected);
      case "invalid_value":
        if (issue.values.every((value) => typeof value === "number"))
          return must(`the number ${issue.values.join(" or ")}`);
        return must(`one of: ${issue.values.join(", ")}`);
      case "too_small":
        return must(issue.origin === "string" ? "filled in" : `above ${issue.minimum}`);
      case "too_big":
        return must(`at most ${issue.maximum}`);
      default:
        return [{ path, message: `${path.join(".")} ${issue.message}.` }];
    }
  });
}

function keysAt(path: Path): string[] {
  const objectIn = (node: Json | undefined): JsonObject =>
    [node, ...(isObject(node) && Array.isArray(node.anyOf) ? node.anyOf : [])]
      .filter(isObject)
      .find(({ type }) => type === "object") ?? {};
  let node = objectIn(configJsonSchema() as Json);
  for (const step of path) {
    // A list of rules takes the same keys as one rule alone.
    if (typeof step === "number") continue;
    node = objectIn(isObject(node.properties) ? node.properties[String(step)] : node.additionalProperties);
  }
  const properties = Object.entries(isObject(node.properties) ? node.properties : {});
  return properties.filter(([, part]) => isObject(part) && part.description !== "Ignored").map(([key]) => key);
}

const parseRule = (source: string) => parseExpression(withNotAsOperator(source));

/** Facts and expressions that cannot be read. They are found here, where their lines are known. */
export function contractFaults(
  section: string,
  tools: Record<string, Contract>,
  probes: Record<string, Probe>,
): Fault[] {
  const faults: Fault[] = [];
  const check = (path: Path, parse: (text: string) => unknown, text: unknown) => {
    try {
      if (typeof text === "string") parse(text);
    } catch (error) {
      faults.push({ path, message: `${path.slice(0, 3).join(".")}: ${errorMessage(error)}` });
    }
  };
  for (const [name, contract] of Object.entries(tools)) {
    for (const [index, one] of (contract.requires ?? []).entries()) {
      check(
        [section, name, "requires", index],
        (text) => readFact(text) ?? parseRule(text),
        typeof one === "object" ? one.rule : one,
      );
    }
    for (const [index, fact] of (contract.ensures ?? []).entries())
      check([section, name, "ensures", index], parseFact, fact);
    check([section, name, "lock"], parseFact, contract.lock);
    for (const key of ["expect", "approval"] as const) check([section, name, key], parseRule, contract[key]);
    check([section, name, "undo"], parseCall, contract.undo);
  }
  for (const [fact, test] of Object.entries(probes)) {
    check(["probes", fact], parseFact, fact);
    check(["probes", fact], parseRule, typeof test === "object" ? test.test : test);
  }
  return faults;
}
