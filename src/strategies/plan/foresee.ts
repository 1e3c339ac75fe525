// The calls that a plan is going to make, as far as can be told. They say which finished write is which piece of work.

import type { CallHead } from "../../core/events.js";
import { isObject, type JsonObject } from "../../core/json.js";
import { addTo } from "../../core/maps.js";
import { everyStep, type Step } from "../../languages/plan/steps.js";
import { routineCalls } from "../../runtime/gate/nested.js";
import { foreseeArguments } from "../../runtime/gate/parse.js";
import type { Run } from "../../runtime/run.js";
import { askedArguments, type Call, callSignature, landed, succeeded, within } from "../../runtime/writes/call.js";
import type { EarlierWrite } from "../../runtime/writes/reuse.js";
import { bindElement, evaluate, type Frame } from "./frame.js";
import type { Progress } from "./progress.js";

const MAX_FORESEEN = 100_000;
const ONE_WAS_LEFT = "An equal write ran before, and the plan that failed may have had another to make.";

const spell = ({ call }: Step) => `${call?.tool} ${call?.args.source.replace(/[\s"'`]/g, "")}`;
const identify = (step: Step) => (step.call ? spell(step) : step.title);

/** How many equal pieces of work the plans so far have done, and how many the last one has left to do. */
type Count = { done: number; owed: number };

/** A revision that fails early still has steps ahead of it that only go through the earlier plans' work again. */
function carryOn(before: Count = { done: 0, owed: 0 }, planned: number, finished: number): Count {
  const again = Math.min(before.done, Math.max(planned - before.owed, 0));
  return { done: before.done + Math.max(finished - again, 0), owed: planned - Math.max(finished, again) };
}

export class Foresight {
  readonly #run: Run;
  readonly #progress: Progress;
  readonly #before: Foresight | undefined;
  /** The steps that make each call, once for each time. */
  #known = new Map<string, Step[]>();
  /** The steps whose arguments depend on a result that is not there. */
  #unknown: { step: Step; tool: string }[] = [];
  /** Shared by all revisions, since a schema may parse the same arguments differently each time. */
  readonly #signatures: Map<string, string>;
  readonly #signed = new WeakMap<CallHead, string>();
  /** The plan's own writes by signature, of the ledger's first `#indexed`. */
  readonly #made = new Map<string, Call[]>();
  #indexed = 0;
  #unfinished: Step[] | undefined;
  #results = -1;
  #count = 0;

  /** `run` is the plan's own scope, and `before` is for the plan that it revises. */
  constructor(run: Run, progress: Progress, before?: Foresight) {
    this.#run = run;
    this.#progress = progress;
    this.#before = before;
    this.#signatures = before ? before.#signatures : new Map();
  }

  /** Whether the plan has a call that may equal this one. */
  mayCall(call: Call): boolean {
    if (!call.scripted && [...everyStep(this.#progress.plan.steps)].some(({ kind }) => kind === "open")) return true;
    this.#update();
    return this.#known.has(this.#signCall(call)) || this.#unknown.some(({ tool }) => tool === call.tool);
  }

  /** Whether the plan was going to make a write of this kind, whatever became of the writes that failed. */
  foresaw(write: Call, openStep: Step | undefined, latest: Progress): boolean {
    const { plan, findings } = this.#progress;
    const failed = new Set(findings.flatMap(({ step, why }) => (why === undefined ? [] : step)));
    const all = [...everyStep(plan.steps)];
    if (openStep && all.some((step) => step.title === openStep.title && !failed.has(step))) return true;
    const steps = all.filter(({ call }) => this.#run.toolbox.find(call?.tool ?? "")?.name === write.tool);
    this.#update();
    // Other arguments can put a failed write right. For any other step they are only another spelling.
    if (!steps.some((step) => failed.has(step))) return steps.length > 0;
    return this.#known.has(this.#signCall(write)) || this.#wasWaiting(write, failed, latest);
  }

  /** Whether a later plan's write is that of a step which was still waiting here for a result. */
  #wasWaiting(write: Call, failed: ReadonlySet<Step>, { findings }: Progress): boolean {
    const waiting = this.#unknown.filter(({ step, tool }) => tool === write.tool && !failed.has(step));
    const spellings = new Set(waiting.map(({ step }) => spell(step)));
    const made = spellings.size > 0 ? findings.slice(this.#progress.findings.length) : [];
    const own = made.find(({ call }) => call === write)?.step;
    if (!own || spellings.has(spell(own))) return own !== undefined;
    // A revision may have worded those steps anew. They came after the one that failed, and so are taken to be the last.
    const isNew = (call?: Call) =>
      call?.tool === write.tool && succeeded(call) && !this.#known.has(this.#signCall(call));
    const steps = new Set(made.flatMap(({ step, call }) => (isNew(call) ? step : [])));
    for (const step of steps) if (spellings.delete(spell(step))) steps.delete(step);
    return spellings.size > 0 && [...steps].slice(-spellings.size).includes(own);
  }

  /** Of this plan's equal calls, the last ones are those that the plan before had left to do. */
  match(head: CallHead, spare: readonly [Call, ...Call[]]): EarlierWrite | undefined {
    const [[write], before] = [spare, this.#before];
    if (!before) return { write };
    const outer = this.#stepAround(head.key);
    if (outer) return this.#matchWithin(before, outer, spare);
    this.#update();
    const steps = this.#known.get(this.#signCall(head)) ?? [];
    const spellings = new Set(steps.map(spell));
    const signatures = new Set([head, ...spare].map((call) => this.#signCall(call)));
    const owed = Math.max(...[...signatures].map((signature) => before.#countCalls(signature, spellings).owed));
    const left = steps.length - owed - this.#finished(this.#signCall(head)).length;
    if (owed > 0 && left <= 0) return undefined;
    if (this.#hasDroppedRoutine(before, write)) return { write, doubt: ONE_WAS_LEFT };
    // A plan that does not go through them all again may mean the one that ran and missed what was expected of it.
    const isUnclear = left === 1 && spare.length > 1 && spare.some((one) => this.#missed(one));
    return isUnclear ? { write, doubt: "An equal write ran before, and so did one whose step failed." } : { write };
  }

  /** Whether `before` had still to call a routine that makes such writes, and this plan has no such step. */
  #hasDroppedRoutine(before: Foresight, write: Call): boolean {
    before.#unfinished ??= before.#progress.unfinished();
    return before.#unfinished.some(
      (step) =>
        routineCalls(this.#run.toolbox.find(step.call?.tool ?? ""), write.tool) &&
        this.#twins(identify(step)).length === 0 &&
        !before.#isWithinStep(identify(step), write.key),
    );
  }

  #missed(write: Call): boolean {
    if (write.missed) return this.#run.state.calls.unsettled.has(write);
    return this.#progress.failedCalls().has(write.key);
  }

  /** The step that left this call to a model, a sub-agent or a routine. */
  #stepAround(key: string): Step | undefined {
    const { openScopes, delegations } = this.#progress;
    return [...openScopes, ...delegations].find(([scope]) => key !== scope && within(key, scope))?.[1];
  }

  /** For a step that leaves its calls to others. If an earlier plan had it too, other steps' writes are not its work. */
  #matchWithin(before: Foresight, step: Step, spare: readonly [Call, ...Call[]]): EarlierWrite | undefined {
    const name = identify(step);
    const { done, owed } = before.#countSteps(name);
    if (owed > 0 && this.#twins(name).slice(-owed).includes(step)) return undefined;
    const isOwn = (one: Call) => [one, ...(one.standIns ?? [])].some(({ key }) => before.#isWithinStep(name, key));
    const isOwedCall = () => before.#countCalls(this.#signCall(spare[0]), new Set()).owed > 0;
    if (done === 0 && isOwedCall()) return { write: spare[0], doubt: ONE_WAS_LEFT };
    const write = done > 0 ? spare.find(isOwn) : spare[0];
    if (write || step.call) return write && { write };
    // The model of an open step sees the whole plan, and may be going over another step's work.
    return { write: spare[0], doubt: "An equal write ran before, in another step." };
  }

  #isWithinStep(name: string, key: string): boolean {
    const step = this.#stepAround(key);
    if (step) return identify(step) === name;
    return this.#before ? this.#before.#isWithinStep(name, key) : false;
  }

  #twins(name: string): Step[] {
    return [...everyStep(this.#progress.plan.steps)].filter((step) => identify(step) === name);
  }

  #countSteps(name: string): Count {
    const twins = this.#twins(name);
    const begun = twins.filter((step) => this.#progress.statuses.has(step)).length;
    return carryOn(this.#before ? this.#before.#countSteps(name) : undefined, twins.length, begun);
  }

  #countCalls(signature: string, spellings: ReadonlySet<string>): Count {
    this.#update();
    const steps = this.#known.get(signature) ?? [];
    const unreached = this.#unknown.filter(({ step }) => spellings.has(spell(step))).length;
    const finished = this.#finished(signature).length;
    const isOver = steps.length <= 1 && steps.every((step) => this.#progress.over.has(step));
    const planned = (isOver ? finished : Math.max(steps.length, finished)) + unreached;
    return carryOn(this.#before ? this.#before.#countCalls(signature, spellings) : undefined, planned, finished);
  }

  /** The finished writes of the plan's own calls. */
  #finished(signature: string): Call[] {
    const { writes } = this.#run.state.calls;
    for (; this.#indexed < writes.length; this.#indexed++) {
      const call = writes[this.#indexed] as Call;
      if (!within(call.key, this.#run.key) || this.#stepAround(call.key)) continue;
      addTo(this.#made, this.#signCall(call), call);
    }
    return this.#made.get(signature)?.filter((call) => landed(call) || call.reused) ?? [];
  }

  #signCall(call: CallHead): string {
    const signature = this.#signed.get(call) ?? this.#sign(call.tool, askedArguments(call));
    this.#signed.set(call, signature);
    return signature;
  }

  /** One signature for all the ways to write the same arguments. A revision may spell out a default, or drop it. */
  #sign(tool: string, args: JsonObject): string {
    const written = callSignature({ tool, args });
    const schema = this.#run.toolbox.find(tool)?.schema;
    const signature =
      this.#signatures.get(written) ?? callSignature({ tool, args: schema ? foreseeArguments(schema, args) : args });
    this.#signatures.set(written, signature);
    return signature;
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
    const signature = this.#sign(tool.name, args.value);
    addTo(this.#known, signature, step);
  }
}
