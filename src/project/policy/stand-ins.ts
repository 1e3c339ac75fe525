// A config's tools live on servers that an audit must not start. So they are made up from what the policy says of them.
import { asList, type Policy } from "../../core/contracts.js";
import type { Tool } from "../../core/tool.js";
import { type ReadyTool, Toolbox } from "../../core/toolbox.js";
import { isPattern, withContracts } from "../../core/with-contracts.js";
import { listUses } from "./uses.js";

/** Takes the place of `*` in the name of a pattern's stand-in. */
export const ANY = "…";

const RESERVED = ["input", "result"];
const VALUE_METHODS = [String.prototype, Array.prototype, Number.prototype];

/** Each tool that the policy names or calls, and one for each pattern, so that a slip in it is found at once. */
export async function namedTools({ contracts = {}, probes }: Policy): Promise<Tool[]> {
  const named = Object.keys(contracts).map((name) => standIn(isPattern(name) ? name.replaceAll("*", ANY) : name));
  const draft = await Toolbox.of(withContracts(named, contracts), probes);
  const tools = new Map(named.map((tool) => [tool.name, tool]));
  const owners = [...draft.tools, ...draft.probes.values()];
  for (const owner of owners) {
    const uses = listUses(owner);
    const params = "params" in owner ? owner.params : [];
    const add = (given: string, effect?: "read") => {
      const name = draft.find(given)?.name ?? given;
      if (effect || !tools.has(name)) tools.set(name, { ...standIn(name), effect });
    };
    for (const name of uses.tools) add(name);
    for (const { path, takesObject } of uses.calls) {
      const name = path.join(".");
      const isMethod = path.length > 1 && !takesObject && VALUE_METHODS.some((kind) => (path.at(-1) ?? "") in kind);
      const isOwn = [...RESERVED, ...params].includes(path[0] ?? "") && path.length > 1;
      const isFunction = /^(holds|calls|within)$/.test(name) || draft.probes.has(name);
      // A rule may only read, so what it calls is a read unless its contract says otherwise.
      if (draft.find(name) || !(isMethod || isOwn || isFunction)) add(name, "read");
    }
  }
  return [...tools.values()];
}

export function standIn(name: string): Tool {
  return {
    name,
    input: { type: "object" },
    run() {
      throw new Error("An audit runs no tool.");
    },
  };
}

/** Gives each stand-in the parameters that its contract uses, so that a missing argument is `null`. */
export async function withParameters(standIns: Tool[], others: Tool[], policy: Policy): Promise<Tool[]> {
  const draft = await Toolbox.of(withContracts([...standIns, ...others], policy.contracts), policy.probes);
  return standIns.map((tool) => {
    const names = parametersUsed(draft.find(tool.name) as ReadyTool, draft).filter((name) => !RESERVED.includes(name));
    return { ...tool, input: { type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])) } };
  });
}

function parametersUsed(tool: ReadyTool, toolbox: Toolbox): string[] {
  const { values, calls } = listUses(tool);
  const facts = [...tool.requires, ...tool.ensures, ...asList(tool.lock)];
  const paths = [
    ...facts.flatMap(({ terms }) => terms.flatMap((term) => ("path" in term ? [term.path] : []))),
    ...values,
    ...calls.map(({ path }) => path).filter((path) => path.length > 1 && !toolbox.find(path.join("."))),
  ];
  return [...paths.map(([root = ""]) => root), ...(tool.definition.trusted ?? [])];
}
