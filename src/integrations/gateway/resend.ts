// MCP gives a call no lasting id, so one is made here. Equal calls share it until the client has been sent the result.
import { createHash } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { longNumbersAsText } from "../../adapters/mcp/numbers.js";
import { canonical, type JsonObject } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { findApproval } from "../../runtime/gate/approval.js";
import { decoded } from "../../runtime/gate/arguments.js";
import { type Recorded, requestedCall } from "../../runtime/gate/gate.js";
import { parseArguments } from "../../runtime/gate/parse.js";
import type { Run } from "../../runtime/run.js";
import type { Reply } from "./results.js";

/**
 * Two calls are equal if they share one of these digests. A generated default makes equal calls differ as they are
 * parsed, and a default that is spelled out makes them differ as they are written.
 */
export type Identity = { tool: string; written: string; parsed: string };

export async function identify({ name, schema }: ReadyTool, args: JsonObject): Promise<Identity> {
  const parsing = await parseArguments(schema, decoded(args, schema.json));
  const written = digestCall(name, args);
  return { tool: name, written, parsed: parsing.issues ? `unfit-${written}` : digestCall(name, parsing.args) };
}

export const areEqual = (a: Identity, b: Identity): boolean => a.written === b.written || a.parsed === b.parsed;

function digestCall(tool: string, args: JsonObject): string {
  return createHash("sha256")
    .update(canonical([tool, args]))
    .digest("hex")
    .slice(0, 24);
}

const ID = /^[0-9a-f]{24}-\d+$/;
const sendingKey = (id: string) => `${id}/sending`;
const repeatKey = (id: string) => `${id}/may-repeat`;
const sentKey = (id: string) => `${id}/sent`;
const unsentKey = (id: string) => `${id}/unsent`;

/** The call as it was first put to the gate, before any edit. */
export function findRecorded(run: Run, id: string): Recorded | undefined {
  const approval = findApproval(run, id);
  return approval ? requestedCall(approval) : run.state.calls.get(id);
}

/** The id of an equal call that is not over, or else a new one. `overlapped` have ended since this call came. */
export function findId(run: Run, { tool, written, parsed }: Identity, overlapped: readonly string[]): string {
  const own = findOpenId(run, written);
  if (findRecorded(run, own)) return own;
  const isEqual = (key: string) => {
    const call = ID.test(key) ? findRecorded(run, key) : undefined;
    return call?.tool === tool && (key.startsWith(written) || digestCall(tool, call.args) === parsed);
  };
  const { unmade, calls } = run.state;
  return (
    overlapped.find((key) => calls.get(key)?.status !== "refused" && isEqual(key)) ??
    [...unmade].find(isEqual) ??
    calls.to(tool).find((call) => !isOver(run, call.key) && isEqual(call.key))?.key ??
    own
  );
}

/** The id of the first call with this digest that is not over. Those that are over come first, so it takes few looks. */
function findOpenId(run: Run, digest: string): string {
  let over = 0;
  for (let step = 1; step >= 1; ) {
    if (isOver(run, `${digest}-${over + step}`)) [over, step] = [over + step, step * 2];
    else step /= 2;
  }
  return `${digest}-${over + 1}`;
}

export function isOver({ state }: Run, id: string): boolean {
  const call = state.calls.get(id);
  if (!call || call.status === "uncertain") return false;
  // A refusal is judged afresh, and the gate itself tells the next equal call of a settlement.
  const needsNoReply = (call.status === "refused" && !call.denied) || (call.settled !== undefined && !call.missed);
  return needsNoReply || state.notes.has(sentKey(id));
}

export const wasSent = ({ state }: Run, id: string): boolean => state.notes.has(sentKey(id));

/** A reply with no such note has certainly not gone out. */
export function noteSending(run: Run, id: string): void {
  if (!isOver(run, id)) run.note(sendingKey(id), { type: "record", value: true });
}

export const mayHaveBeenSent = (run: Run, id: string): boolean =>
  run.state.notes.has(sendingKey(id)) && !wasSent(run, id);

/** A client may retry any error unread, so the call after one that was marked as earlier needs a person. */
export function guardNext(run: Run, id: string, { written }: Identity): void {
  const open = findOpenId(run, written);
  const next = open === id ? `${written}-${Number(id.slice(written.length + 1)) + 1}` : open;
  run.note(repeatKey(next), { type: "record", value: true });
}

export function findDemand({ state }: Run, id: string): string | undefined {
  if (!state.notes.has(repeatKey(id))) return undefined;
  return "An equal call succeeded just before the gateway restarted, and this would do it a second time.";
}

/** Notes whether a reply went out. It is kept whole for a resend, or for an equal call that waited for the same approval. */
export function noteReply(run: Run, id: string, reply: Reply, isSent: boolean): void {
  if (isOver(run, id)) return;
  const value = isSent && !findApproval(run, id) ? true : JSON.parse(longNumbersAsText(JSON.stringify(reply)));
  run.note(isSent ? sentKey(id) : unsentKey(id), { type: "record", value });
}

export function findKept({ state }: Run, id: string): Reply | undefined {
  const note = state.notes.get(unsentKey(id)) ?? state.notes.get(sentKey(id));
  return note?.type === "record" && note.value !== true ? (note.value as Reply) : undefined;
}

/**
 * After a crash while a reply was being sent, nothing says whether the client is sending it again.
 * A success would pass for a new write, so this is an error.
 */
export function markAsEarlier(result: CallToolResult): CallToolResult {
  const text =
    "Not run again: this is the result of an equal call that ran just before the gateway restarted. To do it a second time, call again, and the user is asked.";
  const content = [...result.content, { type: "text" as const, text }];
  return { ...result, content, isError: true, _meta: { "surefoot/earlier": true } };
}
