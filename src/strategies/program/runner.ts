// A program's whole life: written or saved, checked, reviewed, run, voted on, and repaired after a fault.
import { SurefootError } from "../../core/errors.js";
import { canonical, textOf } from "../../core/json.js";
import { showIssues } from "../../core/schema.js";
import { clip } from "../../core/show.js";
import type { CheckOptions, Program } from "../../languages/program/check.js";
import { showFault } from "../../languages/program/execution.js";
import { FAULTS } from "../../languages/program/machine/thrown.js";
import { worded } from "../../languages/program/problems.js";
import { done, type Ending, incomplete } from "../../runtime/ending.js";
import { countRetries } from "../../runtime/execution/retry.js";
import type { Run } from "../../runtime/run.js";
import { within } from "../../runtime/writes/ledger.js";
import { settleReplaced } from "../../runtime/writes/replace.js";
import { failedRevision, isNewGoal, review } from "../review.js";
import { keepMemory, recallMemory } from "./earlier.js";
import { settleFallbacks } from "./fallbacks.js";
import type { Settings } from "./index.js";
import { ProgramMemory } from "./memory.js";
import { runProgram } from "./outside.js";
import { recordCheckOptions, validate } from "./validate.js";
import { Writer } from "./writer.js";

/** Warm enough for samples to differ, whatever the agent's own setting. */
const VOTING_TEMPERATURE = 0.7;

/** A program that may run, in its scope. */
type Ready = { program: Program; scope: Run };

/** `hint` is all that the writer may learn of a failure. Without it there is no repair. */
type Attempt = { ending: Ending; hint?: string };

export function follow(run: Run, settings: Settings): Promise<Ending> {
  const replied = isNewGoal(run);
  return new ProgramRunner(run, replied ? { ...settings, text: undefined } : settings).follow();
}

export async function writeAlone(run: Run, settings: Settings): Promise<Ending> {
  const program = await new Writer(run, run.tools, settings).write({ functions: Object.keys(settings.functions) });
  if ("status" in program) return program;
  run.note("program", { type: "program", text: program.text });
  return done(program.text);
}

class ProgramRunner {
  readonly #run: Run;
  readonly #settings: Settings;
  readonly #writer: Writer;
  /** Whether a model may write here. */
  readonly #open: boolean;
  #count = 0;

  constructor(run: Run, settings: Settings) {
    this.#run = run;
    this.#settings = settings;
    this.#writer = new Writer(run, run.tools, settings);
    this.#open = settings.text === undefined || settings.repair === true;
  }

