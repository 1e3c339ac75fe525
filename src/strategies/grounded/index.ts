import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { suggest } from "../../core/nearest.js";
import { checkOptionNames } from "../../core/options.js";
import { answer } from "../../runtime/answer.js";
import { Challenges } from "../../runtime/audit/challenges.js";
import { clipBytes, showObservation } from "../../runtime/context/observation.js";
import { writeOpening } from "../../runtime/context/opening.js";
import { done, type Ending, incomplete } from "../../runtime/ending.js";
import type { Run, Strategy } from "../../runtime/run.js";
import { StopRules } from "../../runtime/stop-rules.js";
import { askedArguments, type Call, callSignature, isReported } from "../../runtime/writes/call.js";
import { pastTries, scoreAffordances, successRate, type ValueFunction } from "./affordance.js";
import { type CandidateOptions, checkCandidateOptions, listCandidates, wordsFor } from "./candidates.js";
import type { Method, Option } from "./choice.js";
import { saycan } from "./saycan.js";
import { isScorer, type Scorer } from "./scorer.js";
import { DONE, type Example, Script } from "./script.js";
import { type EmbeddingModel, translate } from "./translate.js";

export type GroundedOptions = CandidateOptions & {
  method?: "saycan" | "translate";
  /** In place of the agent's. The embedded model and `completions()` give real probabilities. */
  model?: Model | Scorer;
  /** Solved goals, which show a small model what steps look like. */
  examples?: Example[];
  /** For `saycan`. By default, each call's success rate in the journal. */
  affordance?: ValueFunction;
  /** For `translate`, which needs it. */
  embedding?: EmbeddingModel;
  /** For `translate`: the least score at which a step is taken, 0.8 by default. */
  threshold?: number;
  /** For `translate`: the free-text steps drawn each time, 10 by default. */
  samples?: number;
};

const KEYS = "method model examples affordance embedding threshold samples objects candidates texts".split(" ");
const METHODS = ["saycan", "translate"];
const MAX_SAMPLES = 100;
const REMARK_BYTES = 400;

/** Chooses each step among the calls that exist, so the model never writes a call itself. */
export function grounded(options: GroundedOptions = {}): Strategy {
  checkOptionNames("grounded() has no option", options, KEYS);
  checkOptions(options);
  return async (outer) => {
    const { model = outer.scoped.model, embedding, threshold = 0.8, samples = 10 } = options;
    const scorer = isScorer(model) ? model : undefined;
    const run = outer.scope("grounded", { model: model && "doGenerate" in model ? model : undefined });
    checkCandidateOptions(run, options);
    const method = embedding ? translate({ scorer, embedding, threshold, samples }) : saycan(scorer);
    return takeSteps(run, await buildScript(run, options), method, listOptions(run, options));
  };
}

async function takeSteps(run: Run, script: Script, method: Method, optionsAt: OptionsAt): Promise<Ending> {
  const rules = StopRules.for(run.toolbox);
  const calls: Call[] = [];
  const challenges = new Challenges();
  let challenged = false;
  let last: string | undefined;
  for (let n = 1; ; n++) {
    const step = run.scope(`step-${n}`);
    const { options, unfilled } = await optionsAt(step, barredAfter(calls));
    if (n === 1 && unfilled.length > 0) {
      const text = `No values are known for ${unfilled.join(", ")}. Give an enum, an input of that name, or objects.`;
      if (options.length === 0) return incomplete("invalid", text);
      step.note("unfilled", { type: "warning", text });
    }
    // Straight after the audit has turned it down, "done" cannot succeed.
    const all = [...options, { text: DONE, affordance: challenged ? 0 : 1 }];
    const choice = await method(step, { prefix: script.prefix, options: all, last });
    if (!("chosen" in choice)) return choice;
    const { tool, args = {}, text } = choice.chosen;
    challenged = tool === undefined;

    if (tool === undefined) {
      const reasons = await challenges.audit(step);
      if (!Array.isArray(reasons)) return reasons ?? finish(run, script);
      script.advise(clipBytes(`Not done yet: ${reasons.join(" ")}`, REMARK_BYTES));
      continue;
    }
    const seconds = rules.delay({ tool, args });
    if (seconds > 0) await step.sleep("wait", seconds);
    const call = await step.call("call", tool, args, { byModel: true });
    calls.push(call);
    last = text;
    script.step(text);
    if (call.status !== "ok") script.remark(showObservation(call, REMARK_BYTES));
    else if (!call.write) script.remark(`Result: ${showObservation(call, REMARK_BYTES)}`);
    // A step whose facts held already has got no further, even though it writes.
    const isIdle = !call.changed && run.toolbox.find(tool)?.ensures.length;
    const ruling = rules.judge([isIdle ? { ...call, write: undefined } : call]);
    if (typeof ruling === "object") return ruling;
    if (ruling) script.advise(`${ruling} Do something different.`);
  }
}

