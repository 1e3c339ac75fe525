// Tells the approvers that a run waits.
import type { Pending } from "../../core/outcome.js";
import { clip, showCall } from "../../core/show.js";
import { toPending } from "../audit/outcome.js";
import type { Execution } from "./execution.js";

const TIMEOUT_SECONDS = 5;

/**
 * Posts each request that this execution raised. Call it once the run is released, so that the receiver can decide at
 * once. It never throws, and it is awaited because the process may end right after.
 */
export async function announceRequests({ id, state, options, raised }: Execution): Promise<void> {
  const url = options.approvals?.webhook;
  if (!url) return;
  const waiting = raised.splice(0).flatMap((key) => state.undecided.get(key) ?? []);
  await Promise.all(waiting.map((request) => post(url, id, toPending(request))));
}

async function post(url: string, run: string, request: Pending): Promise<void> {
  const failure = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text: describe(run, request), run, request }),
    // The arguments go only to the address that was configured.
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
  }).then(
    (response) => {
      response.body?.cancel().catch(() => {});
      return response.ok ? undefined : `HTTP ${response.status}`;
    },
    // The error's own words may hold the URL.
    (error) => (error?.name === "TimeoutError" ? `no answer within ${TIMEOUT_SECONDS} s` : "no connection"),
  );
  if (!failure) return;
  process.emitWarning(
    `The webhook failed (${failure}). Request ${request.id} of the run "${run}" still waits.`,
    "SurefootWarning",
  );
}

function describe(run: string, { id, kind, tool, args, why, approver }: Pending): string {
  const wanted = { approval: "approval", review: "a review", question: "an answer", uncertain: "a settlement" }[kind];
  const subject = tool === null ? "" : `${showCall({ tool, args }, 1500)}\n`;
  const text = `The run ${run} waits for ${wanted}${approver ? ` by a ${approver}` : ""} (request ${id}).\n${subject}${clip(why, 1000)}`;
  // Slack reads <…> as a mention or a link, and a model wrote the arguments.
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
