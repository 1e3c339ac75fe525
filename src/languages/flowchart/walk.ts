import type { Json, JsonObject } from "../../core/json.js";
import type { Exit, Workflow } from "./check.js";

/** A way through the chart, from its last node back. */
type Trail = { id: string; before?: Trail };

/** What lies ahead without passing a call. */
type Outlook = { calls: Map<string, Trail[]>; end?: Trail; closed: Exit[] };

/**
 * Where a run stands on a workflow. One tool may be on several nodes, so it can stand on several at once.
 * Only a call that succeeded moves it.
 */
export class Walk {
  readonly #workflow: Workflow;
  readonly #input: JsonObject;
  readonly #charted: Set<string | undefined>;
  #trails: Trail[] = [];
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
    return this.#outlook.end !== undefined;
  }

  /** The labels of the edges ahead that are closed. */
  get closed(): string[] {
    return [...new Set(this.#outlook.closed.map(({ label }) => label))];
  }

  /** Takes in a call that succeeded. One that is not next leaves the walk where it is. */
  advance(tool: string, result: Json): void {
    const trails = this.#outlook.calls.get(tool);
    if (!trails) return;
    this.#trails = trails;
    this.#result = result;
    this.#outlook = this.#look();
  }

  /** The ids of the nodes passed, up to the last call or on to an end. Between calls it is the shortest open way. */
  path({ toEnd = false } = {}): string[] {
    const ids: string[] = [];
    for (let at = (toEnd && this.#outlook.end) || this.#trails[0]; at; at = at.before) ids.push(at.id);
    return ids.reverse();
  }

  #look(): Outlook {
    const { nodes, starts } = this.#workflow;
    const outlook: Outlook = { calls: new Map(), closed: [] };
    const seen = new Set<string>();
    const queue = [...this.#trails];
    const enter = (id: string, before?: Trail) => {
      if (seen.has(id)) return;
      seen.add(id);
      const tool = nodes.get(id)?.tool;
      if (tool === undefined) queue.push({ id, before });
      else if (outlook.calls.has(tool)) outlook.calls.get(tool)?.push({ id, before });
      else outlook.calls.set(tool, [{ id, before }]);
    };
    if (this.#trails.length === 0) for (const id of starts) enter(id);
    for (const trail of queue) {
      const exits = nodes.get(trail.id)?.exits ?? [];
      if (exits.length === 0) outlook.end ??= trail;
      const open = this.#open(exits);
      for (const exit of exits) {
        if (open.has(exit)) enter(exit.to, trail);
        else outlook.closed.push(exit);
      }
    }
    return outlook;
  }

  /** A condition that cannot be evaluated opens neither its own edge nor the `otherwise` beside it. */
  #open(exits: Exit[]): Set<Exit> {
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
