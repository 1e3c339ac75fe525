import type { Attachment } from "../../core/attachments.js";
import { errorMessage, SurefootError } from "../../core/errors.js";
import { type EventOf, JOURNAL_VERSION, type JournalEvent, type Note, type RunSettings } from "../../core/events.js";
import type { RunHead } from "../../core/journal.js";
import type { Usage } from "../../core/outcome.js";
import { Context } from "../context/context.js";
import type { GivenFile } from "../context/files.js";
import { Ledger } from "../writes/ledger.js";
import { upgradeEvent } from "./upgrade.js";

/** A run as its journal tells it. Nothing here comes from anywhere else, so every process sees the same. */
export class RunState {
  settings: RunSettings = { input: {}, require: [], askBeforeWrites: false };
  started = 0;
  /** How many events there are. */
  length = 0;
  /** The goal and each reply, with the answer that it got. */
  readonly rounds: { said: string; answer?: string; fellShort?: boolean }[] = [];
  /** All that the user wrote: the goal, replies, and answers to questions. */
  readonly words: string[] = [];
  /** The files that came with those words. */
  readonly files: GivenFile[] = [];
  readonly calls = new Ledger();
  readonly pages = new Map<string, Context>();
  readonly asks = new Map<string, EventOf<"ask">>();
  readonly requests = new Map<string, EventOf<"request">>();
  /** The same by their ids, which count from 1. */
  readonly requestsById = new Map<string, EventOf<"request">>();
  readonly decisions = new Map<string, EventOf<"decision">>();
  /** The latest request for each call's approval, by the call's key. */
  readonly approvals = new Map<string, EventOf<"request">>();
  /** The keys of the calls that were put up for approval, and have neither begun nor been refused. */
  readonly unmade = new Set<string>();
  /** The requests with no decision. */
  readonly undecided = new Map<string, EventOf<"request">>();
  /** Tools of which a call was denied since the user last spoke or approved one. */
  readonly deniedTools = new Set<string>();
  readonly notes = new Map<string, Note & { key: string }>();
  /** The warnings among them, which every receipt lists. */
  readonly warnings = new Map<string, string>();
  /** The keys of entries that hold nothing for a replay, and only must not be made twice. */
  readonly made = new Set<string>();
  readonly usage: Usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  /** Since the user last spoke. */
  spent = { turns: 0, tokens: 0, cost: 0 };
  /** The latest event, if it is a stop. */
  stop: EventOf<"stop"> | undefined;

  static of(id: string, events: Iterable<JournalEvent>): RunState {
    const state = new RunState();
    try {
      for (const event of events) state.apply(event);
    } catch (cause) {
      if (cause instanceof SurefootError) throw cause;
      const message = `The journal of the run "${id}" is damaged at entry ${state.length}: ${errorMessage(cause)}.`;
      throw new SurefootError("journal", `${message} Restore it from a copy, or start a new run.`, { cause });
    }
    return state;
  }

  get round(): number {
    return this.rounds.length - 1;
  }

  /** The run's line in a list. */
  toHead(id: string): RunHead {
    const { rounds, stop, usage, started } = this;
    return {
      id,
      goal: (rounds[0]?.said ?? "").slice(0, 100_000),
      status: stop?.status ?? "incomplete",
      reason: stop ? stop.reason : "running",
      ...(stop?.unaudited && { unaudited: true }),
      tokens: usage.inputTokens + usage.outputTokens,
      started,
      updated: Date.now(),
    };
  }

