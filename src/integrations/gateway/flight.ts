// One pass of a call through the gate. Clients that send an equal write meanwhile share it.
import { isInputRequiredResult, ProtocolError, SdkErrorCode } from "@modelcontextprotocol/server";
import { valueOfResult } from "../../adapters/mcp/result.js";
import { showProgress } from "../../adapters/mcp/tools.js";
import type { EventOf, RunEvent } from "../../core/events.js";
import type { JsonObject } from "../../core/json.js";
import type { CallOptions } from "../../core/tool.js";
import { getNestedWork } from "../../runtime/gate/nested.js";
import { Run } from "../../runtime/run.js";
import { makeCall, type SessionRun, toCallResult } from "../../runtime/session/engine.js";
import { askedArguments, within } from "../../runtime/writes/call.js";
import type { Caller } from "./caller.js";
import type { Offered, Source } from "./catalog.js";
import { findDemand, findKept, findRecorded, markAsEarlier, mayHaveBeenSent } from "./resend.js";
import { errorResult, fromJournal, listNotes, type Reply, showCommand, showPause, withNote } from "./results.js";

export type Landing = {
  id: string;
  reply: Reply;
  /** The server's own protocol error, which goes back in place of `reply`. */
  error?: ProtocolError;
  /** Whether the call has its result. */
  isFinal: boolean;
  /** Whether that is the result of an earlier call, which its client may already have had. */
  isInDoubt?: boolean;
  /** The approval that it waits for, and how many events the run had by then. */
  waits?: { request: EventOf<"request">; events: number };
};

/** In MCP 2026-07-28 a cancellation looks like a broken stream. A write gets this long for its client to come back. */
const RESEND_MILLISECONDS = 2000;

export class Flight {
  readonly callers: Caller[] = [];
  readonly #offered: Offered;
  readonly #cancelled = new AbortController();
  #whole: Reply | undefined;
  #error: ProtocolError | undefined;
  /** The id of the call, if it has steps of its own, and how often they have made progress. */
  #nested: string | undefined;
  #progress = 0;

  constructor(offered: Offered) {
    this.#offered = offered;
  }

  get isCancelled(): boolean {
    return this.#cancelled.signal.aborted;
  }

  join(caller: Caller): void {
    const { signal } = caller.request;
    const cancel = () => this.callers.every(({ request }) => request.signal.aborted) && this.#cancelled.abort();
    const leave = () => {
      // A write that is cut off is uncertain, so it is left to finish when its client merely goes away.
      const hasGone = this.#offered.tool.writes && signal.reason?.code === SdkErrorCode.ConnectionClosed;
      if (!hasGone) cancel();
      else if (caller.isModern) setTimeout(cancel, RESEND_MILLISECONDS).unref();
    };
    this.callers.push(caller);
    if (signal.aborted) leave();
    else signal.addEventListener("abort", leave);
  }

  /** Passes on the progress of a plan's steps. Each step counts from its own start, and a client's count must rise. */
  hear(event: RunEvent): void {
    if (!this.#nested || (event.type !== "progress" && event.type !== "result")) return;
    if (event.key === this.#nested || !within(event.key, this.#nested)) return;
    const said = { progress: ++this.#progress, ...(event.type === "progress" && { message: event.text }) };
    for (const { request } of this.callers) {
      const progressToken = request._meta?.progressToken;
      if (progressToken === undefined || request.signal.aborted) continue;
      request.notify({ method: "notifications/progress", params: { ...said, progressToken } }).catch(() => {});
    }
  }

  /** `isResend` if this call came before the one with that id had ended. */
  async fly(outer: SessionRun, id: string, given: JsonObject, isResend = false): Promise<Landing> {
    const { tool, source } = this.#offered;
    const recorded = findRecorded(outer, id);
    const args = recorded ? askedArguments(recorded) : given;
    if (getNestedWork(tool)) this.#nested = id;
    const { signal } = this.#cancelled;
    const { state } = outer;
    // This stops a plan at its next step.
    const rules = [...outer.scoped.rules, () => (signal.aborted ? "The client cancelled the call." : undefined)];
    const run = Run.in(outer, { rules, cancelsReads: signal }) as SessionRun;
    const { status: before, tries } = state.calls.get(id) ?? {};
    const forward = source && ((parsed: JsonObject, options: CallOptions) => this.#forward(source, parsed, options));
    const key = await makeCall(run, { id, tool: tool.name, args, signal, run: forward, demand: findDemand(run, id) });
    const [result, call] = [toCallResult(run, key), state.calls.get(key)];

    if (result.status === "pending" || result.status === "uncertain") {
      const request = [...state.undecided.values()].find((one) => one.id === result.request);
      const said = [showPause(state, call, request), result.error, request && showCommand(run.id, request)];
      const reply = errorResult(said.filter(Boolean).join("\n"));
      const waits = request && result.status === "pending" ? { request, events: state.length } : undefined;
      return { id, reply, isFinal: false, waits };
    }
    const whole = call?.missed ? undefined : this.#whole;
    const isEarlier = (before === "ok" || before === "error") && call?.tries === tries;
    const kept = isEarlier ? findKept(run, id) : whole && isInputRequiredResult(whole) ? whole : undefined;
    if (kept) return { id, reply: kept, isFinal: true };
    const doubts =
      call?.status === "refused" ? [...state.undecided.values()].filter(({ kind }) => kind === "uncertain") : [];
    const notes = [...listNotes(state, call), ...doubts.slice(0, 3).map((request) => showCommand(run.id, request))];
    const reply = notes.reduce(
      withNote,
      whole && !isInputRequiredResult(whole) ? whole : fromJournal(this.#offered, result, call),
    );
    const isInDoubt = isEarlier && tool.writes && before === "ok" && !isResend && mayHaveBeenSent(run, id);
    return { id, reply: isInDoubt ? markAsEarlier(reply) : reply, error: this.#error, isFinal: true, isInDoubt };
  }

  /** The tool's own function, but for keeping the server's whole answer and passing on what it says meanwhile. */
  async #forward({ upstream, listed }: Source, args: JsonObject, options: CallOptions) {
    try {
      this.#whole = await upstream.relay(
        this.callers.findLast(({ request }) => !request.signal.aborted) ?? (this.callers[0] as Caller),
        (more, sending) =>
          upstream.connection.call(listed, { arguments: args, ...more }, { ...sending, signal: options.signal }),
        (progress) => options.progress(showProgress(progress)),
      );
    } catch (error) {
      if (error instanceof ProtocolError) this.#error = error;
      throw error;
    }
    if (isInputRequiredResult(this.#whole)) throw new Error("The server asked the client for more input.");
    return valueOfResult(this.#whole, options);
  }
}
