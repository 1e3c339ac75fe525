import type { Json, JsonObject } from "../../core/json.js";
import { addTo } from "../../core/maps.js";
import type { Exit, Workflow } from "./check.js";

/** What lies ahead without passing a call. `calls` has the ids of each tool's nodes. */
type Outlook = { calls: Map<string, string[]>; canEnd: boolean; open: Exit[]; closed: Exit[] };

/**
 * Where a run stands on a workflow. One tool may be on several nodes, so it can stand on several at once.
 * Only a call that succeeded moves it.
 */
export class Walk {
  readonly #workflow: Workflow;
  readonly #input: JsonObject;
  readonly #charted: Set<string | undefined>;
  #places: string[] = [];
  #result: Json = null;
  #outlook: Outlook;

  constructor(workflow: Workflow, input: JsonObject = {}) {
    this.#workflow = workflow;
    this.#input = input;
    this.#charted = new Set([...workflow.nodes.values()].map(({ tool }) => tool));
    this.#outlook = this.#look();
  }

  isCharted(tool: string): boolean {
    return this.#charted.has(tool);
  }

  /** The charted tools that may be called now. */
  get next(): string[] {
    return [...this.#outlook.calls.keys()];
  }

  get canEnd(): boolean {
    return this.#outlook.canEnd;
  }

  /** The edges ahead that are open, the nearest first. */
  get open(): readonly Exit[] {
    return this.#outlook.open;
  }

  /** The labels of the edges ahead that are closed. */
  get closed(): string[] {
    return [...new Set(this.#outlook.closed.map(({ label }) => label))];
  }

  /** Takes in a call that succeeded. One that is not next leaves the walk where it is. */
  advance(tool: string, result: Json): void {
    const places = this.#outlook.calls.get(tool);
    if (!places) return;
    this.#places = places;
    this.takeResult(result);
  }

  /** Whether the way on depends on the last call's result. */
  get needsResult(): boolean {
    const { open, closed } = this.#outlook;
    const reads = ({ condition }: Exit) =>
      condition.kind === "expression" && condition.expression.names.includes("result");
    return open.some(reads) || closed.some(reads);
  }

  takeResult(result: Json): void {
    this.#result = result;
    this.#outlook = this.#look();
  }

  #look(): Outlook {
    const { nodes, starts } = this.#workflow;
    const outlook: Outlook = { calls: new Map(), canEnd: false, open: [], closed: [] };
    const seen = new Set<string>();
    const queue = [...this.#places];
    const enter = (id: string) => {
      if (seen.has(id)) return;
      seen.add(id);
      const tool = nodes.get(id)?.tool;
      if (tool === undefined) queue.push(id);
      else addTo(outlook.calls, tool, id);
    };
    if (this.#places.length === 0) for (const id of starts) enter(id);
    for (const id of queue) {
      const exits = nodes.get(id)?.exits ?? [];
      if (exits.length === 0) outlook.canEnd = true;
      const open = this.#findOpen(exits);
      for (const exit of exits) {
        outlook[open.has(exit) ? "open" : "closed"].push(exit);
        if (open.has(exit)) enter(exit.to);
      }
    }
    return outlook;
  }

  /** A condition that cannot be evaluated opens neither its own edge nor the `otherwise` beside it. */
  #findOpen(exits: Exit[]): Set<Exit> {
    const values: JsonObject = { result: this.#result, input: this.#input };
    const open = new Set(exits.filter(({ condition }) => condition.kind === "prose"));
    let allFalse = true;
    for (const exit of exits) {
      if (exit.condition.kind !== "expression") continue;
      try {
        if (!exit.condition.expression.evaluate((name) => (Object.hasOwn(values, name) ? values[name] : undefined)))
          continue;
        open.add(exit);
        allFalse = false;
      } catch {
        allFalse = false;
      }
    }
    for (const exit of exits) if (allFalse && exit.condition.kind === "otherwise") open.add(exit);
    return open;
  }
}
