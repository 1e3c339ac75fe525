// What a posted message does to its run.

import { isDeepStrictEqual } from "node:util";
import type { Agent } from "../../agent.js";
import { toAttachments } from "../../core/attachments.js";
import type { JournalEvent } from "../../core/events.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import { listPending, toOutcome } from "../../runtime/audit/outcome.js";
import { isExpired } from "../../runtime/execution/expiry.js";
import type { ResumeOptions } from "../../runtime/execution/runs.js";
import { RunState } from "../../runtime/execution/state.js";
import type { Conversation } from "./conversation.js";
import { isCutShort } from "./ending.js";
import { type Answer, Rejection, type Said } from "./posted.js";
import type { UserMessage } from "./said.js";

export type Person = {
  /** Unique among the app's users. Their chats are kept apart by it, and it is recorded with each decision. */
  name: string;
  /** Trusted values for tools, probes and expressions. A chat keeps those that it began with. */
  input?: Record<string, unknown>;
  /** Whether this person may decide a request. By default they may. Others wait for `agent.approve`. */
  mayApprove?: (request: Pending) => boolean;
};

export type Chat = {
  agent: Agent;
  id: string;
  person: Partial<Person>;
  askBeforeWrites?: boolean;
  conversation: Conversation;
};

/** A request that is sent again is told `past[from..to]` again, and so gets what the first one got. */
export type Turn = { from: number; to: number; take(options: ResumeOptions): Promise<Outcome> };

export function spokenTurn({ agent, id, person, askBeforeWrites, conversation }: Chat, said: Said): Turn {
  const { events: past, spoken, encoder } = conversation;
  const { text, files, message, count, again } = said;
  const to = past.length;
  if (to === 0)
    return {
      from: 0,
      to,
      take: (options) => agent.run(text, { ...options, id, files, message, input: person.input, askBeforeWrites }),
    };
  const attached = toAttachments(files) ?? [];
  const isSame = (one: UserMessage) => isSameText(one.text, text) && isDeepStrictEqual(one.files, attached);
  // A message is known by its id. Without ids to compare, only the last can be known again, by its words and its place.
  const sent = spoken.findLastIndex((one, n) => {
    const isLast = n === spoken.length - 1;
    const isKnown =
      message && one.ids.length > 0
        ? one.ids.includes(message) || (isLast && again)
        : isLast && (again || count === spoken.length);
    // The words come last, since to compare them all would read the whole chat on each turn.
    return isKnown && isSame(one);
  });
  const [first, next] = [spoken[sent], spoken[sent + 1]];
  if (first && next) return retold(id, past, first.at, next.at);
  // What has been done cannot be generated anew. A run that stopped short is resumed.
  if (first) return { from: first.at, to, take: (options) => agent.resume(id, options) };
  const { state } = encoder.run;
  const last = spoken.at(-1);
  const wasCutShort = !state.stop || isCutShort(state.stop);
  // A user who got no answer types the same words again, and does not want the work done twice.
  if (last && wasCutShort && isSame(last))
    return { from: last.at, to, take: (options) => agent.resume(id, { ...options, message }) };
  const waiting = listPending(state);
  if (!waiting.every(isExpired) && !waiting.some(({ kind }) => kind === "question")) {
    throw new Rejection(409, "This chat is waiting for a decision, and can go on once that is made.");
  }
  return { from: to, to, take: (options) => agent.reply(id, text, { ...options, files, message, by: person.name }) };
}

function isSameText(a: string, b: string): boolean {
  const plain = (text: string) => text.trim().replace(/\s+/g, " ").toLowerCase();
  return plain(a) === plain(b);
}

/** A turn that later ones have followed is only told again. */
function retold(id: string, past: JournalEvent[], from: number, to: number): Turn {
  return { from, to, take: async () => toOutcome(id, RunState.of(id, past.slice(0, to))) };
}

/** A contract that names an approver keeps the request from whoever is in the chat. */
export function mayDecide(person: Partial<Person>, request: Pending): boolean {
  return request.approver === undefined && (person.mayApprove ? Boolean(person.mayApprove(request)) : true);
}

export function answeredTurn({ agent, id, person, conversation }: Chat, answers: Answer[]): Turn {
  const { events: past, spoken, encoder } = conversation;
  const keys = answers.map(({ request }) => {
    const asked = past.findLast((event) => event.type === "request" && event.id === request);
    if (asked?.type !== "request") throw new Rejection(404, "This chat has no such request.");
    if (!mayDecide(person, asked)) throw new Rejection(403, "This is for someone else to decide.");
    return asked.key;
  });
  const isDecided = keys.some((key) => encoder.run.state.decisions.has(key));
  const from = isDecided
    ? past.findIndex((event) => event.type === "decision" && keys.includes(event.key))
    : past.length;
  const later = spoken.find(({ at }) => at > from);
  if (later) return retold(id, past, from, later.at);
  return {
    from,
    to: past.length,
    async take(options) {
      let outcome: Outcome | undefined;
      for (const { request, approved, reason, args } of answers) {
        const given = { ...options, by: person.name };
        outcome = await (approved
          ? agent.approve(id, request, { ...given, args, authorize: (edited) => mayDecide(person, edited) })
          : agent.deny(id, request, { ...given, reason }));
      }
      return outcome as Outcome;
    },
  };
}