  apply(stored: JournalEvent): void {
    const event = upgradeEvent(stored);
    this.stop = undefined;
    this.length += 1;
    if ((this.length === 1) !== (event.type === "start")) throw new Error("a run has one start, which comes first");
    switch (event.type) {
      case "start":
        if (event.version > JOURNAL_VERSION) {
          throw new SurefootError("journal", "This run was recorded by a newer Surefoot. Upgrade to open it.");
        }
        this.settings = event.settings;
        this.started = event.at;
        this.rounds.push({ said: event.goal });
        this.#hear(event.goal, event.files);
        break;
      case "reply":
        this.calls.nextTurn();
        this.rounds.push({ said: event.text });
        this.#hear(event.text, event.files);
        break;
      case "stop":
        this.stop = event;
        if (isReport(event)) this.calls.report();
        Object.assign(this.rounds[this.round] ?? {}, {
          answer: event.answer,
          fellShort: event.status === "incomplete",
        });
        break;
      case "page":
        this.pages.set(event.page, new Context(event, this.calls, this.round, this.length));
        break;
      case "tell":
        this.made.add(event.key);
        if (event.files) this.#page(event.page).attach(event.text, event.files, this.files);
        else this.#page(event.page).tell(event.text);
        break;
      case "ask":
        this.asks.set(event.key, event);
        this.#page(event.page).reply(event, this.round);
        this.#count(event);
        break;
      case "intent":
        this.#begin(event.key);
        this.calls.intend(event, this.round, event.asked && this.approvals.get(event.key)?.args);
        break;
      case "result":
        this.#begin(event.key);
        this.calls.finish(event, this.round);
        this.#nameApprover(event.key);
        break;
      case "undoable":
        this.made.add(event.key);
        Object.assign(this.calls.get(event.call) ?? {}, {
          undo: { tool: event.tool, args: event.args, doubt: event.doubt },
        });
        break;
      case "settled":
        this.made.add(event.key);
        this.calls.settle(event.calls, event.by, event.replacement);
        break;
      case "request":
        this.#request(event);
        break;
      case "decision":
        this.#decide(event);
        break;
      default:
        if (event.type === "step") this.calls.noteStep(event);
        this.notes.set(event.key, event);
        if (event.type === "warning") this.warnings.set(event.key, event.text);
    }
  }

  #request(request: EventOf<"request">): void {
    const { key, kind, call, needsResult, error } = request;
    this.requests.set(key, request);
    this.requestsById.set(request.id, request);
    this.undecided.set(key, request);
    if (call === undefined) return;
    if (kind === "uncertain" && !needsResult) this.calls.doubt(call, error);
    if (kind !== "approval") return;
    this.approvals.set(call, request);
    this.unmade.add(call);
  }

  #decide(decision: EventOf<"decision">): void {
    const { key, verdict, text = "" } = decision;
    const request = this.requests.get(key);
    this.decisions.set(key, decision);
    this.undecided.delete(key);
    if (verdict === "answered") this.#hear(text, decision.files);
    if (request?.kind !== "approval" || !request.tool) return;
    const first = this.calls.get(request.repeats ?? "");
    if (verdict === "approved") this.deniedTools.delete(request.tool);
    // To deny a repeat says nothing against the write itself, unless an equal one has failed and may be undone.
    else if (!first || this.calls.alike(first).some(({ missed }) => missed)) this.deniedTools.add(request.tool);
  }

  /** A call that has begun, or was refused, no longer waits for its approval. */
  #begin(call: string): void {
    if (this.unmade.delete(call)) this.undecided.delete(this.approvals.get(call)?.key ?? "");
  }

  #nameApprover(call: string): void {
    const { key = "", approver } = this.approvals.get(call) ?? {};
    if (approver && this.decisions.get(key)?.verdict === "approved")
      Object.assign(this.calls.get(call) ?? {}, { approver });
  }

  #hear(text: string, files: readonly Attachment[] = []): void {
    this.deniedTools.clear();
    this.words.push(text);
    for (const file of files) this.files.push({ ...file, round: this.round });
    this.spent = { turns: 0, tokens: 0, cost: 0 };
  }

  #count({ tokens: [input, output], cached, reasoning, cost }: EventOf<"ask">): void {
    this.usage.modelCalls += 1;
    this.usage.inputTokens += input;
    this.usage.outputTokens += output;
    if (cached?.[0]) this.usage.cachedTokens = (this.usage.cachedTokens ?? 0) + cached[0];
    if (reasoning) this.usage.reasoningTokens = (this.usage.reasoningTokens ?? 0) + reasoning;
    const before = this.usage.modelCalls === 1 ? 0 : this.usage.cost;
    if (before !== undefined && cost !== undefined) this.usage.cost = before + cost;
    else delete this.usage.cost;
    // Once a cost is unknown, so is the sum.
    this.spent.cost += cost ?? Number.NaN;
    this.spent.turns += 1;
    this.spent.tokens += input + output;
  }

  #page(name: string): Context {
    const page = this.pages.get(name);
    if (!page) throw new Error(`the context "${name}" was never opened`);
    return page;
  }
}

/** Whether a stop showed the user how their turn ended. */
function isReport({ status, reason, unaudited }: EventOf<"stop">): boolean {
  return status === "incomplete" && reason !== "model" && reason !== "interrupted" && !unaudited;
}
