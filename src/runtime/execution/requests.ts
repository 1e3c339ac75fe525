// Waiting for a user.

import type { EventOf } from "../../core/events.js";
import { canonical } from "../../core/json.js";
import type { Pending } from "../../core/outcome.js";
import { showCall } from "../../core/show.js";
import { type Execution, never } from "./execution.js";
import { requestTerms } from "./expiry.js";
import type { RunState } from "./state.js";

/** For a question, `why` is the question. For a review, `text` is the plan or program. */
export type Request = Pick<Pending, "kind" | "why"> & Partial<Omit<EventOf<"request">, "type" | "key" | "id" | "at">>;

/** `text` is an answer, a reason for a denial, or an edited plan. */
export type Decision = EventOf<"decision">;

export async function wait(execution: Execution, key: string, request: Request): Promise<Decision> {
  const { requests, decisions } = execution.state;
  const known = requests.get(key);
  // A decision on one thing must never let another through.
  if (known && requestSubject(known) !== requestSubject(request)) {
    return execution.diverge(key, `a request for ${known.kind}`, "a different one");
  }
  const decision = decisions.get(key);
  if (decision) return decision;
  if (execution.halted) return never();
  if (!known) {
    const terms = requestTerms(execution.options.approvals ?? {}, request.kind);
    execution.append({
      type: "request",
      key,
      id: String(requests.size + 1),
      tool: null,
      args: null,
      ...request,
      ...terms,
    });
    execution.raised.push(key);
  }
  return execution.pause(key);
}

/** The opening of a request's `why` for a call that is an undo, which its name and arguments need not show. */
export function describeUndo({ calls }: RunState, { undoes }: { undoes?: string }): string {
  const write = undoes === undefined ? undefined : calls.get(undoes);
  return write ? `This is an undo: it takes back ${showCall(write)}. ` : "";
}

function requestSubject({ kind, tool, args, text }: Request): string {
  return canonical([kind, tool ?? null, args ?? null, text ?? null]);
}
