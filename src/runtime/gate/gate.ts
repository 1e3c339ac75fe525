// The only way to a tool.
import type { CallHead, Entry, EventOf } from "../../core/events.js";
import type { Fact } from "../../core/facts.js";
import { canonical, type JsonObject } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import type { Validation } from "../../core/schema.js";
import { clip, showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { never } from "../execution/execution.js";
import { wait } from "../execution/requests.js";
import type { RunScope } from "../run-scope.js";
import { type Call, stands, within } from "../writes/ledger.js";
import { approvalNeeded, mayNeedApproval } from "./approval.js";
import { argumentsRefusal, decoded, garbledRefusal } from "./arguments.js";
import { applyContract, factChanges } from "./contract.js";
import { getNestedWork, invoke } from "./execute.js";
import { unmetRefusal } from "./probes.js";

export type CallDetails = {
  /** For each argument, the results that it was computed from. Given this, provenance trusts those with none. */
  sources?: Record<string, string[]>;
  /** Facts that must hold besides the tool's own. */
  requires?: readonly Fact[];
  /** Whether a model chose the call, and so may not use a hidden tool. */
  byModel?: boolean;
  /** The key of the write that it takes back. */
  undoes?: string;
};

export type Proposal = CallDetails & {
  key: string;
  /** The name that was asked for, and the tool that has it. */
  name: string;
  tool: ReadyTool | undefined;
  args: JsonObject;
  aside?: CallHead["aside"];
  /** What a model wrote, if its arguments were no JSON object. */
  garbled?: string;
};

export type Result = Omit<EventOf<"result">, "type" | "key" | "at" | "head">;

/** How often an idempotent write runs again by itself after no result came, before a person is asked. */
const MAX_RERUNS = 2;

export async function pass(run: RunScope, proposal: Proposal, reruns = 0): Promise<Call> {
  const { execution, state } = run;
  const { key, tool } = proposal;
  const head = toCallHead(run, proposal);
  const known = state.calls.get(key);
  const earlier = known ?? state.requests.get(`${key}/approval`);
  if (earlier && !isSame(earlier, head)) {
    return execution.diverge(key, showCall({ tool: earlier.tool ?? "", args: earlier.args }), showCall(head));
  }
  if (known && known.status !== "uncertain") return known;
  if (execution.halted) return never();

  const repeatable = known && tool && (!known.write || getNestedWork(tool) || mayRerun(run, known, tool, reruns));
  if (known?.write && !repeatable && (await happened(run, known))) return known;
  if (!tool) return finish(run, head, { status: "refused", error: unknownRefusal(run, proposal) });

  // The tool gets a copy, so that it cannot change what was recorded.
  const checking = tool.schema.validate(JSON.parse(JSON.stringify(head.args)));
  const parsed = checking instanceof Promise ? await run.track(checking) : checking;
  // A call with an intent has passed, and may itself have changed what its preconditions test.
  const stopped = repeatable ? undefined : await stoppedBy(run, proposal, tool, head, parsed);
  if (stopped) return finish(run, head, stopped);
  if (parsed.issues) return finish(run, head, argumentsRefusal(tool, parsed.issues));

  const invoked = await invoke(run, tool, head, parsed.value);
  if (invoked.status === "uncertain") return pass(run, proposal, reruns + 1);
  const call = finish(run, head, invoked.status === "ok" ? applyContract(run, tool, head, invoked) : invoked);
  if (head.write) await run.track(execution.commit());
  return call;
}

/** The stages between a known name and the intent. Gives the result of a call that goes no further. */
async function stoppedBy(
  run: RunScope,
  proposal: Proposal,
  tool: ReadyTool,
  head: CallHead,
  parsed: Validation,
): Promise<Result | undefined> {
  const { aside, garbled, requires } = proposal;
  const decision = run.state.decisions.get(`${head.key}/approval`);
  if (decision?.verdict === "denied") {
    return {
      status: "refused",
      denied: true,
      error: `The user said no${decision.text ? `: ${decision.text}` : "."}`,
    };
  }
  if (!aside && !isAllowed(run, proposal, tool)) return { status: "refused", error: forbiddenRefusal(run, tool) };
  if (garbled !== undefined) return garbledRefusal(tool, garbled);
  if (parsed.issues) return argumentsRefusal(tool, parsed.issues);
  if (aside) return undefined;

  for (const rule of head.undoes ? [] : run.scoped.rules) {
    const error = await run.track(rule(tool, head.args));
    if (error !== undefined) return { status: "refused", error };
  }
  const finished = finishedAlready(run, proposal, tool, head);
  if (finished) return { status: "ok", value: finished.value, reused: finished.key };
  if (tool.requires.length > 0 || requires?.length) {
    const error = await unmetRefusal(run, tool, head.args, requires);
    if (error !== undefined) return { status: "refused", error };
  }
  if (decision || !mayNeedApproval(tool)) return undefined;
  const request = await approvalNeeded(run, tool, head.args, proposal.sources);
  // With no decision this goes no further: the approved call passes the gate afresh.
  if (request) await wait(run.execution, `${head.key}/approval`, request);
  return undefined;
}

function toCallHead(run: RunScope, { key, name, tool, args, aside, undoes }: Proposal): CallHead {
  const head: CallHead = {
    key,
    tool: tool?.name ?? clip(name, 200),
    args: tool ? decoded(args, tool.schema.json) : args,
  };
  if (tool?.writes) head.write = true;
  if (aside) head.aside = aside;
  if (undoes) head.undoes = undoes;
  const edited = run.state.decisions.size > 0 && run.state.decisions.get(`${key}/approval`)?.args;
  return edited ? { ...head, args: edited, asked: head.args } : head;
}

function isSame(earlier: Call | EventOf<"request">, head: CallHead): boolean {
  const args = ("asked" in earlier && earlier.asked) || earlier.args;
  return earlier.tool === head.tool && canonical(args) === canonical(head.asked ?? head.args);
}

function finish(run: RunScope, head: CallHead, result: Result): Call | Promise<never> {
  const { key } = head;
  const entry: Entry = { type: "result", key, ...result };
  if (!run.state.calls.get(key)) {
    const { key: _key, ...rest } = head;
    entry.head = rest;
  }
  run.execution.append(entry);
  const call = run.state.calls.get(key);
  return call && call.status !== "uncertain" ? call : never();
}

function mayRerun(run: RunScope, call: Call, tool: ReadyTool, reruns: number): boolean {
  return tool.definition.idempotent === true && reruns <= MAX_RERUNS && !run.state.requests.has(doubtKey(call));
}

const doubtKey = (call: Call) => `${call.key}/uncertain-${call.tries}`;

/** Asks a person whether an uncertain write took effect, and records its result if so. */
export async function happened(run: RunScope, call: Call): Promise<boolean> {
  const why = "The call was sent, but no result came. Look whether it took effect.";
  const request = { kind: "uncertain", tool: call.tool, args: call.args, why } as const;
  if ((await wait(run.execution, doubtKey(call), request)).verdict !== "happened") return false;
  const tool = run.toolbox.find(call.tool);
  run.execution.append({ type: "result", key: call.key, status: "ok", ...(tool && factChanges(run, tool, call.args)) });
  return true;
}

function isAllowed(run: RunScope, { byModel, undoes }: Proposal, tool: ReadyTool): boolean {
  return undoes !== undefined || (run.allows(tool) && !(byModel && tool.definition.hidden));
}

function namesHere(run: RunScope, byModel = true): string[] {
  return run.tools.map((tool) => (byModel ? tool.wireName : tool.name));
}

function unknownRefusal(run: RunScope, { name, byModel = false }: Proposal): string {
  return `No tool "${clip(name, 100)}".${suggest(name, namesHere(run, byModel))}`;
}

function forbiddenRefusal(run: RunScope, tool: ReadyTool): string {
  const names = namesHere(run);
  const others = names.length > 0 ? `Here you can call: ${clip(names.join(", "), 1000)}.` : "No tool can.";
  return `${tool.name} cannot be called here. ${others}`;
}

/** A write from before a revision or a new trial that makes this one needless. */
function finishedAlready(run: RunScope, { byModel }: Proposal, tool: ReadyTool, head: CallHead): Call | undefined {
  if (!head.write || head.undoes || tool.definition.idempotent || run.scoped.reuse.length === 0) return undefined;
  const alike = run.state.calls.alike(head).filter((call) => call.round === run.state.round);
  for (const { from, here } of run.scoped.reuse) {
    const used = new Set(alike.flatMap((call) => (call.reused && within(call.key, here) ? [call.reused] : [])));
    // A model that has been told so, and asks again, means it.
    if (byModel && used.size > 0) return undefined;
    const free = (call: Call) => within(call.key, from) && !within(call.key, here) && !used.has(call.key);
    const found = alike.find((call) => stands(call) && free(call));
    if (found) return found;
  }
  return undefined;
}
