// The one loop: ask, call, observe, until the model's words are accepted or it gets nowhere.
import type { ReplyForm } from "../core/model.js";
import type { ReadyTool } from "../core/toolbox.js";
import { builtinsFor, concede, visibleTools } from "./builtins.js";
import { conceded, type Ending, incomplete } from "./ending.js";
import { pass } from "./gate/gate.js";
import { limitReached } from "./model/call.js";
import { whyNoAnswer } from "./model/no-answer.js";
import type { Reply } from "./model/reply.js";
import type { Run } from "./run.js";
import { StopRules } from "./stop-rules.js";
import type { Call } from "./writes/ledger.js";

/** Tools that the system prompt describes, so that the provider need not be sent their definitions. */
export type Listing = {
  tools: readonly ReadyTool[];
  /** What is offered in their place. */
  builtins: readonly ReadyTool[];
  /** The call that one of a reply's calls stands for. */
  unwrap(call: Reply["calls"][number]): Reply["calls"][number];
};

export type LoopOptions = {
  system: string;
  listing?: Listing;
  /** Said before the first turn, as when the context carries on after a step has failed. */
  tell?: string;
  form?: ReplyForm;
  /** Follows a reply's calls, and may give words for the model. `text` is what the reply said beside them. */
  afterCalls?(text: string): Promise<string | undefined>;
  /** Judges a reply with no call. It gives an ending, or words that send the model back. `turn` is a scope for its effects. */
  accept(text: string, turn: Run): Promise<Ending | string> | Ending | string;
};

export async function loop(run: Run, options: LoopOptions): Promise<Ending> {
  const { system, listing, tell, form, afterCalls, accept } = options;
  const own = run.tools;
  const builtins = [...(listing?.builtins ?? []), ...builtinsFor(run, own)];
  const tools = [...own, ...builtins];
  const shown = visibleTools(run, listing ? tools.filter((tool) => !listing.tools.includes(tool)) : tools);
  const rules = StopRules.for(run.toolbox);
  let reminder = tell;
  let draft: string | undefined;
  for (let turn = 1; ; turn++) {
    const reply = await run.ask(`turn-${turn}`, { system, tell: reminder, tools: shown(), form });
    if (!reply) return incomplete("limit", limitReached(run), draft);

    let calls: Call[] = [];
    if (reply.calls.length > 0) {
      reminder = undefined;
      calls = await makeCalls(run, listing ? reply.calls.map(listing.unwrap) : reply.calls, builtins, rules, turn);
      const concession = calls.find((call) => call.aside && call.tool === concede.name && call.status === "ok");
      if (concession) return conceded(`${concession.args.answer}`);
      if (afterCalls) reminder = await afterCalls(reply.text);
    } else {
      reminder = whyNoAnswer(reply, tools, form !== undefined);
      if (reminder === undefined) {
        draft = reply.text;
        const judged = await accept(reply.text, run.scope(`turn-${turn}`));
        if (typeof judged !== "string") return judged;
        reminder = judged;
      }
    }

    const ruling = rules.judge(calls, draft);
    if (typeof ruling === "object") return ruling;
    if (ruling) reminder = `${reminder ?? ""} ${ruling} Do something different, or call concede.`.trim();
  }
}

/** Plain reads overlap. Any other call waits for those before it, which may establish what it needs. */
async function makeCalls(
  run: Run,
  calls: Reply["calls"],
  builtins: ReadyTool[],
  rules: StopRules,
  turn: number,
): Promise<Call[]> {
  const made: Call[] = [];
  const replyKey = run.keyOf(`turn-${turn}`);
  let reading: Promise<Call>[] = [];
  for (const { key, name, args, garbled } of calls) {
    const builtin = builtins.find(({ wireName }) => wireName === name);
    const tool = builtin ?? run.toolbox.find(name);
    const alone = calls.length === 1 || builtin !== undefined || !overlaps(run, tool);
    if (alone && reading.length > 0) {
      made.push(...(await Promise.all(reading)));
      reading = [];
    }
    const seconds = rules.delay({ tool: tool?.name ?? name, args });
    if (seconds > 0) await run.sleep(`turn-${turn}/wait-${made.length + reading.length + 1}`, seconds);
    const aside = builtin && "builtin";
    const call = pass(run, { key, name, tool, args, garbled, byModel: true, aside, reply: replyKey });
    if (alone) made.push(await call);
    else reading.push(call);
  }
  return reading.length > 0 ? made.concat(await Promise.all(reading)) : made;
}

function overlaps(run: Run, tool: ReadyTool | undefined): boolean {
  if (!tool) return true;
  return !tool.writes && tool.preconditions.length === 0 && run.scoped.rules.length === 0;
}
