// One run behind the gateway: a session, with the waiting and the resending that MCP's clients need.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { SurefootError } from "../../core/errors.js";
import type { Journal } from "../../core/journal.js";
import { canonical, type JsonObject } from "../../core/json.js";
import type { Decided } from "../../runtime/execution/decisions.js";
import { isExpired } from "../../runtime/execution/expiry.js";
import { getNestedWork } from "../../runtime/gate/nested.js";
import {
  conclude,
  type EngineOptions,
  recordDecision,
  SessionEngine,
  type SessionRun,
} from "../../runtime/session/engine.js";
import { askLater, askNow, canAsk, type Question, readAnswer, staleState } from "./approval.js";
import { Breaks } from "./breaks.js";
import type { Caller } from "./caller.js";
import type { Offered } from "./catalog.js";
import { Flight, type Landing } from "./flight.js";
import { Linger } from "./linger.js";
import {
  areEqual,
  findId,
  guardNext,
  type Identity,
  identify,
  isOver,
  noteReply,
  noteSending,
  wasSent,
} from "./resend.js";
import { type Reply, toReceipt } from "./results.js";

export type RunOptions = EngineOptions & {
  waitSeconds: number;
  /** Ends every wait for a decision. */
  closing: AbortSignal;
  needsReads(): boolean;
  warn(error: unknown): void;
};

type Waits = NonNullable<Landing["waits"]>;

const POLL_MILLISECONDS = 100;

export class GatewayRun {
  /** Calls that have not been answered, and when the last one was. */
  busy = 0;
  lastUsed = Date.now();
  readonly #options: RunOptions;
  readonly #journal: Journal;
  readonly #engine: SessionEngine;
  readonly #linger: Linger;
  readonly #breaks = new Breaks();
  /** The calls at the gate, and those whose reply is on its way. */
  readonly #flights = new Map<Identity, { flight: Flight; landing: Promise<Landing> }>();
  readonly #replying = new Map<Identity, Promise<unknown>>();
  /** How many of the run's events this process has seen. */
  #seen = 0;
  #tick: Promise<void> | undefined;
  #serial = 0;

