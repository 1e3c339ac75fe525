// A Markdown file may be a plan with a picture in it, or a flowchart with a list beside it.
import { readPlan } from "../plan/read.js";
import { findCalls, type ToolName } from "./calls.js";
import { isFlowchart, readFlowchart } from "./read.js";

/** Whether the file is to be read as its flowchart, and not as a plan. */
export async function isMainlyFlowchart(text: string, tools: readonly ToolName[]): Promise<boolean> {
  if (![text, ...text.split(/^\s*(?:```|~~~).*$/m)].some(isFlowchart)) return false;
  const { steps, problems } = readPlan(text);
  if (steps.length === 0) return true;
  const hasKeys = steps.some(({ keys, steps: nested }) => Object.keys(keys).length + nested.length > 0);
  if (hasKeys || /^\s*(?:[-*+]|\d+[.)]) \[.\] /m.test(text)) return false;
  // Beside a plain list, a chart is more than a picture only if it names a tool.
  const { flowchart, problems: unread } = await readFlowchart(text);
  const { calls, mistyped } = findCalls(flowchart.nodes, tools);
  return calls.size + mistyped.length > 0 || (unread.length > 0 && problems.length === 0);
}
