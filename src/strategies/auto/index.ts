import { readFact } from "../../core/facts.js";
import { isObject } from "../../core/json.js";
import { isSmall, type Model } from "../../core/model.js";
import { checkOptionNames } from "../../core/options.js";
import type { Shortfall } from "../../core/outcome.js";
import { clip } from "../../core/show.js";
import type { Ending } from "../../runtime/ending.js";
import { isRoutine } from "../../runtime/gate/nested.js";
import { extractJson } from "../../runtime/model/reply.js";
import type { Run, Strategy } from "../../runtime/run.js";
import { settleReplaced } from "../../runtime/writes/replace.js";
import { formal } from "../formal/index.js";
import { listCandidates } from "../grounded/candidates.js";
import { grounded } from "../grounded/index.js";
import { isScorer } from "../grounded/scorer.js";
import { hybrid } from "../hybrid/index.js";
import { plan } from "../plan/index.js";
import { program, programFrom } from "../program/index.js";
import { react } from "../react/index.js";
import type { Handover } from "./open.js";

const STRATEGIES = { react, plan, hybrid, program, formal, grounded };

type Name = keyof typeof STRATEGIES;
type Choice = { strategy: Name; why: string };

/** What takes over from each. Nothing follows a sealed program, since any other strategy would show the model its results. */
const NEXT: Partial<Record<Name, Name>> = { formal: "plan", grounded: "react", react: "plan", plan: "hybrid" };

/** After a limit, a concession or a failed audit, another strategy would only spend more on the same end. */
const ESCALATES: readonly Shortfall[] = ["stuck", "failed", "invalid", "unsolvable"];

/** What the model chooses among, when no rule decides. */
const SUITS = {
  react: "a question, a conversation, or a search where each step depends on the last",
  plan: "a known routine, whose steps can all be written down now",
  hybrid: "a long task of several parts, in a world that may surprise",
  program:
    "the same work on many items, or content from strangers, such as mail or web pages, together with writes that could do harm",
};

const SYSTEM = `You pick the way to work on a goal. Do not work on it.
${Object.entries(SUITS)
  .map(([name, suits]) => `- ${name}: ${suits}`)
  .join("\n")}
Reply with JSON alone: {"strategy": "its name"}`;

const FORM = {
  schema: { type: "object", properties: { strategy: { enum: Object.keys(SUITS) } }, required: ["strategy"] },
  calls: false,
};

/** The model scores every candidate at every step, so with more than these a loop is quicker. */
const MAX_GROUNDED = 100;

export type AutoOptions = {
  /** A model that picks, in a call of its own. Without it the agent's model chooses as it starts on the work. */
  model?: Model;
};

/** Picks a strategy from the goal, the tools and their contracts, and moves on to another if it gets stuck. */
export function auto(options: AutoOptions = {}): Strategy {
  checkOptionNames("auto has no option", options, ["model"]);
  const { model } = options;
  return async (run) => {
    const ruled = await run.record("rule", () => byRule(run));
    // A run of the first release asked the agent's own model.
    const asks = model !== undefined || run.state.asks.has(run.keyOf("choose/ask"));
    const isOpen = !ruled && !asks;
    let choice = ruled ?? (asks ? await byModel(run.scope("choose", { model })) : byDefault(run));
    let feedback: string | undefined;
    for (let n = 1; ; n++) {
      const { strategy } = run.note(`choice-${n}`, { type: "choice", ...choice });
      const attempt = run.scope(strategy, n > 1 ? { fresh: true, feedback, reuse: run.key } : undefined);
      const mayHandOver = isOpen && n === 1 && !isSmall(run.scoped.model);
      const ending = mayHandOver
        ? await (await run.track(import("./open.js"))).workOrHandOver(attempt, listRoutines(run))
        : await STRATEGIES[strategy]()(attempt);
      if (!("status" in ending)) return takeOver(run, attempt, ending);
      const next = strategy === "formal" && guardedWrite(run) ? "program" : NEXT[strategy];
      if (ending.status === "done" || !ESCALATES.includes(ending.reason) || !next || !run.scoped.model) return ending;
      if (await run.record(`denied-${n}`, () => attempt.wasDenied())) return ending;
      choice = { strategy: next, why: `${strategy} ended as ${ending.reason}, so ${next} takes over its writes.` };
      feedback = describeRemainder(ending.why);
    }
  };
}

function describeRemainder(why: string): string {
  return `An earlier try got no further. ${why}\nDo only what remains.`;
}

