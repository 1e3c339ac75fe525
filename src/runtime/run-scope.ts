import type { JsonObject } from "../core/json.js";
import type { Limits } from "../core/limits.js";
import type { ReadyTool, Toolbox } from "../core/toolbox.js";
import type { Execution } from "./execution/execution.js";
import type { RunState } from "./execution/state.js";
import type { Scope } from "./scope.js";

/** One scope of a run, without its effects. The gate, the model call and the audit need no more than this. */
export class RunScope {
  readonly execution: Execution;
  /** What the keys of this scope's effects start with. */
  readonly key: string;
  /** What holds in this scope: its tools, model, rules and requirements. */
  readonly scoped: Scope;

  constructor(execution: Execution, key: string, scoped: Scope) {
    this.execution = execution;
    this.key = key;
    this.scoped = scoped;
  }

  get id(): string {
    return this.execution.id;
  }

  /** What the user asked for last. */
  get goal(): string {
    return this.scoped.goal;
  }

  get input(): JsonObject {
    return this.state.settings.input;
  }

  /** What a plan or program reads as `input`. Only `input` itself is trusted. */
  get scriptInput(): JsonObject {
    return this.scoped.arguments ? { ...this.input, ...this.scoped.arguments } : this.input;
  }

  get limits(): Limits {
    return this.execution.options.limits;
  }

  get toolbox(): Toolbox {
    return this.scoped.toolbox;
  }

  /** The tools that a model may be shown here. */
  get tools(): ReadyTool[] {
    return this.toolbox.tools.filter((tool) => !tool.definition.hidden && this.allows(tool));
  }

  /** Whether a write waits for approval by default here, and so a plan that writes waits for review. */
  get asksFirst(): boolean {
    return this.state.settings.askBeforeWrites && !this.scoped.approved;
  }

  /** During a replay this already holds the future, so a decision that reads it belongs inside `record`. */
  get state(): RunState {
    return this.execution.state;
  }

  allows(tool: ReadyTool): boolean {
    return this.scoped.filters.every((allowed) => allowed(tool));
  }

  keyOf(name: string): string {
    return this.key ? `${this.key}/${name}` : name;
  }

  /** Keeps the run from pausing during slow work that is no effect, such as loading a module. */
  track<T>(work: PromiseLike<T> | T): Promise<T> {
    return this.execution.track(work);
  }
}
