// Taking runs from a journal and carrying them on, whoever supplies their tools, model and strategy.
import type { Approvals } from "../../core/approvals.js";
import { SurefootError } from "../../core/errors.js";
import type { Entry, JournalEvent, RunEvent, RunSettings } from "../../core/events.js";
import type { Journal } from "../../core/journal.js";
import type { Limits } from "../../core/limits.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import { compileSchema, type Schema, type SchemaInput } from "../../core/schema.js";
import type { Trace } from "../../core/trace.js";
import { checkRequirements } from "../audit/audit.js";
import { isFinished, toOutcome } from "../audit/outcome.js";
import type { Strategy } from "../run.js";
import type { AgentConfig } from "../scope.js";
import { checkEdit } from "./decisions.js";
import { type DriveOptions, drive, INTERRUPTED } from "./drive.js";
import { Execution, type Stop } from "./execution.js";
import { denyExpired } from "./expiry.js";
import { OwnedRun } from "./owned-run.js";
import { listRetries } from "./retry.js";
import { RunState } from "./state.js";
import { announceRequests } from "./webhook.js";

export type ResumeOptions = DriveOptions & {
  /** Hears each event as it happens. With a listener the model's words stream in as drafts. */
  onEvent?: (event: RunEvent) => void;
};

export type WithOutput = {
  /** The schema of the run's `value`. The journal keeps only its JSON Schema, so give it again in another process. */
  output?: SchemaInput;
};

type AdvanceOptions = ResumeOptions & WithOutput & { schema?: Schema; authorize?: (request: Pending) => boolean };

/** A reply needs a model even in a run of a saved plan, and a retry needs none even in a run that a model planned. */
export type Purpose = "reply" | "retry";

export type RunsOptions = {
  journal: Journal;
  limits: Limits;
  trace?: Trace;
  approvals?: Approvals;
  /** What a run with these settings works with. It is called only when there is work to do. */
  resolveRun(
    settings: RunSettings,
    signal?: AbortSignal,
    purpose?: Purpose,
  ): Promise<{ agentConfig: AgentConfig; strategy: Strategy; limits?: Limits; approvals?: Approvals }>;
};

const CANCELLED: Stop = { status: "incomplete", reason: "cancelled", why: "The run was cancelled." };

/** The runs that this process is carrying on, so that it can cancel them. */
const atWork = new WeakMap<Journal, Map<string, { execution: Execution; ended: Promise<unknown> }>>();

const outputSchemas = new WeakMap<Journal, Map<string, Schema>>();
const MAX_KEPT_SCHEMAS = 10_000;

export class Runs {
  readonly #options: RunsOptions;
  readonly #atWork: NonNullable<ReturnType<typeof atWork.get>>;

  constructor(options: RunsOptions) {
    this.#options = options;
    this.#atWork = atWork.get(options.journal) ?? new Map();
    atWork.set(options.journal, this.#atWork);
  }

  /** Owns the run, appends the entry that `begin` makes of its state, and carries it on until it stops. */
  advance(id: string, begin: (state: RunState) => Entry | undefined, options: AdvanceOptions): Promise<Outcome> {
    const { limits, trace, journal, resolveRun } = this.#options;
    let live: Execution | undefined;
    const ended: Promise<Outcome> = this.#owning(id, async (state, open) => {
      const entry = begin(state);
      if (!entry && state.length === 0) throw notFound(id);
      if (!entry && isFinished(state)) return toOutcome(id, state);

      // Whatever can be refused is refused before anything is recorded.
      const settings = entry?.type === "start" ? entry.settings : state.settings;
      const resolvedRun = options.drain?.aborted
        ? undefined
        : await resolveRun(settings, options.signal, findPurpose(state, entry));
      if (resolvedRun) {
        const { toolbox } = resolvedRun.agentConfig;
        checkRequirements(settings.require, toolbox);
        await checkEdit(entry, state, toolbox, options.authorize);
      }
      const output = await this.#outputSchema(id, settings, options);
      const approvals = resolvedRun?.approvals ?? this.#options.approvals;
      const execution = open({
        limits: resolvedRun?.limits ?? limits,
        approvals,
        trace,
        journal,
        onEvent: options.onEvent,
      });
      if (entry) execution.append(entry);
      denyExpired(execution);
      live = execution;
      this.#atWork.set(id, { execution, ended });
      const work = async () => {
        if (resolvedRun) await drive(execution, resolvedRun.agentConfig, resolvedRun.strategy, { ...options, output });
        else await execution.close(entry || !state.stop ? INTERRUPTED : undefined);
        return toOutcome(id, state);
      };
      return trace ? trace({ kind: "run", run: id, goal: state.rounds.at(-1)?.said ?? "" }, work) : work();
    }).finally(() => this.#atWork.get(id)?.execution === live && this.#atWork.delete(id));
    return ended;
  }

