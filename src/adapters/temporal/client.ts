import { SurefootError } from "../../core/errors.js";
import type { Journal } from "../../core/journal.js";
import { resolveLimits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import type { Outcome } from "../../core/outcome.js";
import { newId, type Runner, type RunOptions, runner, type UntypedRunner } from "../../runtime/execution/runner.js";
import type { ResumeOptions } from "../../runtime/execution/runs.js";
import { appendUnlisted, leaveEdit, readEdit, removeEdit } from "./edits.js";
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

  const approve: Runner["approve"] = async (id, request, given = {}) => {
    const record = (runs: Runner) => runs.approve(id, request, { ...given, ...RECORD_ONLY });
    if (given.args === undefined) return advance(id, given, () => record(recorder));
    // All that needs no tool is checked here, on a copy of the run.
    const [events, copy] = [await journal.read(id), memory()];
    await appendUnlisted(copy, id, events);
    await record(createRecorder(copy));
    const [decision] = await copy.read(id, events.length);
    if (decision?.type !== "decision") return advance(id, given, () => record(recorder));

    const asked = events.findLast((event) => event.type === "request" && event.key === decision.key);
    const edit = await leaveEdit(journal, decision);
    const signal: Decision = { request: asked?.type === "request" ? asked.id : "", verdict: "edited", edit };
    await client.workflow
      .signalWithStart(WORKFLOW, { workflowId: id, taskQueue, args: [input], signal: "decide", signalArgs: [signal] })
      .catch((error) => removeEdit(journal, edit).then(() => explained(CHECK_SERVER)(error)));
    await awaitCheck(id, edit, given);
    const isRecorded = (await journal.read(id, events.length)).some(
      (event) => event.type === "decision" && event.key === decision.key,
    );
    if (isRecorded) await follow(journal, client.workflow.getHandle(id), events.length, given);
    else if (!isAborted(given)) throw new SurefootError("usage", "No worker took the edit. Their logs may say why.");
    return outcomeOf(id);
  };

  /** Waits until a worker has dealt with the edit, and throws its refusal. After an abort the edit goes on waiting. */
  async function awaitCheck(id: string, edit: string, given: ResumeOptions): Promise<void> {
    try {
      await watch(client.workflow.getHandle(id), given, async () => {
        const { decision, refusal } = await readEdit(journal, edit);
        if (refusal !== undefined && !(await journal.isOwned(edit))) throw new SurefootError("usage", refusal);
        return decision ? "quiet" : "over";
      });
    } finally {
      if (!isAborted(given)) await removeEdit(journal, edit);
    }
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
