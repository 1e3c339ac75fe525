// A log as a source of facts for the gate's rules.
import type { Json, JsonObject } from "../../core/json.js";
import { showCall } from "../../core/show.js";
import { type ReadyTool, type Toolbox, wireSpelling } from "../../core/toolbox.js";
import { factChanges, missedExpectation } from "../../runtime/gate/contract.js";
import { type Facts, UnknownFact } from "../../runtime/gate/probes.js";
import type { LoggedCall } from "./conversation.js";
import { Evidence, type Lookup } from "./evidence.js";

type Standing = { result: Json; changed: { fact: string; held: boolean }[] };

export class LoggedFacts {
  readonly #input: JsonObject;
  readonly #evidence = new Evidence();
  readonly #known = new Set<string>();
  /** By the tool's name on the wire, which all of its spellings share. */
  readonly #standing = new Map<string, Map<LoggedCall, Standing>>();

  constructor(input: JsonObject) {
    this.#input = input;
  }

  /** What could be known when `call` was sent. `gaps` collects each read that a rule wanted and did not get. */
  before(call: LoggedCall, toolbox: Toolbox): Facts & { gaps: string[] } {
    const gaps: string[] = [];
    return {
      toolbox,
      input: structuredClone(this.#input),
      gaps,
      read: async (name, args) => {
        const tool = toolbox.find(name);
        if (tool?.writes) throw new Error(`${name} is a write, and a probe may only read`);
        const found = this.#evidence.lookUp(wireSpelling(tool?.name ?? name), args, call.sent);
        if ("value" in found) return structuredClone(found.value);
        gaps.push(showGap(showCall({ tool: name, args }), found));
        throw new UnknownFact(gaps.at(-1));
      },
      known: (key) => this.#known.has(key),
      calls: (tool) =>
        [...(this.#standing.get(wireSpelling(tool)) ?? [])].map(([{ args }, { result }]) => ({ args, result })),
    };
  }

  /** Takes in the next call, whatever its verdict: it did run. */
  add(call: LoggedCall, tool: ReadyTool | undefined): { writes: boolean; failed: boolean } {
    const { args, result } = call;
    const name = wireSpelling(tool?.name ?? call.tool);
    const run = { input: this.#input };
    const writes = tool?.definition.effect ? tool.writes : !call.isRead;
    const missed = tool && result?.failed === false && missedExpectation(run, tool, args, result.value) !== undefined;
    const failed = Boolean(result?.failed || missed);
    if (writes) this.#evidence.addWrite(call);
    else if (!call.garbled) this.#evidence.addRead(name, call, failed);
    const succeeded = result !== undefined && !failed;
    if (call.undoes && succeeded) this.#takeBack(call.undoes);
    // A write that missed its `expect`, or whose result was not logged, may still have changed the world.
    if (call.aside || call.garbled || !(writes ? !result?.failed : succeeded)) return { writes, failed };

    const { adds = [], deletes = [] } = tool && succeeded ? factChanges(run, tool, args, result.value) : {};
    const changed = [...deletes, ...adds].map((fact) => ({ fact, held: this.#known.has(fact) }));
    for (const fact of deletes) this.#known.delete(fact);
    for (const fact of adds) this.#known.add(fact);
    const standing = this.#standing.get(name) ?? new Map<LoggedCall, Standing>();
    if (!call.undoes) this.#standing.set(name, standing.set(call, { result: result?.value ?? null, changed }));
    return { writes, failed };
  }

  #takeBack(write: LoggedCall): void {
    for (const standing of this.#standing.values()) {
      for (const { fact, held } of standing.get(write)?.changed ?? []) this.#known[held ? "add" : "delete"](fact);
      standing.delete(write);
    }
  }
}

function showGap(read: string, gap: Exclude<Lookup, { value: Json }>): string {
  if (gap.missing === "outdated") return `${gap.by.tool} may have outdated ${read}, which the agent did not read again`;
  return gap.missing === "failed"
    ? `The agent's read of ${read} had failed`
    : `The agent never read ${read} before this call`;
}