  async cancel(id: string): Promise<Outcome> {
    const here = this.#atWork.get(id);
    here?.execution.abort(CANCELLED);
    await here?.ended.catch(() => {});
    return this.#owning(id, async (state, open) => {
      if (state.length === 0) throw notFound(id);
      if (!isFinished(state)) await open(this.#options).close(CANCELLED);
      return toOutcome(id, state);
    });
  }

  async show(id: string): Promise<Outcome & { events: JournalEvent[] }> {
    const { journal } = this.#options;
    // Asked first, so that a run which ends in between is seen to have ended.
    const owned = await journal.isOwned(id);
    const events = await journal.read(id);
    if (events.length === 0) throw notFound(id);
    return { ...toOutcome(id, RunState.of(id, events), owned), events };
  }

  /** JSON Schema cannot hold a refinement or a transform, so the original is kept for the run's later executions. */
  async #outputSchema(id: string, settings: RunSettings, { schema, output }: AdvanceOptions) {
    if (!settings.output) return undefined;
    const schemas = outputSchemas.get(this.#options.journal) ?? new Map<string, Schema>();
    outputSchemas.set(this.#options.journal, schemas);
    const found = schema ?? (output ? await compileSchema(output) : schemas.get(id));
    schemas.delete(id);
    if (found) schemas.set(id, found);
    if (schemas.size > MAX_KEPT_SCHEMAS) schemas.delete(schemas.keys().next().value as string);
    return found;
  }

  async #owning(
    id: string,
    work: (state: RunState, open: (options: Execution["options"]) => Execution) => Promise<Outcome>,
  ): Promise<Outcome> {
    checkId(id);
    const { journal } = this.#options;
    const run = await OwnedRun.read(journal, id, await journal.own(id));
    const { state } = run;
    const { settings } = state;
    const input = JSON.stringify(settings.input);
    let execution: Execution | undefined;
    try {
      return await work(state, (options) => {
        execution = new Execution(id, state, run, options);
        return execution;
      });
    } finally {
      // A turn that is done is never replayed, but each later turn reads the input.
      const mayHaveChanged =
        (execution?.hasLentValues && state.stop?.status !== "done") || JSON.stringify(settings.input) !== input;
      await run.release(!mayHaveChanged && !execution?.signal.aborted);
      if (execution) await announceRequests(execution);
    }
  }
}

function findPurpose(state: RunState, entry: Entry | undefined): Purpose | undefined {
  if (entry?.type === "reply") return "reply";
  // A retry is the only record that a caller adds.
  return entry?.type === "record" || listRetries(state).length > 0 ? "retry" : undefined;
}

export function notFound(id: string): SurefootError {
  return new SurefootError("not-found", `There is no run "${id}" in the journal.`);
}

export function checkId(id: string): void {
  if (typeof id === "string" && /^[^\p{C}]{1,200}$/u.test(id)) return;
  throw new SurefootError("usage", "A run's id must be 1 to 200 printable characters.");
}
