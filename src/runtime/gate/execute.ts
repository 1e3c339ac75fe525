// The gate's last stage: the intent, the tool itself under its time limit, and the result.
import { errorMessage } from "../../core/errors.js";
import type { CallHead, Entry } from "../../core/events.js";
import type { JsonObject } from "../../core/json.js";
import type { CallOptions, Media, Tool } from "../../core/tool.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { never } from "../execution/execution.js";
import { RunScope } from "../run-scope.js";
import type { Call } from "../writes/call.js";
import { getNestedWork } from "./nested.js";
import { type Result, toFailure, toResult, type Uncertain } from "./result.js";

export type Invoked = Result | Uncertain;

/** A call that the gate has let through. */
export type Invocation = {
  tool: ReadyTool;
  head: CallHead;
  /** The parsed arguments themselves, which need not be JSON. */
  value: unknown;
  /** For each argument, the results that a program computed it from. */
  sources?: Record<string, string[]>;
  /** Runs in place of the tool's own function, for an app that gives its tools options of its own. */
  run?: Tool["run"];
  /** Ends this call alone. A write that it cuts off is uncertain. */
  signal?: AbortSignal;
};

/** Progress extends a call's time, up to this many times `limits.toolSeconds`. */
const MAX_EXTENSIONS = 60;

export async function execute(run: RunScope, invocation: Invocation): Promise<Invoked> {
  const { execution } = run;
  const { tool, head } = invocation;
  const nested = getNestedWork(tool);
  if (nested) {
    if (!run.state.calls.get(head.key)) execution.append({ type: "intent", ...head });
    try {
      const value = await nested.work(
        new RunScope(execution, head.key, run.scoped),
        invocation.value as JsonObject,
        invocation.sources,
      );
      return { status: "ok", value };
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
    if (invocation.signal?.aborted) return { status: "refused", error: "The call was cancelled before it began." };
    if (!execution.halted) {
      execution.append({ type: "intent", ...head });
      // A read is safe to repeat, so it does not wait for a round trip: its intent is written while it runs.
      const writing = head.write || !execution.isRemote ? execution.commit(head.write === true) : undefined;
      if (writing) await writing;
      invoked = await traced(run, invocation);
    }
  } finally {
    execution.callSlots.give();
    execution.leave();
  }
  if (invoked?.status === "ok") return invoked;
  if (!invoked || execution.signal.aborted) return never();
  return head.write ? invoked : { ...invoked, status: "error" };
}

/** Records how a call ended. A call that never ran has no intent, so its result carries its head. */
export function finish(run: RunScope, head: CallHead, result: Result): Call | Promise<never> {
  const { key } = head;
  const entry: Entry = { type: "result", key, ...result };
  if (!run.state.calls.get(key)) {
    const { key: _key, ...rest } = head;
    entry.head = rest;
  }
  run.execution.append(entry);
  const call = run.state.calls.get(key);
  return call && call.status !== "uncertain" ? call : never();
}

function traced(run: RunScope, invocation: Invocation): Promise<Invoked> {
  const { trace } = run.execution.options;
  if (!trace) return attempt(run, invocation);
  const { key, tool, args } = invocation.head;
  return trace({ kind: "call", run: run.id, key, tool, args }, () => attempt(run, invocation));
}

function attempt(run: RunScope, { tool, head, value, run: own, signal }: Invocation): Promise<Invoked> {
  return new Promise((resolve) => {
    const options = new Attempt(run, head.key, resolve, signal);
    const fail = (error: unknown) => options.end(toFailure(error));
    try {
      const args = value as JsonObject;
      const returned = Promise.resolve(own ? own(args, options) : tool.definition.run(args, options));
      returned.then((result) => options.end(options.withExtras(toResult(result))), fail);
      // This comes after a result that is there already, which so needs no timer.
      void Promise.resolve().then(() => options.startTimer());
    } catch (error) {
      fail(error);
    }
  });
}

/** What a tool gets beside its arguments. The signal is made only for a tool that reads it, as it is costly. */
class Attempt implements CallOptions {
  #media: Media[] | undefined;
  #shown: string | undefined;
  readonly #cancelled: AbortSignal | undefined;
  readonly #run: RunScope;
  readonly #key: string;
  readonly #resolve: (invoked: Invoked) => void;
  readonly #started = Date.now();
  #timer: NodeJS.Timeout | undefined;
  #aborter: AbortController | undefined;
  #ended = false;

  constructor(run: RunScope, key: string, resolve: (invoked: Invoked) => void, cancelled?: AbortSignal) {
    this.#run = run;
    this.#key = key;
    this.#resolve = resolve;
    this.#cancelled = cancelled;
    run.execution.onAbort.add(this.#abort);
    cancelled?.addEventListener("abort", this.#cancel);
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
    if (Date.now() - this.#started < this.#run.limits.toolSeconds * 1000 * MAX_EXTENSIONS) this.#timer?.refresh();
    if (text) this.#run.execution.announce({ type: "progress", key: this.#key, text });
  };

  readonly attach = ({ mediaType, data }: Media): void => {
    this.#media = [...(this.#media ?? []), { mediaType, data }];
  };

  readonly showModel = (text: string): void => {
    this.#shown = text;
  };

  startTimer(): void {
    if (this.#ended) return;
    this.#timer = setTimeout(() => this.#timeOut(), this.#run.limits.toolSeconds * 1000);
    if (this.#aborter?.signal.aborted) this.#timer.unref();
  }

  withExtras(invoked: Invoked): Invoked {
    if (invoked.status !== "ok") return invoked;
    if (this.#media) invoked.media = this.#media;
    if (this.#shown !== undefined) invoked.shown = this.#shown;
    return invoked;
  }

  end(invoked: Invoked): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#run.execution.onAbort.delete(this.#abort);
    this.#cancelled?.removeEventListener("abort", this.#cancel);
    this.#resolve(invoked);
  }

  readonly #abort = (): void => {
    // A tool that ignores its signal must not keep the process alive through this timer.
    this.#timer?.unref();
    this.#aborter ??= new AbortController();
    this.#aborter.abort();
  };

  readonly #cancel = (): void => {
    this.end({ status: "uncertain", error: "The call was cancelled while it ran." });
    this.#abort();
  };

  #timeOut(): void {
    const error = `No result came within ${this.#run.limits.toolSeconds} s (limits.toolSeconds).`;
    this.end({ status: "uncertain", error });
    this.#abort();
  }
}
