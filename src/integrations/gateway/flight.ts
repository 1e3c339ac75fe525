// One pass of a call through the gate. Clients that send an equal write meanwhile share it.
import { isInputRequiredResult, ProtocolError, SdkErrorCode } from "@modelcontextprotocol/server";
import { valueOfResult } from "../../adapters/mcp/result.js";
import { showProgress } from "../../adapters/mcp/tools.js";
import type { EventOf } from "../../core/events.js";
import type { JsonObject } from "../../core/json.js";
import type { CallOptions } from "../../core/tool.js";
import { Run } from "../../runtime/run.js";
import { makeCall, type SessionRun, toCallResult } from "../../runtime/session/engine.js";
import type { Caller } from "./caller.js";
import type { Offered, Source } from "./catalog.js";
import { findUnsent, markAsEarlier } from "./resend.js";
import { errorResult, fromJournal, listNotes, type Reply, showCommand, showPause, withNote } from "./results.js";

export type Landing = {
  id: string;
  reply: Reply;
  /** The server's own protocol error, which goes back in place of `reply`. */
  error?: ProtocolError;
  /** Whether the call has its result. */
  isFinal: boolean;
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

  async fly(outer: SessionRun, id: string, args: JsonObject): Promise<Landing> {
    const { tool, source } = this.#offered;
    const { signal } = this.#cancelled;
    const { state } = outer;
    // This stops a plan at its next step.
    const rules = [...outer.scoped.rules, () => (signal.aborted ? "The client cancelled the call." : undefined)];
    const run = Run.in(outer, { rules }) as SessionRun;
    const { status: before, tries } = state.calls.get(id) ?? {};
    const forward = source && ((parsed: JsonObject, options: CallOptions) => this.#forward(source, parsed, options));
    const key = await makeCall(run, { id, tool: tool.name, args, signal, run: forward });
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
    const kept = isEarlier ? findUnsent(run, id) : whole && isInputRequiredResult(whole) ? whole : undefined;
    if (kept) return { id, reply: kept, isFinal: true };
    const doubts =
      call?.status === "refused" ? [...state.undecided.values()].filter(({ kind }) => kind === "uncertain") : [];
    const notes = [...listNotes(state, call), ...doubts.slice(0, 3).map((request) => showCommand(run.id, request))];
    const reply = notes.reduce(
      withNote,
      whole && !isInputRequiredResult(whole) ? whole : fromJournal(this.#offered, result, call),
    );
    return { id, reply: isEarlier ? markAsEarlier(reply) : reply, error: this.#error, isFinal: true };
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
