// A step's own `undo`, which was written for the arguments in the plan.
import { canonical, type Json, type JsonObject } from "../../core/json.js";
import { showCall } from "../../core/show.js";
import type { Step } from "../../languages/plan/steps.js";
import type { Run } from "../../runtime/run.js";
import type { Call } from "../../runtime/writes/call.js";
import { evaluateArguments, type Frame, withResult } from "./frame.js";

export function noteStepUndo(run: Run, name: string, step: Step, made: Call, frame: Frame): void {
  if (!step.undo) return;
  const back = evaluateArguments(step.undo, withResult(step, made.value, frame));
  if ("why" in back) {
    run.note(`${name}/no-undo`, { type: "warning", text: `${showCall(made)} cannot be undone: ${back.why}` });
    // A rollback must not pass over it as if it had no undo.
    const doubt = `This is to undo ${showCall(made)}, but its arguments could not be worked out: ${back.why}`;
    if (!run.toolbox.find(made.tool)?.definition.undo) run.undoable(made, step.undo.tool, {}, doubt);
    return;
  }
  const write = run.state.calls.original(made);
  const own = name === "else" && step.call ? evaluateArguments(step.call, frame) : undefined;
  const meant = own && "value" in own ? own.value : write.asked;
  const followed = meant ? followEdit(back.value, meant, write.written ?? write.args) : back.value;
  // An undo that takes all that matters from the result is right whatever the arguments were.
  const usesResult = step.undo.args.names.some((used) => used === "result" || used === step.id);
  const isOtherTool = own && run.toolbox.find(step.call?.tool ?? "")?.name !== write.tool;
  // The call of a sub-agent or a routine is as good as edited once one of its own writes is.
  const edited = [write, ...run.state.calls.within(write)].find(({ asked }) => asked);
  const isStale =
    (edited && edited !== write) ||
    ((edited || isOtherTool) && !usesResult) ||
    canonical(followed) !== canonical(back.value);
  // A fallback's own contract knows better than an undo that was written for the step's call.
  if (own && isStale && run.toolbox.find(write.tool)?.definition.undo) return;
  const how = edited ? "was edited after the plan's undo was written" : "ran in place of the step's own call";
  const doubt = `This is to undo ${showCall(edited ?? write)}, which ${how}. Check its arguments.`;
  run.undoable(made, step.undo.tool, followed, isStale ? doubt : undefined);
}

/** The undo's arguments, with each value that the edit replaced changed likewise. It is a guess, for the approver. */
function followEdit(undo: JsonObject, asked: JsonObject, edited: JsonObject): JsonObject {
  const changes = new Map(Object.entries(asked).map(([key, value]) => [canonical(value), edited[key]]));
  const follow = (value: Json): Json => {
    const changed = changes.get(canonical(value));
    if (changed !== undefined || typeof value !== "object" || value === null) return changed ?? value;
    if (Array.isArray(value)) return value.map(follow);
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, follow(part)]));
  };
  return Object.fromEntries(Object.entries(undo).map(([key, value]) => [key, follow(value)]));
}
