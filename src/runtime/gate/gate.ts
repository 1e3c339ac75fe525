// The only way to a tool. Each stage is a file beside this one, and this file puts them in order.
import type { CallHead } from "../../core/events.js";
import type { Fact } from "../../core/facts.js";
import { canonical, type JsonObject } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import { clip, showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { never } from "../execution/execution.js";
import type { RunScope } from "../run-scope.js";
import { askedArguments, type Call } from "../writes/call.js";
import { type EarlierWrite, findEarlierWrite } from "../writes/reuse.js";
import { admit } from "./admit.js";
import { type Approval, denial, findApproval } from "./approval.js";
import { argumentsRefusal, decoded, garbledRefusal } from "./arguments.js";
import { finish, type Invocation } from "./execute.js";
import { listRedos } from "./lapsed.js";
import { getNestedWork } from "./nested.js";
import { alreadyParsed, type Parsing, parseArguments, withRecordedValues } from "./parse.js";
import type { Result } from "./result.js";
import { doubtKey, happened } from "./uncertain.js";

export type CallDetails = {
  /** For each argument, the results that it was computed from. Given this, provenance trusts those with none. */
  sources?: Record<string, string[]>;
  /** Facts that must hold besides the tool's own. A function is given the arguments that the tool would get. */
  requires?: readonly Fact[] | ((args: JsonObject) => readonly Fact[]);
  /** Whether a model chose the call, and so may not use a hidden tool. */
  byModel?: boolean;
  /** Whether it was written in a plan or program, before any result was known. */
  scripted?: true;
  site?: string;
  /** The key of the write that it takes back. */
  undoes?: string;
  /** A reason of the caller's why it needs approval. */
  demand?: string;
  /** The write that it would repeat, if the caller knows that. */
  repeats?: EarlierWrite;
};

export type Proposal = CallDetails &
  Pick<Invocation, "run" | "signal"> &
  Pick<CallHead, "key" | "args" | "aside" | "reply" | "redoes"> & {
    /** The name that was asked for, and the tool that has it. */
    name: string;
    tool: ReadyTool | undefined;
    /** What a model wrote, if its arguments were no JSON object. */
    garbled?: string;
    /** The arguments, if the caller's own loop has parsed them. */
    parsed?: { value: unknown };
    /** Raises the request if the call needs approval, and otherwise neither runs it nor records anything of it. */
    onlyAsk?: true;
  };

/** Gives `undefined` only for `onlyAsk`. */
export function pass(run: RunScope, proposal: Proposal & { onlyAsk: true }): Promise<Call | undefined>;
export function pass(run: RunScope, proposal: Proposal): Promise<Call>;
export async function pass(run: RunScope, proposal: Proposal): Promise<Call | undefined> {
  const { execution, state } = run;
  const { key, tool } = proposal;
  const end = (result: Result) => (proposal.onlyAsk ? undefined : finish(run, head, result));
  const known = state.calls.get(key);
  const approval = findApproval(run, key);
  let head = toCallHead(proposal, approval);

  // 1. A replay gets what was recorded, which is never judged again.
  const earlier = known ?? (approval && requestedCall(approval));
  if (earlier && !isSameCall(earlier, head)) {
    return execution.diverge(key, showCall({ tool: earlier.tool, args: askedArguments(earlier) }), showCall(head));
  }
  if (known && hasEnded(run, known)) return known;
  if (execution.halted) return never();

  // 2. From here on, `head.args` are the arguments that the tool would get.
  const parsing = tool && parse(tool, proposal, head, known ?? (head.asked ? undefined : earlier));
  const parsed = parsing instanceof Promise ? await run.track(parsing) : parsing;
  // A call that waited for the same write may have recorded its settlement meanwhile.
  if (known && hasEnded(run, known)) return known;
  if (parsed && !parsed.issues) head = withParsed(head, parsed.args, approval);

  // 3. A write that was sent and has no result runs again only if that is safe.
  const rerun = known?.status === "uncertain" && tool !== undefined && mayRerun(run, known, tool, head);
  if (known?.write && known.status === "uncertain" && !rerun && (await happened(run, known))) return known;

  // 4. Refusals that need no facts.
  const isDenied = approval?.decision?.verdict === "denied";
  if (approval && isDenied && !approval.request.repeats) return end(denial(approval));
  if (!tool || !parsed) return end({ status: "refused", error: unknownRefusal(run, proposal) });
  if (!rerun && !isAllowed(run, proposal, tool)) return end({ status: "refused", error: forbiddenRefusal(run, tool) });
  if (proposal.garbled !== undefined) return end(garbledRefusal(tool, proposal.garbled));
  if (parsed.issues) return end(argumentsRefusal(tool, parsed.issues));
  // A call with an intent has passed, and may itself have changed what its preconditions test.
  const passed = rerun || head.aside !== undefined;
  for (const rule of passed || head.undoes ? [] : run.scoped.rules) {
    const error = await run.track(rule(tool, head.args, key));
    if (error !== undefined) return end({ status: "refused", error });
  }

  // 5. A finished write stands in for the same piece of work. Nothing is awaited here, so it stands in only once.
  const found = known ? undefined : (proposal.repeats ?? findEarlierWrite(run, tool, head, proposal.byModel));
  if (found && (isDenied || !found.doubt))
    return end({ ...standIn(found.write), lapsed: isDenied ? undefined : found.lapsed });
  if (approval && isDenied) return end(denial(approval));
  const mayNeedRedo =
    state.calls.lapsed.size > 0 && head.write && !known && !head.nested && !head.undoes && !head.redoes;
  const redone = mayNeedRedo ? await redoLapsed(run, head) : undefined;
  if (redone?.error) return end({ status: "refused", error: redone.error });

  // 6. Lock, decide and execute.
  const invocation = {
    tool,
    head,
    value: parsed.value,
    run: proposal.run,
    signal: proposal.signal ?? (head.write || head.aside || head.undoes ? undefined : run.scoped.cancelsReads),
    sources: proposal.sources,
  };
  const requires = typeof proposal.requires === "function" ? proposal.requires(head.args) : proposal.requires;
  const made = await admit(run, invocation, {
    ...proposal,
    requires,
    demand: proposal.demand ?? redone?.doubt,
    passed,
    repeats: found,
  });
  if (made?.status !== "uncertain") return made;
  const call = state.calls.get(key) as Call;
  return (await happened(run, call, made.error)) ? call : pass(run, proposal);
}

/** A session's loop may send a write again that did not happen. */
function hasEnded(run: RunScope, { status, notHappened }: Call): boolean {
  return status !== "uncertain" && !(notHappened && run.scoped.session);
}

/** Makes the writes whose stand-ins have lapsed. Says if one failed, or gave another result than the work has seen. */
async function redoLapsed(run: RunScope, next: CallHead): Promise<{ error?: string; doubt?: string }> {
  let doubt: string | undefined;
  for (const { write, ...redo } of listRedos(run, next)) {
    const made = await pass(run, { ...redo, name: write.tool, tool: run.toolbox.find(write.tool), scripted: true });
    if (made.status !== "ok") return { error: `${showCall(write)} had to be made again, and was not: ${made.error}` };
    if (canonical(made.value) !== canonical(write.value))
      doubt = `${showCall(write)} was made again with another result, and this may hold the old one.`;
  }
  return { doubt };
}

function toCallHead(proposal: Proposal, approval: Approval | undefined): CallHead {
  const { key, name, tool, args, aside, undoes, reply, scripted, site, redoes } = proposal;
  const head: CallHead = {
    key,
    tool: tool?.name ?? clip(name, 200),
    args: tool && !proposal.parsed ? decoded(args, tool.schema.json) : args,
  };
  // A call that was put up for approval is not forgotten because its tool has gone.
  if (tool ? tool.writes : approval) head.write = true;
  if (aside) head.aside = aside;
  else if (getNestedWork(tool)) head.nested = true;
  if (undoes) head.undoes = undoes;
  if (head.write && reply) head.reply = reply;
  if (head.write && scripted) head.scripted = scripted;
  if (head.write && site) head.site = site;
  if (redoes) head.redoes = redoes;
  const edited = approval?.decision?.args;
  return edited ? { ...head, args: edited, asked: head.args } : head;
}

export type Recorded = Pick<CallHead, "tool" | "args" | "written" | "asked">;

export function requestedCall({ request }: Pick<Approval, "request">): Recorded {
  return { tool: request.tool ?? "", args: request.args as JsonObject, written: request.written };
}

export function isSameCall(earlier: Recorded, now: Recorded): boolean {
  return earlier.tool === now.tool && canonical(askedArguments(earlier)) === canonical(askedArguments(now));
}

function parse(tool: ReadyTool, { parsed }: Proposal, head: CallHead, earlier?: Recorded): Parsing | Promise<Parsing> {
  if (parsed && !head.asked) return alreadyParsed(parsed.value, head.args);
  const parsing = parseArguments(tool.schema, head.args);
  if (!earlier?.written) return parsing;
  // A generated default is drawn once.
  return Promise.resolve(parsing).then<Parsing>((fresh) =>
    fresh.issues ? fresh : withRecordedValues(tool.schema, head.args, fresh, earlier.args),
  );
}

function withParsed(head: CallHead, args: JsonObject, approval: Approval | undefined): CallHead {
  const { asked, ...unedited } = head;
  // An edit that changes nothing that the tool gets is no edit.
  const isVoid = asked && !approval?.request.unparsed && canonical(approval?.request.args ?? null) === canonical(args);
  const base = isVoid ? { ...unedited, args: asked } : head;
  return args === base.args || canonical(args) === canonical(base.args) ? base : { ...base, args, written: base.args };
}

function mayRerun(run: RunScope, call: Call, tool: ReadyTool, head: CallHead): boolean {
  if (getNestedWork(tool)) return true;
  if (canonical(call.args) !== canonical(head.args)) return false;
  return !call.write || (tool.definition.idempotent === true && !run.state.requests.has(doubtKey(call)));
}

function standIn({ key, status, value, error, missed }: Call): Result {
  return status === "ok" ? { status, value, reused: key } : { status: "error", value, error, missed, reused: key };
}

function isAllowed(run: RunScope, { byModel, undoes, aside }: Proposal, tool: ReadyTool): boolean {
  return aside !== undefined || undoes !== undefined || (run.allows(tool) && !(byModel && tool.definition.hidden));
}

function namesHere(run: RunScope, byModel = true): string[] {
  return run.tools.map((tool) => (byModel && !run.scoped.session ? tool.wireName : tool.name));
}

function unknownRefusal(run: RunScope, { name, byModel = false }: Proposal): string {
  return `No tool "${clip(name, 100)}".${suggest(name, namesHere(run, byModel))}`;
}

function forbiddenRefusal(run: RunScope, tool: ReadyTool): string {
  const names = namesHere(run);
  const others = names.length > 0 ? `Here you can call: ${clip(names.join(", "), 1000)}.` : "No tool can.";
  return `${tool.name} cannot be called here. ${others}`;
}
