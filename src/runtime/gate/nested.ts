// Tools whose work is part of the run itself: a built-in tool, a sub-agent or a routine.
import type { Json, JsonObject } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import type { RunScope } from "../run-scope.js";

export type NestedWork = {
  /** It may pause, and is replayed like a strategy. `run` has the key of the call, and `sources` are a program's. */
  work(run: RunScope, args: JsonObject, sources?: Record<string, string[]>): Promise<Json> | Json;
  /** For work with tools of its own. `resolve` is called before a run starts, and `toolbox` gives them from then on. */
  resolve?(): Promise<Toolbox>;
  toolbox?(): Toolbox | undefined;
  isRoutine?: true;
  /** The names of the tools that a routine calls. */
  tools?: readonly string[];
};

export const NESTED = Symbol.for("surefoot.nested");

export function getNestedWork(tool: ReadyTool | undefined): NestedWork | undefined {
  return (tool?.definition as (Tool & { [NESTED]?: NestedWork }) | undefined)?.[NESTED];
}

export function isRoutine(tool: ReadyTool): boolean {
  return getNestedWork(tool)?.isRoutine === true;
}

/** Whether `routine` is a routine that calls the tool with this name. */
export function routineCalls(routine: ReadyTool | undefined, name: string): boolean {
  return getNestedWork(routine)?.tools?.includes(name) === true;
}
