// What a client is told of a call. A server's own result goes back whole, and the rest is worded here.
import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { isObject, textOf } from "../../core/json.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import { showCall } from "../../core/show.js";
import type { Media } from "../../core/tool.js";
import { describe } from "../../runtime/audit/receipt.js";
import type { RunState } from "../../runtime/execution/state.js";
import type { RunScope } from "../../runtime/run-scope.js";
import type { CallResult } from "../../runtime/session/engine.js";
import { type Call, isReported, stands } from "../../runtime/writes/call.js";
import type { Offered } from "./catalog.js";

export type Reply = CallToolResult | InputRequiredResult;

const MAX_WRITES_SHOWN = 100;

const text = (said: string) => ({ type: "text" as const, text: said });

export const errorResult = (said: string): CallToolResult => ({ content: [text(said)], isError: true });

export function withNote(result: CallToolResult, note: string): CallToolResult {
  return { ...result, content: [...result.content, text(note)] };
}

/** For a call that has only what the journal keeps: a tool written in code, a refusal, or a result from before a crash. */
export function fromJournal({ listed }: Offered, { status, value, error }: CallResult, call?: Call): CallToolResult {
  if (status !== "ok") return errorResult(`${status === "refused" ? "Not run: " : ""}${error}`);
  const content = [text(call?.shown ?? textOf(value)), ...(call?.media ?? []).map(toBlock)];
  // A client refuses a success that lacks the structured content which the tool promised.
  if (call?.noResult) return { content, ...(listed.outputSchema && { isError: true }) };
  return { content, ...((listed.outputSchema || isObject(value)) && { structuredContent: value }) };
}

function toBlock({ mediaType: mimeType, data }: Media): CallToolResult["content"][number] {
  const type = (["image", "audio"] as const).find((kind) => mimeType.startsWith(`${kind}/`));
  return type
    ? { type, data, mimeType }
    : { type: "resource", resource: { uri: "surefoot:file", mimeType, blob: data } };
}

/** What the result alone would hide: an edit, a settlement, or what became of a plan's writes. */
export function listNotes({ calls }: RunState, call: Call | undefined): string[] {
  if (!call) return [];
  const inner = calls.within(call).filter(isReported);
  const hasFailed = call.status === "error";
  // A program can catch a refusal, and its value can say anything.
  const told = hasFailed ? inner : inner.filter(({ status, redone }) => status !== "ok" && !redone);
  const lines = told.map((one) => `${describe(one)}${hasFailed && stands(one) ? " (still stands)" : ""}`);
  const edits = inner.flatMap((one) =>
    one.asked ? `The user changed ${showCall({ tool: one.tool, args: one.asked })} to ${showCall(one, 1000)}.` : [],
  );
  return [
    call.asked && `The user changed the call to ${showCall(call, 1000)}.`,
    call.reused && "Not run again: a person found that an earlier call like this one took effect.",
    [...edits, ...lines].join("\n"),
  ].filter((note) => typeof note === "string" && note !== "") as string[];
}

/** A plan that waits has already run its earlier steps, and its client must not think otherwise. */
export function showPause({ calls }: RunState, call: Call | undefined, request: Pending | undefined): string {
  if (!call?.nested || !request) return "";
  const made = calls.within(call).filter((one) => isReported(one) && one.write && one.status !== "uncertain");
  const paused = `The work is paused at ${showCall({ tool: String(request.tool), args: request.args ?? {} })}.`;
  return [...made.slice(-MAX_WRITES_SHOWN).map(describe), paused].join("\n");
}

/** How a user decides a request. The run's id can be any text, so it is quoted for a shell where it has to be. */
export function showCommand(run: string, { id, kind, requireName }: Pending): string {
  const quoted = /^\w[\w.-]*$/.test(run) ? run : `'${run.replaceAll("'", "'\\''")}'`;
  const command =
    kind === "uncertain" ? `settle ${quoted} ${id} happened (or not-happened)` : `approve ${quoted} ${id}`;
  return `The user decides request ${id} of the run ${run} in Surefoot's web app, or with: surefoot ${command}${requireName ? " --by NAME" : ""}`;
}

export function toReceipt({ id, status, summary, notDone, pending }: Outcome, run: RunScope): CallToolResult {
  const isOffered = new Set(run.tools.map(({ name }) => name));
  const writes = run.state.calls.writes
    .filter((call) => isReported(call) && !call.nested)
    .slice(-MAX_WRITES_SHOWN)
    .map(({ tool, args, status, value, undone }) => ({
      tool,
      args,
      status,
      ...(isOffered.has(tool) && { result: value }),
      ...(undone && { undone }),
    }));
  const said = [`The run ${id} is ${status}.`, summary, ...pending.map((request) => showCommand(id, request))];
  return { content: [text(said.join("\n"))], structuredContent: { id, status, summary, notDone, pending, writes } };
}
