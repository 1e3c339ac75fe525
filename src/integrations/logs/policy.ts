// Finds the contract of a tool that a log names.
import { resolveAgent } from "../../agent.js";
import type { Policy } from "../../core/contracts.js";
import type { Tool } from "../../core/tool.js";
import { type ReadyTool, type Toolbox, wireSpelling } from "../../core/toolbox.js";
import { isPattern, matchesPattern } from "../../core/with-contracts.js";
import { namedTools, standIn, withParameters } from "../../project/policy/stand-ins.js";

export type Found = { tool: ReadyTool; toolbox: Toolbox };

/** A model can make names up without end. */
const MAX_REMEMBERED = 200;

export class LogPolicy {
  readonly #policy: Policy;
  readonly #tools: Tool[];
  readonly #toolbox: Toolbox;
  /** The tools that only a pattern covers. */
  readonly #matched = new Map<string, Found>();

  private constructor(policy: Policy, tools: Tool[], toolbox: Toolbox) {
    this.#policy = policy;
    this.#tools = tools;
    this.#toolbox = toolbox;
  }

  /** `tools` are those of a config module. They are never run. */
  static async of({ tools: given = [], ...policy }: Policy & { tools?: Tool[] }): Promise<LogPolicy> {
    const tools = given.length > 0 ? given : await withParameters(await namedTools(policy), [], policy);
    return new LogPolicy(policy, tools, (await resolveAgent({ ...policy, tools })).toolbox);
  }

  /** Gives `undefined` for a tool of which the policy says nothing. */
  async find(logged: string): Promise<Found | undefined> {
    const tool = this.#toolbox.find(logged) ?? this.#toolbox.find(wireSpelling(logged));
    if (tool) return { tool, toolbox: this.#toolbox };
    const known = this.#matched.get(logged);
    if (known) return known;
    const patterns = Object.keys(this.#policy.contracts ?? {}).filter(isPattern);
    const matching = patterns.filter((one) => matchesPattern(one, logged) || matchesPattern(onWire(one), logged));
    if (matching.length === 0) return undefined;
    const name = matching.reduce(respell, logged);
    const tools = [...(await withParameters([standIn(name)], this.#tools, this.#policy)), ...this.#tools];
    const { toolbox } = await resolveAgent({ ...this.#policy, tools });
    if (this.#matched.size >= MAX_REMEMBERED) this.#matched.clear();
    return this.#matched.set(logged, { tool: toolbox.find(name) as ReadyTool, toolbox }).get(logged);
  }
}

const onWire = (pattern: string) => pattern.replace(/[^A-Za-z0-9_*-]/g, "_");

/** Takes a name on the wire back to a pattern's spelling: `order_refund` and `order.*` give `order.refund`. */
function respell(name: string, pattern: string): string {
  if (matchesPattern(pattern, name)) return name;
  const parts = pattern.split("*");
  let [spelt, at] = [name, 0];
  for (const [n, part] of parts.entries()) {
    at = n === parts.length - 1 ? name.length - part.length : onWire(name).indexOf(onWire(part), at);
    spelt = spelt.slice(0, at) + part + spelt.slice(at + part.length);
    at += part.length;
  }
  return spelt;
}
