// Review and revision, which are the same for a plan and for a program.
import { type Ending, incomplete } from "../runtime/ending.js";
import type { Run } from "../runtime/run.js";

export type Reviewed<Draft> = {
  kind: "plan" | "program";
  draft: Draft;
  /** The names of the tools that it writes with. */
  writes: readonly string[];
  /** Reads an edited text. Gives its problems in words, if it has any. */
  readEdit(scope: Run, text: string): Promise<Draft | string>;
  /** Whether a model may write another after a denial that gives a reason. */
  mayRewrite: boolean;
};

/** Waits until a sound draft is approved, perhaps edited. A denial gives an ending, or what to tell the writer. */
export async function review<Draft extends { text: string }>(
  run: Run,
  { kind, draft, writes, readEdit, mayRewrite }: Reviewed<Draft>,
): Promise<{ approved: Draft } | { rewrite: string } | Ending> {
  let why =
    writes.length > 0 ? `This ${kind} writes with ${writes.join(", ")}.` : `This ${kind} waits for your review.`;
  for (let n = 1, { text } = draft; ; n++) {
    const decision = await run.wait(`review-${n}`, { kind: "review", why, text });
    if (decision.verdict !== "approved") {
      const denied = `The user turned the ${kind} down${decision.text ? `: ${decision.text}` : "."}`;
      if (!decision.text || !mayRewrite) return incomplete("failed", denied);
      return { rewrite: `${denied}\nWrite a ${kind} that heeds this` };
    }
    text = decision.text ?? text;
    const edited = text === draft.text ? draft : await readEdit(run.scope(`review-${n}`), text);
    if (typeof edited !== "string") return { approved: edited };
    why = `The edited ${kind} has problems:\n${edited}`;
  }
}

/** The ending of work that failed, and whose revision then came to nothing. */
export function failedRevision(why: string, revision: Ending): Ending {
  if (revision.status === "done") return incomplete("failed", why);
  return {
    ...revision,
    reason: revision.reason === "invalid" ? "failed" : revision.reason,
    why: `${why}\n${revision.why}`,
  };
}

/** A reply brings a new goal. Running a saved plan or program again would only repeat its writes. */
export function isNewGoal(run: Run): boolean {
  return run.state.round > 0 && !run.scoped.delegated && !run.scoped.task;
}
