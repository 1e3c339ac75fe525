// The calls that a plan is going to make, as far as can be told. They say which finished write is which piece of work.
import type { CallHead } from "../../core/events.js";
import { isObject } from "../../core/json.js";
import { everyStep, type Step } from "../../languages/plan/steps.js";
import type { Run } from "../../runtime/run.js";
import { askedArguments, type Call, callSignature, landed, within } from "../../runtime/writes/call.js";
import { bindElement, evaluate, type Frame } from "./frame.js";
import type { Progress } from "./progress.js";

const MAX_FORESEEN = 100_000;

const asAsked = (call: CallHead) => callSignature({ tool: call.tool, args: askedArguments(call) });
const spell = ({ call }: Step) => `${call?.tool} ${call?.args.source.replace(/[\s"'`]/g, "")}`;

export class Foresight {
  readonly #run: Run;
  readonly #progress: Progress;
  /** The steps that make each call, once for each time. */
  #known = new Map<string, Step[]>();
  /** The steps whose arguments depend on a result that is not there. */
  #unknown: { step: Step; tool: string }[] = [];
  #results = -1;
  #count = 0;

  /** `run` is the plan's own scope. */
  constructor(run: Run, progress: Progress) {
    this.#run = run;
    this.#progress = progress;
  }

  /** Whether the plan has a call that may equal this one. */
  mayCall(call: Call): boolean {
    if (!call.scripted && [...everyStep(this.#progress.plan.steps)].some(({ kind }) => kind === "open")) return true;
    this.#update();
    return this.#known.has(asAsked(call)) || this.#unknown.some(({ tool }) => tool === call.tool);
  }

  /** Whether the plan was going to make a write of this kind, whatever became of the writes that failed. */
  foresaw(write: Call, openStep: Step | undefined): boolean {
    const { plan, findings } = this.#progress;
    const failed = new Set(findings.flatMap(({ step, why }) => (why === undefined ? [] : step)));
    const all = [...everyStep(plan.steps)];
    if (openStep && all.some((step) => step.title === openStep.title && !failed.has(step))) return true;
    const steps = all.filter(({ call }) => this.#run.toolbox.find(call?.tool ?? "")?.name === write.tool);
    this.#update();
    // Other arguments can put a failed write right. For any other step they are only another spelling.
    return steps.some((step) => failed.has(step)) ? this.#known.has(asAsked(write)) : steps.length > 0;
  }

  /**
   * Whether a call of this plan is one that the plan `before` had left to do, though an equal one has finished. Of its
   * equal calls, the last ones are those.
   */
  isOwed(before: Foresight, head: CallHead, earlier: Call): boolean {
    const outer = this.#stepAround(head.key);
    if (outer) return this.#wasUnreached(before, outer);
    this.#update();
    const steps = this.#known.get(asAsked(head)) ?? [];
    const spellings = new Set(steps.map(spell));
    const owed = Math.max(before.#owed(asAsked(head), spellings), before.#owed(asAsked(earlier), spellings));
    return owed > 0 && this.#finished(asAsked(head)).filter(({ reused }) => reused).length >= steps.length - owed;
  }

  /** The step that left this call to a model, a sub-agent or a routine. */
  #stepAround(key: string): Step | undefined {
    const { openScopes, delegations } = this.#progress;
    return [...openScopes, ...delegations].find(([scope]) => key !== scope && within(key, scope))?.[1];
  }

  /** Whether `before` had this step and never began it. None of that plan's writes was then this step's work. */
  #wasUnreached(before: Foresight, step: Step): boolean {
    const identify = (one: Step) => (one.call ? spell(one) : one.title);
    const twinsIn = ({ plan }: Progress) =>
      [...everyStep(plan.steps)].filter((one) => identify(one) === identify(step));
    const unreached = twinsIn(before.#progress).filter((one) => !before.#progress.statuses.has(one));
    return unreached.length > 0 && twinsIn(this.#progress).slice(-unreached.length).includes(step);
  }

  #owed(signature: string, spellings: ReadonlySet<string>): number {
    this.#update();
    const planned = this.#known.get(signature)?.length ?? 0;
    const unreached = this.#unknown.filter(({ step }) => spellings.has(spell(step))).length;
    if (planned <= 1 && unreached === 0 && !this.#hasUnfinished(signature)) return 0;
    return Math.max(planned - this.#finished(signature).length, 0) + unreached;
  }

  /** The finished writes of the plan's own calls. */
  #finished(signature: string): Call[] {
    const isOwn = ({ key }: Call) => within(key, this.#run.key) && !this.#stepAround(key);
    const { writes } = this.#run.state.calls;
    return writes.filter((call) => (landed(call) || call.reused) && asAsked(call) === signature && isOwn(call));
  }

  #hasUnfinished(signature: string): boolean {
    return this.#known.get(signature)?.some((step) => !this.#progress.over.has(step)) ?? false;
  }

  #update(): void {
    const { plan, results } = this.#progress;
    if (this.#results === results.size) return;
    [this.#results, this.#known, this.#unknown, this.#count] = [results.size, new Map(), [], 0];
    this.#list(plan.steps, { values: results, outer: { values: new Map([["input", this.#run.scriptInput]]) } });
  }

  #list(steps: readonly Step[], frame: Frame): void {
    for (const step of steps) {
      const listed = step.for && evaluate(step.for.list, frame);
      const elements = listed && "value" in listed && Array.isArray(listed.value) ? listed.value : undefined;
      const bound = elements?.map((element) => bindElement(step, element));
      const rounds = bound?.map((values) => ("why" in values ? frame : { values, outer: frame })) ?? [frame];
      for (const round of rounds) if (this.#count++ < MAX_FORESEEN) this.#once(step, round);
    }
  }

  #once(step: Step, frame: Frame): void {
    const taken = step.when && evaluate(step.when, frame);
    if (taken && "value" in taken && !taken.value) return;
    this.#list(step.steps, frame);
    const tool = this.#run.toolbox.find(step.call?.tool ?? "");
    if (!step.call || !tool?.writes) return;
    const args = evaluate(step.call.args, frame);
    if ("why" in args || !isObject(args.value)) return void this.#unknown.push({ step, tool: tool.name });
    const signature = callSignature({ tool: tool.name, args: args.value });
    if (!this.#known.get(signature)?.push(step)) this.#known.set(signature, [step]);
  }
}
