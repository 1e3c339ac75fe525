import { getNestedWork } from "../gate/nested.js";
import { Run } from "../run.js";
import { type Call, within } from "./call.js";

/** The calls to sub-agents and routines. Runs of the first release did not mark them. */
export function listDelegations({ state, toolbox }: Run): Call[] {
  return state.calls.writes.filter(({ nested, tool }) => nested || getNestedWork(toolbox.find(tool)));
}

/** `run`, with the tools of the sub-agent that made `write`, if one did. */
export function withOwnTools(run: Run, write: Call, delegations = listDelegations(run)): Run {
  const outers = delegations.filter((outer) => outer !== write && within(write.key, outer.key));
  const toolbox = outers.reduce((at, { tool }) => getNestedWork(at.find(tool))?.toolbox?.() ?? at, run.toolbox);
  return toolbox === run.toolbox ? run : Run.in(run, { toolbox, rootToolbox: run.scoped.rootToolbox ?? run.toolbox });
}
