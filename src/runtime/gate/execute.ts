// The gate's last stage: the intent, and then the tool itself under its time limit.
import { errorMessage, UncertainError } from "../../core/errors.js";
import type { CallHead } from "../../core/events.js";
import { type Json, type JsonObject, textOf, toJson } from "../../core/json.js";
import { clip } from "../../core/show.js";
import type { CallOptions, Media, Tool } from "../../core/tool.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { never } from "../execution/execution.js";
import { RunScope } from "../run-scope.js";

export type Invoked =
  | { status: "ok"; value: Json; media?: Media[] }
  | { status: "error"; error: string }
  | { status: "uncertain"; error: string };

/** Progress extends a call's time, up to this many times `limits.toolSeconds`. */
const MAX_EXTENSIONS = 60;
const MAX_RESULT_CHARACTERS = 64_000_000;
const MAX_ERROR_CHARACTERS = 100_000;

/** Work that is part of the run itself: a built-in tool, or an agent. It may pause, and is replayed like a strategy. */
export type NestedWork = (run: RunScope, args: JsonObject) => Promise<Json> | Json;

export const NESTED = Symbol("nested work");

export function getNestedWork({ definition }: ReadyTool): NestedWork | undefined {
  return (definition as Tool & { [NESTED]?: NestedWork })[NESTED];
}

export async function invoke(run: RunScope, tool: ReadyTool, head: CallHead, args: unknown): Promise<Invoked> {
  const { execution } = run;
  const nested = getNestedWork(tool);
  if (nested) {
    if (!run.state.calls.get(head.key)) execution.append({ type: "intent", ...head });
    try {
      return { status: "ok", value: await nested(new RunScope(execution, head.key, run.scoped), args as JsonObject) };
    } catch (error) {
      return { status: "error", error: errorMessage(error) };
    }
  }
  execution.enter();
  // The intent waits for a slot too, or a crash would leave every queued write in doubt.
  const queued = execution.callSlots.take();
  let invoked: Invoked | undefined;
  try {
    if (queued) await queued;
    if (!execution.halted) {
      execution.append({ type: "intent", ...head });
      // A read is safe to repeat, so it does not wait for a round trip: its intent is written while it runs.
      const writing = head.write || !execution.isRemote ? execution.commit(head.write === true) : undefined;
      if (writing) await writing;
      invoked = await traced(run, tool, head, args);
    }
  } finally {
    execution.callSlots.give();
    execution.leave();
  }
  if (invoked?.status === "ok") return invoked;
  if (!invoked || execution.signal.aborted) return never();
  return head.write ? invoked : { status: "error", error: invoked.error };
}

function traced(run: RunScope, tool: ReadyTool, { key, args: recorded }: CallHead, args: unknown): Promise<Invoked> {
  const { trace } = run.execution.options;
  if (!trace) return attempt(run, tool, key, args);
  return trace({ kind: "call", run: run.id, key, tool: tool.name, args: recorded }, () =>
    attempt(run, tool, key, args),
  );
}

function attempt(run: RunScope, tool: ReadyTool, key: string, args: unknown): Promise<Invoked> {
  return new Promise((resolve) => {
    const options = new Attempt(run, key, resolve);
    const fail = (error: unknown) => options.end(toFailure(error));
    try {
      const returned = Promise.resolve(tool.definition.run(args as JsonObject, options));
      returned.then((value) => options.end(toResult(value, options.media)), fail);
    } catch (error) {
      fail(error);
    }
  });
}

function toResult(returned: unknown, media: Media[] | undefined): Invoked {
  try {
    const value = toJson(returned);
    const size = textOf(value).length;
    if (size > MAX_RESULT_CHARACTERS) throw new Error(`it is over ${MAX_RESULT_CHARACTERS} characters`);
    return media ? { status: "ok", value, media } : { status: "ok", value };
  } catch (error) {
    // The tool did its work, so this must not read as a failure that is safe to repeat.
    return { status: "uncertain", error: `Its result cannot be kept as JSON: ${clip(errorMessage(error), 200)}` };
  }
}

function toFailure(error: unknown): Invoked {
  const status = error instanceof UncertainError ? "uncertain" : "error";
  return { status, error: clip(errorMessage(error), MAX_ERROR_CHARACTERS) };
}

/** What a tool gets beside its arguments. The signal is made only for a tool that reads it, as it is costly. */
class Attempt implements CallOptions {
  media: Media[] | undefined;
  readonly #run: RunScope;
  readonly #key: string;
  readonly #resolve: (invoked: Invoked) => void;
  readonly #timer: NodeJS.Timeout;
  readonly #started = Date.now();
  #aborter: AbortController | undefined;
  #ended = false;

  constructor(run: RunScope, key: string, resolve: (invoked: Invoked) => void) {
    this.#run = run;
    this.#key = key;
    this.#resolve = resolve;
    this.#timer = setTimeout(() => this.#timeOut(), run.limits.toolSeconds * 1000);
    run.execution.onAbort.add(this.#abort);
  }

  get signal(): AbortSignal {
    this.#aborter ??= new AbortController();
    if (this.#run.execution.signal.aborted) this.#aborter.abort();
    return this.#aborter.signal;
  }

  get idempotencyKey(): string {
    // A run's id can be used again once it is pruned, so its start is part of the key.
    return `${this.#run.id}:${this.#run.state.started.toString(36)}:${this.#key}`;
  }

  get input(): JsonObject {
    return structuredClone(this.#run.input);
  }

  readonly progress = (text?: string): void => {
    if (this.#ended) return;
    if (Date.now() - this.#started < this.#run.limits.toolSeconds * 1000 * MAX_EXTENSIONS) this.#timer.refresh();
    if (text) this.#run.execution.announce({ type: "progress", key: this.#key, text });
  };

  readonly attach = ({ mediaType, data }: Media): void => {
    this.media = [...(this.media ?? []), { mediaType, data }];
  };

  end(invoked: Invoked): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#run.execution.onAbort.delete(this.#abort);
    this.#resolve(invoked);
  }

  readonly #abort = (): void => {
    // A tool that ignores its signal must not keep the process alive through this timer.
    this.#timer.unref();
    this.#aborter ??= new AbortController();
    this.#aborter.abort();
  };

  #timeOut(): void {
    const error = `No result came within ${this.#run.limits.toolSeconds} s (limits.toolSeconds).`;
    this.end({ status: "uncertain", error });
    this.#abort();
  }
}
