// A model writes and revises a plan in one context of its own, where only reads run.
import { textOf } from "../../core/json.js";
import { isSmall, type Model, needsForm } from "../../core/model.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Plan } from "../../languages/plan/steps.js";
import { concede } from "../../runtime/builtins.js";
import { conceded, done, type Ending, incomplete } from "../../runtime/ending.js";
import { loop } from "../../runtime/loop.js";
import { Run } from "../../runtime/run.js";
import { type Call, within } from "../../runtime/writes/ledger.js";
import { planSchema, readSteps, writeSteps } from "./form.js";
import { mendSteps } from "./mend.js";
import { type Manner, plannerSystem, toAdvice } from "./prompts.js";
import { isPlainAnswer, planIn } from "./reply.js";
import { type PlanCheckOptions, validate } from "./validate.js";

export type PlannerOptions = {
  /** The tools that a plan may name. */
  tools: readonly ReadyTool[];
  model?: Model;
  /** Whether it writes open steps only, and calls nothing. */
  outline?: boolean;
  /** Rewrites an outline before it is checked. */
  reshape?: (text: string) => string;
  /** Whether it looks around first, and may ask the user. */
  explores?: boolean;
  /** Whether it may answer a plain question in place of writing a first plan. */
  mayAnswer?: boolean;
  require: readonly string[];
  /** What a fresh context shows of the plan so far. */
  state?: () => string;
};

type Reading = { written: string; isMended?: true } | { concession: string };

/** How often a plan with problems goes back to the model. */
const MAX_RETURNS = 3;

export class Planner {
  readonly #outer: Run;
  readonly #run: Run;
  readonly #options: PlannerOptions;
  readonly #manner: Manner;
  readonly #goal: string;
  #count = 0;
  /** The context in which the latest draft was written. */
  #page: string;

  constructor(run: Run, options: PlannerOptions) {
    const { model = run.scoped.model, outline = false, explores = false, require, state } = options;
    const grammar = needsForm(model);
    // Offered reads, a small model starts on the work itself.
    const reads = !outline && (explores || !(grammar || isSmall(model))) && run.tools.some(({ writes }) => !writes);
    const task = [
      run.scoped.task ? `Write a plan for this part alone.\n${run.scoped.task}` : "Write the plan.",
      require.length > 0 && `The work counts as done only with: ${require.join(", ")}.`,
    ];
    const tools = (tool: ReadyTool) => reads && !tool.writes;
    const changes = {
      task: task.filter(Boolean).join("\n"),
      tools,
      model,
      notes: state,
      questions: explores || undefined,
    };
    this.#run = run.scope("planning", changes);
    this.#page = this.#run.scoped.page;
    this.#outer = run;
    this.#options = options;
    // A small model's plain words are more often a failed plan than an answer. With no tools the steps are the reasoning.
    const mayAnswer =
      options.mayAnswer === true && !grammar && !isSmall(model) && options.tools.length > 0 && !run.scoped.output;
    this.#manner = { outline, grammar, explores, reads, mayAnswer };
    this.#goal = run.goal;
  }

  /** The reads with which it looked around. */
  get explored(): Call[] {
    return this.#run.state.calls.all.filter(
      ({ key, aside, status }) => !aside && status === "ok" && within(key, this.#run.key),
    );
  }

  /**
   * `scope`, changed so that it carries on in the planner's context, which a provider then has cached. That suits only
   * a model that wrote the plan itself, and that can tell when the planning is over.
   */
  continuedIn(scope: Run): { run: Run; system: string } | undefined {
    const { page, filters, model } = this.#run.scoped;
    if (model !== scope.scoped.model || this.#manner.grammar || isSmall(model)) return undefined;
    return { run: Run.in(scope, { page, filters }), system: plannerSystem(this.#options.tools, this.#manner) };
  }

  /** A plan that passes the check, or why there is none. `refused` is a text that a user has turned down. */
  async write(checkOptions: PlanCheckOptions, tell?: string, refused?: string): Promise<Plan | Ending> {
    const { tools, reshape } = this.#options;
    const { grammar, outline, reads } = this.#manner;
    const run = Run.in(this.#run.scope(`draft-${++this.#count}`), { page: this.#page });
    const mayAnswer = this.#manner.mayAnswer && this.#count === 1;
    const mayConcede = checkOptions.results !== undefined;
    const form = grammar ? { schema: planSchema(outline ? [] : tools, mayConcede), calls: reads } : undefined;
    const faults: string[] = [];
    let sound: Plan | undefined;
    let startsAgain = false;
    const accept = async (reply: string, turn: Run): Promise<Ending | string> => {
      // A run of the first release checked such a reply as a plan, and its replay must too.
      const isPlan = run.state.notes.has(turn.keyOf("check"));
      const reading = await this.#read(reply, turn, isPlan);
      if ("concession" in reading) return conceded(reading.concession);
      const { written, isMended } = reading;
      if (mayAnswer && !isPlan && isPlainAnswer(reply, tools)) {
        const lacking = await Run.in(turn, this.#outer.scoped).audit("audit");
        if (lacking.length === 0) return done(reply);
      }
      // An outline that the first release checked keeps its steps, which may have run.
      const isNew = reshape && (await turn.record("reshaped", () => !isPlan));
      const text = isNew ? reshape(written) : written;
      const { plan, problems } = await validate(turn, text, checkOptions);
      const fault = text === refused ? "It is the plan that the user turned down." : problems;
      // It has looked around by now, and a server can hold it to the schema only where no call may come.
      if (form) form.calls = false;
      if (fault === null) {
        sound = plan;
        return done();
      }
      if (faults.push(fault) <= MAX_RETURNS) {
        // A small model copies a plan that it can see, whatever it is told of it. A first context holds nothing else.
        startsAgain = isMended === true && this.#count === 1 && !reads && tell === undefined;
        if (!startsAgain) return `Nothing of that plan ran. Fix this, and write it again:\n${fault}`;
      }
      return incomplete("invalid", `The model's plan has problems:\n${fault}`, text);
    };
    const options = { system: plannerSystem(tools, this.#manner), form, tell, accept };
    let ending = await loop(run, options);
    while (startsAgain) {
      startsAgain = false;
      const again = run.scope(`again-${faults.length}`, { fresh: true, notes: toAdvice(faults) });
      this.#page = again.scoped.page;
      ending = await loop(again, options);
    }
    run.settle("settled", "the rule that only reads run while planning", ({ key }) => within(key, run.key));
    return sound ?? ending;
  }

  /** The Markdown of a reply, or why the model gives up. Mending depends on the facts of the moment, so it is recorded. */
  async #read(reply: string, turn: Run, wasChecked: boolean): Promise<Reading> {
    const steps = this.#manner.grammar ? readSteps(reply) : undefined;
    if (!steps) return { written: planIn(reply) };
    return turn.record("read", (): Reading => {
      // A plan that an earlier release checked keeps its steps, which may have run.
      if (wasChecked) return { written: writeSteps(steps, this.#goal) };
      const last = steps.find(({ tool }) => tool === concede.name);
      if (last) return { concession: textOf(last.args.answer ?? last.title) };
      return { written: writeSteps(mendSteps(steps, turn), this.#goal), isMended: true };
    });
  }
}
