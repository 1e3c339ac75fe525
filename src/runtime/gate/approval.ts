// Whether a call waits for a person.
import { errorMessage } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Request } from "../execution/requests.js";
import type { RunScope } from "../run-scope.js";
import { getNestedWork } from "./execute.js";
import { contractNames, toolExpressions } from "./expressions.js";
import { untrusted } from "./provenance.js";

export function mayNeedApproval({ writes, definition }: ReadyTool): boolean {
  return writes || definition.approval !== undefined || definition.trusted !== undefined;
}

export async function approvalNeeded(
  run: RunScope,
  tool: ReadyTool,
  args: JsonObject,
  computedFrom?: Record<string, string[]>,
): Promise<Request | undefined> {
  const sources = untrusted(run, tool, args, computedFrom);
  const demand = tool.definition.approval === undefined ? undefined : await run.track(approvalDemand(run, tool, args));
  const reasons = Object.entries(sources ?? {}).map(
    ([name, from]) => `"${name}" must come from you, but came from ${from.join(" and ")}.`,
  );
  if (demand) reasons.push(demand);
  if (reasons.length > 0) return { kind: "approval", tool: tool.name, args, why: reasons.join(" "), sources };
  // An agent's own writes each ask for themselves.
  const byDefault = tool.writes && run.asksFirst && tool.definition.approval === undefined && !getNestedWork(tool);
  return byDefault
    ? { kind: "approval", tool: tool.name, args, why: "It is a write, and writes ask first." }
    : undefined;
}

async function approvalDemand(run: RunScope, tool: ReadyTool, args: JsonObject): Promise<string | undefined> {
  const { approval } = tool.definition;
  try {
    if (typeof approval === "string") {
      const met = toolExpressions(tool)?.approval?.evaluate(contractNames(tool, args, { input: run.input })) ?? true;
      return met ? `It needs approval when ${approval}.` : undefined;
    }
    return (typeof approval === "function" ? await approval(args) : approval) ? "It needs approval." : undefined;
  } catch (error) {
    // A test that cannot be made lets nothing through.
    return `Whether it needs approval could not be told: ${errorMessage(error)}`;
  }
}