type OptionsAt = (step: Run, barred: Set<string>) => Promise<{ options: Option[]; unfilled: string[] }>;

function listOptions(run: Run, given: GroundedOptions): OptionsAt {
  let past: ReturnType<typeof pastTries> | undefined;
  const learned = async () => {
    past ??= pastTries(run.execution.options.journal, run.id);
    return successRate([...(await past), ...run.state.calls.all.filter(isReported)]);
  };
  return (step, barred) =>
    step.record("options", async () => {
      const { candidates, unfilled } = await listCandidates(step, given);
      // Translation does not look at the world: that is how it differs from SayCan.
      const chances = given.embedding
        ? []
        : await scoreAffordances(step, candidates, given.affordance ?? (await learned()));
      const options = candidates.map((one, at) => ({
        ...one,
        affordance: barred.has(callSignature(one)) ? 0 : (chances[at] ?? 1),
      }));
      return { options, unfilled };
    });
}

/** The calls that a user denied, and those that the gate has refused since anything last succeeded. */
function barredAfter(calls: Call[]): Set<string> {
  const since = calls.findLastIndex(({ status }) => status === "ok");
  const barred = calls.filter(({ status, denied }, at) => denied || (status === "refused" && at > since));
  return new Set(barred.map((call) => callSignature({ tool: call.tool, args: askedArguments(call) })));
}

async function buildScript(run: Run, options: GroundedOptions): Promise<Script> {
  const { instructions, feedback, sealed, model } = run.scoped;
  const bytes = model?.window ?? run.limits.window;
  const opening = await run.record("goal", () => writeOpening(run, bytes));
  const goal = feedback && !sealed ? `${opening}\n\n${clipBytes(feedback.text, bytes / 2)}` : opening;
  const forms = run.tools.map((tool) => wordsFor(tool, options));
  return new Script({ instructions, forms, examples: options.examples, goal });
}

/** The answer is the steps themselves, unless the run wants a typed value, which a model has to write. */
function finish(run: Run, script: Script): Ending | Promise<Ending> {
  if (!run.scoped.output) return done(script.steps || "Nothing needed doing.");
  const closing = run.scope("answer", { fresh: true, tools: () => false, notes: `Steps taken:\n${script.steps}` });
  return answer(closing, "The steps have been taken. Give the answer from their results.");
}

function checkOptions({ method = "saycan", embedding, affordance, threshold = 0.8, samples = 10 }: GroundedOptions) {
  const faults = [
    !METHODS.includes(method) && `has no method "${method}".${suggest(String(method), METHODS)}`,
    method === "translate" && !embedding && 'needs an embedding model, such as localEmbedding() from "surefoot/local".',
    method === "translate" && affordance && 'uses an affordance only with the method "saycan".',
    method === "saycan" && embedding && 'uses an embedding model only with the method "translate".',
    !Number.isFinite(threshold) && `needs a number as its threshold, not ${threshold}.`,
    !(Number.isInteger(samples) && samples >= 1 && samples <= MAX_SAMPLES) && `takes 1 to ${MAX_SAMPLES} samples.`,
  ];
  const fault = faults.find(Boolean);
  if (fault) throw new SurefootError("config", `grounded() ${fault}`);
}
