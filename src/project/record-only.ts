// Decisions on runs that this process cannot carry on: it has their journal, and not their tools.

import type { Approvals } from "../core/approvals.js";
import { toAttachments } from "../core/attachments.js";
import { SurefootError } from "../core/errors.js";
import type { Journal } from "../core/journal.js";
import { resolveLimits } from "../core/limits.js";
import type { Decided } from "../runtime/execution/decisions.js";
import type { DecisionOptions, Runner, UntypedRunner } from "../runtime/execution/runner.js";
import { decideInJournal } from "../runtime/session/engine.js";

/** The same verbs, but for a run that `onlyRecords` names, a decision goes into the journal and nothing runs. */
export function withRecordOnly(
  verbs: Runner,
  journal: Journal,
  onlyRecords: (id: string) => Promise<boolean>,
  { requireName }: Approvals = {},
): Runner {
  async function record(
    id: string,
    request: string | undefined,
    decided: Decided,
    { by, onEvent }: DecisionOptions = {},
  ) {
    // This config's demand also covers requests that were raised without it.
    if (requireName && decided.verdict !== "answered" && !by?.trim()) {
      throw new SurefootError("usage", "The config demands the name of whoever decides. Give --by NAME.");
    }
    if (!(await onlyRecords(id))) return undefined;
    return decideInJournal(id, { journal, limits: resolveLimits(), onEvent }, request, { ...decided, by });
  }
  const deciding: UntypedRunner = {
    ...verbs,
    approve: async (id, request, given) =>
      (await record(id, request, { verdict: "approved", args: given?.args, text: given?.text }, given)) ??
      verbs.approve(id, request, given),
    deny: async (id, request, given) =>
      (await record(id, request, { verdict: "denied", text: given?.reason }, given)) ?? verbs.deny(id, request, given),
    settle: async (id, request, verdict, given) =>
      (await record(id, request, { verdict, result: given?.result }, given)) ??
      verbs.settle(id, request, verdict, given),
    async reply(id, text, given) {
      const isAnswer = text.trim() !== "" && (await verbs.show(id)).pending.some(({ kind }) => kind === "question");
      const answer: Decided = { verdict: "answered", text, files: toAttachments(given?.files) };
      return (isAnswer && (await record(id, undefined, answer, given))) || verbs.reply(id, text, given);
    },
  };
  return deciding as Runner;
}