  async follow(): Promise<Ending> {
    const { text, draft, votes, revisions } = this.#settings;
    let ready = await (text === undefined ? this.#written(this.#writer, undefined, draft) : this.#saved(text));
    if ("status" in ready) return ready;
    let memory = new ProgramMemory(await recallMemory(this.#run, text));
    let attempt = await this.#attempt(ready, memory);
    if (text === undefined && votes > 1) attempt = await this.#vote(ready, attempt);
    const failed: Ready[] = [];
    while (attempt.ending.status === "incomplete" && attempt.hint && this.#open && failed.length < revisions) {
      failed.push(ready);
      const again =
        "Write the whole program again, so that this cannot happen. An identical write that has finished is not repeated.";
      const tell = `This program failed:\n\`\`\`js\n${ready.program.text}\n\`\`\`\n${attempt.hint}\n${again}`;
      const next: Ready | Ending = await this.#written(this.#writer, tell);
      if ("status" in next) {
        attempt = { ending: failedRevision(attempt.ending.why, next) };
        failed.pop();
        break;
      }
      [ready, memory] = [next, new ProgramMemory(memory)];
      attempt = await this.#attempt(ready, memory);
    }
    const { key } = ready.scope;
    for (let n = 1; n <= countRetries(this.#run); n++) {
      const scope = ready.scope.scope(`retry-${n}`, { reuse: key });
      memory = new ProgramMemory(memory);
      attempt = await this.#attempt({ ...ready, scope }, memory);
      const isEarlier = (call: { key: string }) => within(call.key, key) && !within(call.key, scope.key);
      if (attempt.ending.status === "done") scope.settle("retried", "a retry", isEarlier);
    }
    await keepMemory(this.#run, text, memory);
    if (attempt.ending.status === "done" && failed.length > 0) {
      const attempts = failed.map(({ program, scope }) => ({ key: scope.key, foresaw: callsTool(program) }));
      settleReplaced(this.#run, ready.scope, attempts, "a repaired program");
    }
    return attempt.ending;
  }

  /** A new scope, and what a program in it is checked against. A user's program may call hidden tools. */
  async #begin(): Promise<{ name: string; checkOptions: CheckOptions }> {
    const run = this.#run;
    const name = `program-${++this.#count}`;
    const tools = run.toolbox.tools.filter((tool) => run.allows(tool));
    const functions = Object.keys(this.#settings.functions);
    return { name, checkOptions: { ...(await recordCheckOptions(run.scope(name))), tools, functions } };
  }

  async #saved(text: string): Promise<Ready | Ending> {
    const { name, checkOptions } = await this.#begin();
    const scope = this.#run.scope(name);
    // The run keeps the text that it started with.
    const kept = scope.note("text", { type: "program", text, saved: true }).text;
    const reading = await validate(scope, kept, checkOptions);
    for (const [n, { line, message }] of reading.warnings.entries()) {
      scope.note(`warning-${n + 1}`, { type: "warning", text: `Line ${line}: ${message}` });
    }
    if (reading.program) return this.#reviewed(name, reading.program, checkOptions, this.#settings.review ?? false);
    const problems = worded(reading.problems, kept);
    if (!this.#open) return incomplete("invalid", `The program has problems, so nothing ran:\n${problems}`);
    return this.#written(this.#writer, `Fix this program:\n\`\`\`js\n${kept}\n\`\`\`\nIts problems:\n${problems}`);
  }

  async #written(writer: Writer, tell?: string, draft?: string): Promise<Ready | Ending> {
    const { name, checkOptions } = await this.#begin();
    const program = await writer.write(checkOptions, tell, draft);
    if ("status" in program) return program;
    this.#run.scope(name).note("text", { type: "program", text: program.text });
    const reviewed = this.#settings.review ?? (this.#run.asksFirst && program.writes);
    return this.#reviewed(name, program, checkOptions, reviewed, writer);
  }

  async #reviewed(
    name: string,
    program: Program,
    checkOptions: CheckOptions,
    waits: boolean,
    writer = this.#writer,
  ): Promise<Ready | Ending> {
    const run = this.#run;
    const outcome = waits ? await this.#review(name, program, checkOptions) : { approved: program, covers: false };
    if ("status" in outcome) return outcome;
    if ("rewrite" in outcome)
      return this.#written(writer, `${outcome.rewrite}, in place of:\n\`\`\`js\n${program.text}\n\`\`\``);
    const decided = outcome.approved;
    const model = run.scoped.model ?? this.#settings.model;
    if (!model && decided.uses.has("ask") && !Object.hasOwn(this.#settings.functions, "ask")) {
      throw new SurefootError(
        "config",
        "The program uses ask, so it needs a model. Name one in the agent or the config.",
      );
    }
    const reuse = this.#count > 1 ? run.key : undefined;
    const scope = run.scope(name, {
      approved: outcome.covers || undefined,
      reuse,
      model,
      willCall: callsTool(decided),
    });
    if (decided !== program) scope.note("edited", { type: "program", text: decided.text });
    return { program: decided, scope };
  }

  #review(name: string, program: Program, checkOptions: CheckOptions) {
    return review(this.#run.scope(name), {
      kind: "program",
      draft: program,
      writes: [...program.tools.values()].flatMap((tool) => (tool.writes ? tool.name : [])),
      mayRewrite: this.#open,
      async readEdit(at, text) {
        const edited = await validate(at, text, checkOptions);
        return edited.program ?? worded(edited.problems, text);
      },
    });
  }

  async #attempt({ program, scope }: Ready, memory = new ProgramMemory()): Promise<Attempt> {
    const performance = await runProgram(scope, program, this.#settings, memory);
    if ("fault" in performance) {
      const { fault } = performance;
      const source = clip(program.text.split(/\r\n?|\n/)[fault.line - 1]?.trim() ?? "", 200);
      const why = `The program ${fault.kind === "limit" ? "was stopped" : "failed"} at line ${fault.line}: ${showFault(fault)}.\n    ${source}`;
      if (fault.kind === "limit") return { ending: incomplete("limit", why) };
      return failure(
        scope,
        incomplete("failed", why),
        `At line ${fault.line}, ${FAULTS[fault.kind][1]}:\n    ${source}`,
      );
    }
    const { value, printed } = performance;
    const answer = value === undefined || value === null ? printed.join("\n") || null : textOf(value);
    const { issues } = (await scope.track(scope.scoped.output?.validate(value ?? null))) ?? {};
    if (!issues) {
      if (program.writes) await settleFallbacks(scope, program.text, performance.computed);
      return { ending: done(answer, value ?? null) };
    }
    const why = `The program's result does not fit the output's schema: ${showIssues(issues)}.`;
    return failure(scope, incomplete("invalid", why, answer), "Its result is not of the type that it must return.");
  }

  /** Only programs that write nothing can all be run. A tie goes to the earlier sample. */
  async #vote({ program }: Ready, first: Attempt): Promise<Attempt> {
    const run = this.#run;
    const { votes } = this.#settings;
    if (program.writes) {
      run.note("votes", { type: "warning", text: "The program writes, so it ran once and there was no vote." });
      return first;
    }
    const reads = run.tools.filter((tool) => !tool.writes);
    const attempts = [first];
    for (let n = 2; n <= votes; n++) {
      // Another sample would only put the same read to the user again.
      if (await run.record(`denied-${n}`, () => run.wasDenied())) break;
      const ready = await this.#written(
        new Writer(run.scope(`sample-${n}`), reads, this.#settings, VOTING_TEMPERATURE),
      );
      if (!("status" in ready)) attempts.push(await this.#attempt(ready));
    }
    const ballots = attempts.map(({ ending }) => ending.status === "done" && canonical(ending.value ?? ending.answer));
    const counts = ballots.map((ballot) => (ballot ? ballots.filter((other) => other === ballot).length : 0));
    const most = Math.max(...counts);
    if (most > 0) run.note("votes", { type: "warning", text: `${most} of ${votes} programs gave this result.` });
    return attempts[counts.indexOf(most)] ?? first;
  }
}

/** A new program must not be a way round a user's no, so after one there is no hint. */
async function failure(scope: Run, ending: Ending, hint: string): Promise<Attempt> {
  const denied = await scope.record("denied", () =>
    scope.state.calls.all.some((call) => call.denied && within(call.key, scope.key)),
  );
  return denied ? { ending } : { ending, hint };
}

function callsTool(program: Program): (write: { tool: string }) => boolean {
  const names = new Set([...program.tools.values()].map(({ name }) => name));
  return ({ tool }) => names.has(tool);
}
