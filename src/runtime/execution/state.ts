import { errorMessage, SurefootError } from "../../core/errors.js";
import { type EventOf, JOURNAL_VERSION, type JournalEvent, type Note, type RunSettings } from "../../core/events.js";
import type { Usage } from "../../core/outcome.js";
import { Context } from "../context/context.js";
import { Calls } from "../writes/ledger.js";

/** A run as its journal tells it. Nothing here comes from anywhere else, so every process sees the same. */
export class RunState {
  settings: RunSettings = { input: {}, require: [], askBeforeWrites: false };
  started = 0;
  /** How many events there are. */
  length = 0;
  /** The goal and each reply, with the answer that it got. */
  readonly rounds: { said: string; answer?: string }[] = [];
  /** All that the user wrote: the goal, replies, and answers to questions. */
  readonly words: string[] = [];
  readonly calls = new Calls();
  readonly pages = new Map<string, Context>();
  readonly asks = new Map<string, EventOf<"ask">>();
  readonly requests = new Map<string, EventOf<"request">>();
  readonly decisions = new Map<string, EventOf<"decision">>();
  readonly notes = new Map<string, Note & { key: string }>();
  /** The keys of entries that hold nothing for a replay, and only must not be made twice. */
  readonly made = new Set<string>();
  readonly usage: Usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  /** Since the user last spoke. */
  spent = { turns: 0, tokens: 0 };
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

  apply(event: JournalEvent): void {
    const before = this.stop;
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
        this.#hear(event.goal);
        break;
      case "reply":
        // The user has heard of these failures and moved on.
        if (before?.reason === "conceded") this.calls.settle([...this.calls.unsettled], "a concession");
        this.rounds.push({ said: event.text });
        this.#hear(event.text);
        break;
      case "stop":
        this.stop = event;
        Object.assign(this.rounds[this.round] ?? {}, { answer: event.answer });
        break;
      case "page":
        this.pages.set(event.page, new Context(event, this.calls, this.round, this.length));
        break;
      case "tell":
        this.made.add(event.key);
        this.#page(event.page).tell(event.text);
        break;
      case "ask":
        this.asks.set(event.key, event);
        this.#page(event.page).reply(event, this.round);
        this.#count(event.tokens);
        break;
      case "intent":
        this.calls.intend(event, this.round);
        break;
      case "result":
        this.calls.finish(event, this.round);
        break;
      case "undoable":
        this.made.add(event.key);
        Object.assign(this.calls.get(event.call) ?? {}, { undo: { tool: event.tool, args: event.args } });
        break;
      case "settled":
        this.made.add(event.key);
        this.calls.settle(
          event.calls.map((key) => this.calls.get(key)),
          event.by,
        );
        break;
      case "request":
        this.requests.set(event.key, event);
        break;
      case "decision":
        this.decisions.set(event.key, event);
        if (event.verdict === "answered") this.#hear(event.text ?? "");
        break;
      default:
        this.notes.set(event.key, event);
    }
  }

  #hear(text: string): void {
    this.words.push(text);
    this.spent = { turns: 0, tokens: 0 };
  }

  #count([input, output]: [number, number]): void {
    this.usage.modelCalls += 1;
    this.usage.inputTokens += input;
    this.usage.outputTokens += output;
    this.spent.turns += 1;
    this.spent.tokens += input + output;
  }

  #page(name: string): Context {
    const page = this.pages.get(name);
    if (!page) throw new Error(`the page "${name}" was never opened`);
    return page;
  }
}