  constructor(options: RunOptions) {
    this.#options = options;
    this.#journal = options.journal;
    this.#engine = new SessionEngine({
      ...options,
      onEvent: (event) => {
        for (const { flight } of this.#flights.values()) flight.hear(event);
      },
    });
    this.#linger = new Linger(this.#engine);
  }

  async call(given: Caller, offered: Offered, args: JsonObject): Promise<Reply> {
    const { tool } = offered;
    const canWait = tool.definition.approval || tool.definition.trusted || getNestedWork(tool);
    const identity = tool.writes || canWait ? await identify(tool, args) : undefined;
    // A resend must find the first call still in flight.
    if (!identity || !findEqual(this.#flights, identity)) await this.#breaks.next();
    const answer = await readAnswer(given);
    const caller = answer?.caller ?? given;
    if (answer && answer.question.written !== identity?.written) throw staleState();
    if (!identity) return unwrap(await this.#read(caller, offered, args));

    const deadline = Date.now() + this.#options.waitSeconds * 1000;
    if (answer && (await this.#takeAnswer(identity, answer.question, answer.decided)))
      return unwrap(await this.#work((run) => new Flight(offered).fly(run, answer.question.call, args)));
    let landing = await this.#pass(caller, offered, args, identity, answer?.question.call);
    while (landing.waits) {
      const { request } = landing.waits;
      const asks = canAsk(caller, request) && answer?.question.request !== request.id;
      if (asks && caller.isModern) return askLater(caller, request, landing.id, identity.written);
      const isDecided =
        (asks && (await this.#ask(caller, landing.waits))) ||
        (await this.#watch(landing.waits, caller.request.signal, deadline));
      if (!isDecided) break;
      landing = await this.#pass(caller, offered, args, identity, landing.id);
    }
    return unwrap(landing);
  }

  /** Audits the run, which also records how it stands. */
  async receipt(): Promise<CallToolResult> {
    await Promise.all(this.#replying.values());
    void this.#linger.stop();
    return this.#engine.work({}, async (run) => toReceipt(await conclude(run), run));
  }

  /** A read can simply be made again, so it is no resend, and nothing of it need stay in memory. */
  #read(caller: Caller, offered: Offered, args: JsonObject): Promise<Landing> {
    const flight = new Flight(offered);
    flight.join(caller);
    return this.#work(async (run) => {
      const landing = await flight.fly(run, `read-${randomUUID()}`, args);
      if (!this.#options.needsReads()) run.state.calls.forget(landing.id);
      return landing;
    });
  }

  /** `id` is that of a call which has waited. */
  async #pass(caller: Caller, offered: Offered, args: JsonObject, identity: Identity, id?: string): Promise<Landing> {
    await findEqual(this.#replying, identity);
    const shared = findEqual(this.#flights, identity);
    if (shared?.flight.isCancelled) {
      // Its end says whether it ran. This caller has cancelled nothing.
      await shared.landing.catch(() => {});
      return this.#pass(caller, offered, args, identity, id);
    }
    const flight = shared?.flight ?? new Flight(offered);
    flight.join(caller);
    if (shared) return shared.landing;
    const landing = id
      ? this.#work((run) => flight.fly(run, id, args, true).then((landed) => this.#land(run, landed)))
      : this.#arrive(flight, identity, args);
    this.#flights.set(identity, { flight, landing });
    try {
      const landed = await landing;
      if (landed.isFinal) this.#noteReplies(identity, flight, landed);
      return landed;
    } finally {
      this.#flights.delete(identity);
    }
  }

  /** Another gateway may own the run, with an equal call in flight. So this looks at how far the run is before it waits. */
  #arrive(flight: Flight, identity: Identity, args: JsonObject): Promise<Landing> {
    const [seen, readFrom] = [this.#seen, async (from: number) => this.#journal.read(this.#options.id, from)];
    const arrival = readFrom(seen).then(({ length }) => seen + length);
    arrival.catch(() => {});
    return this.#work(async (run) => {
      const position = await arrival;
      const since = run.state.length > position ? await readFrom(position) : [];
      const overlapped = since.flatMap((event) => (event.type === "result" ? event.key : []));
      const id = findId(run, identity, overlapped);
      const landed = await flight.fly(run, id, args, overlapped.includes(id));
      if (landed.isInDoubt) guardNext(run, id, identity);
      return this.#land(run, landed);
    });
  }

  /** Only a crash between this note and the next leaves a doubt. The run is kept, so that the next need not wait for it. */
  async #land(run: SessionRun, landing: Landing): Promise<Landing> {
    if (!landing.isFinal) return landing;
    await run.execution.commit();
    this.#linger.extend();
    noteSending(run, landing.id);
    return landing;
  }

  /** The note follows the reply. A crash in between then leaves a doubt, and never makes a resend look new. */
  #noteReplies(identity: Identity, { callers }: Flight, { id, reply }: Landing): void {
    const sent = callers.map(({ request, replied }) => !request.signal.aborted && replied());
    const noted = Promise.all(sent)
      .then((all) => this.#work((run) => noteReply(run, id, reply, all.includes(true))))
      .catch(this.#options.warn)
      .finally(() => this.#replying.delete(identity));
    this.#replying.set(identity, noted);
  }

  /** Whether an equal call has had the result meanwhile. A state that was used is no good once the result has been sent. */
  async #takeAnswer(identity: Identity, question: Question, decided: Decided | undefined): Promise<boolean> {
    const { call, request, nonce } = question;
    await findEqual(this.#replying, identity);
    return this.#work(async (run) => {
      const key = `${call}/answered-${nonce}`;
      const isUsed = run.state.notes.has(key);
      if (isOver(run, call) && (isUsed || !wasSent(run, call))) throw staleState();
      if (!isUsed) run.note(key, { type: "record", value: true });
      if (decided) await decideIfOpen(run, request, decided);
      return wasSent(run, call);
    });
  }

  /** Whether the request was decided: in the client, or meanwhile somewhere else. */
  async #ask(caller: Caller, waits: Waits): Promise<boolean> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, caller.request.signal]);
    const asked = askNow(caller, waits.request, signal).then(async (decided) => {
      if (decided) await this.#work((run) => decideIfOpen(run, waits.request.id, decided));
      return decided !== undefined;
    });
    return Promise.race([asked, this.#watch(waits, signal, Number.POSITIVE_INFINITY)]).finally(() => over.abort());
  }

  /** Whether a decision came in time. It only reads the journal, so the CLI and the app can take the run. */
  async #watch({ request, events }: Waits, signal: AbortSignal, deadline: number): Promise<boolean> {
    for (let seen = events; !signal.aborted && !this.#options.closing.aborted; await this.#nextTick()) {
      const added = await this.#journal.read(this.#options.id, seen);
      if (added.some((event) => event.type === "decision" && event.key === request.key)) return true;
      if (isExpired(request)) return true;
      if (Date.now() >= deadline) break;
      seen += added.length;
    }
    return false;
  }

  /** Equal calls that wait then go on together, and share one flight. */
  #nextTick(): Promise<void> {
    this.#tick ??= sleep(POLL_MILLISECONDS).then(() => {
      this.#tick = undefined;
    });
    return this.#tick;
  }

  async #work<T>(work: (run: SessionRun) => T | Promise<T>): Promise<T> {
    this.#linger.extend();
    const working = this.#engine.work({ key: String(++this.#serial) }, async (run) => {
      checkInput(run, this.#options.settings.input);
      const value = await work(run);
      this.#breaks.hasRequests = run.state.undecided.size > 0;
      // The reply must not get ahead of the journal.
      const { length } = run.state;
      await run.execution.commit();
      this.#seen = length;
      return value;
    });
    const done = await this.#breaks.track(working);
    if (this.#breaks.hasRequests) await this.#linger.stop();
    return done;
  }
}

function findEqual<T>(calls: ReadonlyMap<Identity, T>, identity: Identity): T | undefined {
  for (const [other, found] of calls) if (areEqual(other, identity)) return found;
  return undefined;
}

/** A run keeps the input that it began with, and rules would go on reading that. */
function checkInput(run: SessionRun, given: JsonObject): void {
  const changed = Object.keys(given).find(
    (name) => canonical(run.input[name] ?? null) !== canonical(given[name] ?? null),
  );
  if (changed === undefined) return;
  throw new SurefootError("usage", `The run "${run.id}" began with another input.${changed}. Choose a new id.`);
}

async function decideIfOpen(run: SessionRun, request: string, decided: Decided): Promise<void> {
  if ([...run.state.undecided.values()].some(({ id }) => id === request)) await recordDecision(run, request, decided);
}

function unwrap({ reply, error }: Landing): Reply {
  if (error) throw error;
  return reply;
}
