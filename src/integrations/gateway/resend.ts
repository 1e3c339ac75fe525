// MCP gives a call no lasting id, so one is made here. Equal calls share it until the client has been sent the result.
import { createHash } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { longNumbersAsText } from "../../adapters/mcp/numbers.js";
import { canonical, type JsonObject } from "../../core/json.js";
import type { Run } from "../../runtime/run.js";
import type { Reply } from "./results.js";

export function digestCall(tool: string, args: JsonObject): string {
  return createHash("sha256")
    .update(canonical([tool, args]))
    .digest("hex")
    .slice(0, 24);
}

const sentKey = (id: string) => `${id}/sent`;
const unsentKey = (id: string) => `${id}/unsent`;

/** The id of the first call with this digest that is not over. Those that are over come first, so it takes few looks. */
export function findOpenId(run: Run, digest: string): string {
  let over = 0;
  for (let step = 1; step >= 1; ) {
    if (isOver(run, `${digest}-${over + step}`)) [over, step] = [over + step, step * 2];
    else step /= 2;
  }
  return `${digest}-${over + 1}`;
}

function isOver({ state }: Run, id: string): boolean {
  const call = state.calls.get(id);
  if (!call || call.status === "uncertain") return false;
  // A refusal is judged afresh, and the gate itself tells the next equal call of a settlement.
  const needsNoReply = (call.status === "refused" && !call.denied) || (call.settled !== undefined && !call.missed);
  return needsNoReply || state.notes.has(sentKey(id));
}

/** Notes whether a reply went out. One that did not is kept whole, for the resend. */
export function noteReply(run: Run, id: string, reply: Reply, isSent: boolean): void {
  if (isOver(run, id)) return;
  if (isSent) run.note(sentKey(id), { type: "record", value: true });
  else run.note(unsentKey(id), { type: "record", value: JSON.parse(longNumbersAsText(JSON.stringify(reply))) });
}

export function findUnsent({ state }: Run, id: string): Reply | undefined {
  const note = state.notes.get(unsentKey(id));
  return note?.type === "record" ? (note.value as Reply) : undefined;
}

/** After a crash between a result and the note on its reply, nothing says whether the client is sending it again. */
export function markAsEarlier(result: CallToolResult): CallToolResult {
  const text =
    "Not run again: this is the result of an equal call from before the gateway restarted. To do it once more, call again.";
  return { ...result, content: [...result.content, { type: "text", text }], _meta: { "surefoot/earlier": true } };
}