async function takeOver(run: Run, attempt: Run, { draft, unsealed }: Handover): Promise<Ending> {
  const why = `The model chose to do the ${unsealed ? "rest of the " : ""}work in a program.`;
  run.note("choice-2", { type: "choice", strategy: "program", why, ...(unsealed && { unsealed }) });
  // A model that has seen its own write may mean a second one, or may have written the whole job down again.
  const doubt = "An equal write ran before this program was written.";
  const scope = run.scope("program", {
    fresh: true,
    reuse: run.key,
    match: unsealed && ((_, [write]) => ({ write, doubt })),
  });
  if (!unsealed) return programFrom(draft)(scope);

  // There is no firewall to keep, so the model is shown the fault, which does more than a repair without it.
  const ending = await programFrom(draft, { revisions: 0 })(scope);
  // Its writer has read the refusals, so the program can correct a call that broke its schema.
  if (ending.status === "done") settleReplaced(run, scope, [{ key: attempt.key, foresaw: () => true }], "a program");
  if (ending.status === "done" || !ESCALATES.includes(ending.reason)) return ending;
  if (await run.record("denied-2", () => scope.wasDenied())) return ending;
  run.note("choice-3", {
    type: "choice",
    strategy: "react",
    why: "The program failed, so react takes over its writes.",
  });
  const { workByCalls } = await run.track(import("./open.js"));
  return workByCalls(run.scope("rest", { fresh: true, feedback: describeRemainder(ending.why), reuse: run.key }));
}

function listRoutines({ tools }: Run): string[] {
  return tools.filter(isRoutine).map(({ wireName }) => wireName);
}

function byDefault(run: Run): Choice {
  const routines = listRoutines(run).length > 0 ? ", and prefers a saved routine" : "";
  return { strategy: "react", why: `No rule applies, so the model starts on the work${routines}.` };
}

async function byRule(run: Run): Promise<Choice | null> {
  const notes = [...run.state.notes.values()];
  if (notes.some((note) => note.type === "choice" && note.strategy === "program" && !note.unsealed)) {
    return { strategy: "program", why: "This run has used a program, whose results must stay away from the model." };
  }
  if (contractsReach(run)) return { strategy: "formal", why: "Every goal is a fact that a contract establishes." };
  const guarded = guardedWrite(run);
  if (guarded) return { strategy: "program", why: `${guarded} has trusted arguments, which no result may steer.` };
  if (run.tools.length === 0) return { strategy: "react", why: "There are no tools, so this is a conversation." };
  if (await canGround(run)) {
    return { strategy: "grounded", why: "The calls are few and have preconditions, and the model can score them." };
  }
  return null;
}

function contractsReach({ scoped, toolbox, tools }: Run): boolean {
  const reached = (goal: string) => {
    const fact = readFact(goal);
    return fact !== undefined && toolbox.establishers(fact).some((tool) => tools.includes(tool));
  };
  // The planner gives no value.
  return scoped.require.length > 0 && scoped.require.every(reached) && !scoped.output;
}

/** A write with trusted arguments, if another tool's result could reach it. */
function guardedWrite({ tools }: Run): string | undefined {
  return tools.length > 1
    ? tools.find(({ writes, definition }) => writes && definition.trusted?.length)?.name
    : undefined;
}

async function canGround(run: Run): Promise<boolean> {
  if (!isScorer(run.scoped.model) || run.tools.every(({ requires }) => requires.length === 0)) return false;
  // It throws only when there are too many.
  const found = await listCandidates(run, {}).catch(() => undefined);
  return found?.unfilled.length === 0 && found.candidates.length <= MAX_GROUNDED;
}

async function byModel(run: Run): Promise<Choice> {
  const tools = run.tools.map(({ name, writes, definition: { description = "" } }) =>
    `- ${name} (${writes ? "writes" : "reads"}) ${clip(description.replace(/\s+/g, " "), 100)}`.trim(),
  );
  const text = `Goal:\n${run.scoped.task ?? run.goal}\n\nTools:\n${tools.join("\n")}`;
  const said = (await run.ask("ask", { system: SYSTEM, text, form: FORM }))?.text ?? "";
  const json = extractJson(said);
  const words = (isObject(json) ? String(json.strategy) : said).toLowerCase().split(/\W+/);
  const strategy = words.find((word): word is keyof typeof SUITS => Object.hasOwn(SUITS, word));
  if (!strategy) return { strategy: "react", why: "No rule applies and the model named no strategy." };
  return { strategy, why: `The model judged the goal to be ${SUITS[strategy]}.` };
}
