import { SurefootError } from "../../core/errors.js";
import type { Journal } from "../../core/journal.js";
import type { JsonObject } from "../../core/json.js";
import { resolveLimits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import type { Outcome } from "../../core/outcome.js";
import { authorizeEdit } from "../../runtime/execution/decisions.js";
import {
  type ApproveOptions,
  newId,
  type Runner,
  type RunOptions,
  runner,
  type UntypedRunner,
} from "../../runtime/execution/runner.js";
import type { ResumeOptions } from "../../runtime/execution/runs.js";
import { RunState } from "../../runtime/execution/state.js";
import { type Answer, appendUnlisted, leaveEdit, readEdit, removeEdit } from "./edits.js";
import { follow, isAborted, watch } from "./follow.js";
import { CHECK_SERVER, installed, serverOf, type TemporalServer, temporalFault } from "./server.js";
import type { Decision, Input } from "./workflow.js";

export type TemporalOptions = TemporalServer & {
  /** The workers' journal. Goals, replies and decisions go there, and Temporal hears only the run's id. */
  journal: Journal;
  /** How long a worker may be silent before its run is offered to another. The default is 10. */
  heartbeatSeconds?: number;
};

type StartOptions = Omit<RunOptions<unknown>, keyof ResumeOptions>;

/** An agent's verbs, with the work done by workers. Each follows the run until it stops, or until `signal` aborts. */
export type TemporalAgent = Runner & {
  /** Starts a run without following it, and gives its id. */
  submit(goal: string, options?: StartOptions): Promise<string>;
  /** Makes or replaces the Temporal schedule `name`, which starts such a run at each time of `cron`. */
  schedule(name: string, goal: string, options: Omit<StartOptions, "id"> & { cron: string }): Promise<void>;
  /** Closes the connection to Temporal, and leaves the journal open. */
  close(): Promise<void>;
};

const WORKFLOW = "surefootRun";

/** With this, a runner records what it is told and starts nothing. So a sender needs no tool, model or key. */
const RECORD_ONLY = { drain: AbortSignal.abort(), onEvent: undefined };

function createRecorder(journal: Journal): Runner {
  return runner({
    journal,
    limits: resolveLimits({}),
    resolveRun: () => Promise.reject(new Error("Only workers carry runs on.")),
  });
}

/** Connects to Temporal, to hand runs to its workers. */
export async function temporal(options: TemporalOptions): Promise<TemporalAgent> {
  const { journal, heartbeatSeconds = 10 } = options;
  const { namespace, taskQueue, connection: target } = serverOf(options);
  if (!(heartbeatSeconds >= 1 && heartbeatSeconds <= 3600)) {
    throw new SurefootError("usage", `The heartbeat time-out must be from 1 to 3600 s, not ${heartbeatSeconds}.`);
  }
  const sdk = await installed(import("@temporalio/client"));
  const explained = (cure: string) => (error: unknown) => Promise.reject(temporalFault(options, error, cure));
  const connection = await sdk.Connection.connect(target).catch(explained(CHECK_SERVER));
  const client = new sdk.Client({ connection, namespace });
  const recorder = createRecorder(journal);
  const input: Input = { heartbeatSeconds };
  const unlessGone = (error: unknown) =>
    error instanceof sdk.WorkflowNotFoundError ? false : explained(CHECK_SERVER)(error);

  /** Wakes the run's workflow, or starts one, once `recording` is done. Gives whether there is work to follow. */
  async function handIn(id: string, recording: Promise<Outcome<unknown> | undefined>): Promise<boolean> {
    const outcome = await recording;
    if (outcome && outcome.status !== "paused" && outcome.reason !== "interrupted" && outcome.reason !== "model") {
      // If the run was finished outside Temporal, its workflow still waits.
      await client.workflow.getHandle(id).signal("wake").catch(unlessGone);
      return false;
    }
    await client.workflow
      .signalWithStart(WORKFLOW, { workflowId: id, taskQueue, args: [input], signal: "wake" })
      .catch(explained(`${CHECK_SERVER} Nothing is lost: resume the run "${id}" then.`));
    return true;
  }

  async function advance(id: string, given: ResumeOptions = {}, record: () => Promise<Outcome<unknown> | undefined>) {
    const known = (await journal.read(id)).length;
    if (await handIn(id, record())) await follow(journal, client.workflow.getHandle(id), known, given);
    return outcomeOf(id);
  }

  async function outcomeOf(id: string): Promise<Outcome> {
    const { events: _events, ...outcome } = await recorder.show(id);
    return outcome;
  }

  async function approve(id: string, request?: string, given: ApproveOptions = {}): Promise<Outcome> {
    if (given.args === undefined) {
      return advance(id, given, () => recorder.approve(id, request, { ...given, ...RECORD_ONLY }));
    }
    // All that needs no tool is checked first, on a copy of the run. That also names the request.
    const [events, copy] = [await journal.read(id), memory()];
    await appendUnlisted(copy, id, events);
    await createRecorder(copy).approve(id, request, { ...given, ...RECORD_ONLY });
    const [decision] = await copy.read(id, events.length);
    const asked = decision?.type === "decision" && RunState.of(id, events).requests.get(decision.key);
    if (asked) {
      const answer = await checkEdit(id, asked.id, decision.args ?? {}, given);
      if (!answer) return outcomeOf(id);
      if (answer.refusal !== undefined) throw new SurefootError("usage", answer.refusal);
      if (answer.edited) authorizeEdit(answer.edited, given.authorize);
    }
    return advance(id, given, () => recorder.approve(id, asked ? asked.id : request, { ...given, ...RECORD_ONLY }));
  }

  /** Has a worker check an edit. Gives nothing if a signal aborts first, and then the request still waits. */
  async function checkEdit(id: string, request: string, args: JsonObject, given: ResumeOptions) {
    const edit = await leaveEdit(journal, args);
    let answer: Answer | undefined;
    try {
      const signalArgs: [Decision] = [{ request, verdict: "edited", edit }];
      const workflow = await client.workflow
        .signalWithStart(WORKFLOW, { workflowId: id, taskQueue, args: [input], signal: "decide", signalArgs })
        .catch(explained(CHECK_SERVER));
      await watch(workflow, given, async () => {
        const left = await readEdit(journal, edit);
        answer = left.answer;
        return answer || !left.args ? "over" : "quiet";
      });
    } finally {
      await removeEdit(journal, edit);
    }
    if (answer || isAborted(given)) return answer;
    throw new SurefootError("usage", "No worker checked the edit, so it was not recorded. Try again.");
  }

  const start = (goal: string, id: string, given?: StartOptions) =>
    recorder.run(goal, { ...given, ...RECORD_ONLY, id }).catch(unlessAtWork);

  const verbs: UntypedRunner & Omit<TemporalAgent, keyof Runner> = {
    async run(goal, given = {}) {
      const id = given.id ?? newId();
      return advance(id, given, () => start(goal, id, given));
    },
    async submit(goal, given) {
      const id = given?.id ?? newId();
      await handIn(id, start(goal, id, given));
      return id;
    },
    resume: (id, given) => advance(id, given, () => recorder.resume(id, RECORD_ONLY).catch(unlessAtWork)),
    reply: (id, text, given) => advance(id, given, () => recorder.reply(id, text, { ...given, ...RECORD_ONLY })),
    approve,
    deny: (id, request, given) => advance(id, given, () => recorder.deny(id, request, { ...given, ...RECORD_ONLY })),
    settle: (id, request, verdict, given) =>
      advance(id, given, () => recorder.settle(id, request, verdict, { ...given, ...RECORD_ONLY })),
    retry: (id, given) => advance(id, given, () => recorder.retry(id, RECORD_ONLY)),
    async cancel(id) {
      // A run that is not at work ends here and now, whether or not a worker is up.
      const ended = await recorder.cancel(id).catch(unlessAtWork);
      const workflow = client.workflow.getHandle(id);
      const told = await workflow.cancel().then(() => true, unlessGone);
      if (ended) return ended;
      if (told) await follow(journal, workflow, 0, {});
      return recorder.cancel(id);
    },
    show: recorder.show,
    async schedule(name, goal, { cron, ...given }) {
      const template = await keepTemplate(journal, name, goal, given);
      const action = { workflowType: WORKFLOW, workflowId: name, taskQueue, args: [{ ...input, template }] };
      const plan = { spec: { cronExpressions: [cron] }, action: { type: "startWorkflow", ...action } as const };
      await client.schedule
        .create({ scheduleId: name, ...plan })
        .catch((error) => {
          if (!(error instanceof sdk.ScheduleAlreadyRunning)) throw error;
          return client.schedule.getHandle(name).update((earlier) => ({ ...earlier, ...plan }));
        })
        .catch(explained('Check the times, which are written like "0 7 * * 1-5".'));
    },
    close: () => connection.close(),
  };
  return verbs as TemporalAgent;
}

/** To start or resume a run that a worker has in hand is just to follow it. */
function unlessAtWork(error: unknown): undefined {
  if (error instanceof SurefootError && error.code === "busy") return undefined;
  throw error;
}

/**
 * Keeps the start that each scheduled run copies, and gives its id. It is never changed, so
 * a schedule that Temporal refuses leaves the earlier one as it was.
 */
async function keepTemplate(journal: Journal, name: string, goal: string, given: StartOptions): Promise<string> {
  if (!/^[\w.-]{1,100}$/.test(name)) {
    throw new SurefootError(
      "usage",
      "A schedule's name must be 1 to 100 letters, digits, dots, dashes or underscores.",
    );
  }
  const id = `schedule:${name}:${newId()}`;
  const scratch = memory();
  await createRecorder(scratch).run(goal, { ...given, ...RECORD_ONLY, id });
  await appendUnlisted(journal, id, (await scratch.read(id)).slice(0, 1));
  return id;
}
