// From the true state to a Markdown plan.
import { factKey, showFact } from "../../core/facts.js";
import type { Shortfall } from "../../core/outcome.js";
import { clip, showCall } from "../../core/show.js";
import type { Barred, Step } from "../../languages/domain/encode.js";
import type { Thing } from "../../languages/domain/moves.js";
import { route } from "../../languages/domain/route.js";
import type { Goal } from "../../languages/domain/setting.js";
import { writePlan } from "../../languages/plan/write.js";
import { groundFact } from "../../runtime/gate/contract.js";
import type { Run } from "../../runtime/run.js";
import { callSignature } from "../../runtime/writes/call.js";
import { MAX_PROBES, type Observation, observe } from "./observe.js";

/** A call of an earlier plan that was refused or failed. `mayPass` says that it threw, and so may work next time. */
export type Failure = Barred & { mayPass?: boolean };

const MAX_TRIES = 3;

/** `text` is `null` if the goal holds already. */
export type Draft = { text: string | null; isRetry?: boolean } | { reason: Shortfall; why: string };

type Brief = { goal: Goal; translates: boolean; failures: Failure[]; seconds: number };

/** It probes and searches against the clock, so use it inside `record`. */
export async function draft(run: Run, { goal, translates, failures, seconds }: Brief): Promise<Draft> {
  const seen = await observe(run, goal);
  if (!seen)
    return {
      reason: "limit",
      why: `Planning would take over ${MAX_PROBES} probes. Narrow the tools' schemas with enums.`,
    };
  const holding = new Set(seen.holding.map(factKey));
  // A false precondition explains a failure, and a new plan fixes it. Any other call is likely to fail again.
  const barred = failures.filter(({ tool: name, args }) => {
    const tool = run.toolbox.find(name);
    return tool?.requires.every(
      (pattern) => holding.has(factKey(groundFact(run, tool, pattern, args))) !== pattern.negated,
    );
  });
  const { signal } = run.execution;
  const search = (without: Barred[]) =>
    route(seen.setting, seen.holding, without, { seconds, signal }).catch((error) => {
      // The run has stopped, and will not keep this draft.
      if (signal.aborted) return { status: "limit", message: "", steps: [] };
      throw error;
    });
  let found = await search(barred);
  // With no other way, a call that threw is tried again.
  const tries = (call: Failure) => barred.filter((other) => callSignature(other) === callSignature(call)).length;
  const hopeless = barred.filter((call) => !call.mayPass || tries(call) >= MAX_TRIES);
  const isRetry = found.status === "unsolvable" && hopeless.length < barred.length;
  if (isRetry) found = await search(hopeless);
  if (found.status === "limit") return { reason: "limit", why: `The planner stopped. ${found.message}` };
  if (found.status === "unsolvable") return deadEnd(seen, barred);
  if (found.steps.length === 0) return { text: null };
  const facts = goal.facts.map((fact) => `\`${showFact(fact)}\``).join(", ");
  const closing = facts && `${translates ? "A model read the goal as these facts" : "The goal's facts"}: ${facts}.`;
  return { text: writePlan({ goal: run.goal || "Reach the goal", steps: stepsOf(found.steps), closing }), isRetry };
}

/** Only when nothing was barred or in doubt is the lack of a plan a proof. */
function deadEnd({ setting, doubts }: Observation, barred: Barred[]): Draft {
  const { goal, moves, leftOut } = setting;
  const wanted = clip([...goal.facts.map(showFact), ...goal.calls].join(", "), 500);
  if (barred.length > 0)
    return {
      reason: "failed",
      why: `No plan reaches ${wanted} without ${[...new Set(barred.map((call) => showCall(call)))].join(", ")}.`,
    };
  if (doubts.length > 0) return { reason: "failed", why: `No plan was found for ${wanted}, but ${doubts[0]}` };
  const unmade = goal.facts.filter(
    ({ name, negated }) =>
      !moves.some(({ ensures }) => ensures.some((fact) => fact.name === name && fact.negated === negated)),
  );
  const hint =
    unmade.length > 0 && leftOut.length === 0
      ? [`No contract ensures ${clip(unmade.map(showFact).join(", "), 300)}.`]
      : [];
  return {
    reason: "unsolvable",
    why: [`By the tools' contracts, no calls lead from the facts that hold to ${wanted}.`, ...hint, ...leftOut].join(
      " ",
    ),
  };
}

function stepsOf(steps: Step[]) {
  const ids = new Map(
    steps.filter(({ keepsResult }) => keepsResult).map(({ move }, at) => [move.tool.name, `result${at + 1}`]),
  );
  const source = (thing: Thing) =>
    "value" in thing
      ? JSON.stringify(thing.value)
      : `${ids.get(thing.from)}${thing.path.map((key) => (isWord(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("")}`;
  return steps.map(({ move: { tool, fixed }, args, keepsResult }) => {
    const all = [...args, ...Object.entries(fixed).map(([param, value]) => [param, { value }] as const)];
    const fields = all.map(([param, thing]) => `${isWord(param) ? param : JSON.stringify(param)}: ${source(thing)}`);
    const title = `Call ${tool.scriptName}${args.size > 0 ? ` with ${clip([...args.values()].map(source).join(", "), 100)}` : ""}`;
    return {
      title,
      keys: { id: keepsResult ? ids.get(tool.name) : undefined, call: `${tool.scriptName}({${fields.join(", ")}})` },
    };
  });
}

const isWord = (text: string) => /^[A-Za-z_$][\w$]*$/.test(text);
