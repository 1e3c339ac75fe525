// Review and revision, which are the same for a plan and for a program.
import { digest } from "../core/digest.js";
import { canonical, isObject } from "../core/json.js";
import { compileSchema, type Schema, schemaProperties } from "../core/schema.js";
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

/**
 * Waits until a sound draft is approved, perhaps edited. A denial gives an ending, or what to tell the writer.
 * The approval `covers` the draft's writes unless a tool's default has changed since it was asked for.
 */
export async function review<Draft extends { text: string }>(
  run: Run,
  { kind, draft, writes, readEdit, mayRewrite }: Reviewed<Draft>,
): Promise<{ approved: Draft; covers: boolean } | { rewrite: string } | Ending> {
  let why =
    writes.length > 0 ? `This ${kind} writes with ${writes.join(", ")}.` : `This ${kind} waits for your review.`;
  const defaults = await run.record("defaults", () => digestDefaults(run, writes));
  for (let n = 1, { text } = draft; ; n++) {
    const decision = await run.wait(`review-${n}`, { kind: "review", why, text });
    if (decision.verdict !== "approved") {
      const denied = `The user turned the ${kind} down${decision.text ? `: ${decision.text}` : "."}`;
      if (!decision.text || !mayRewrite) return incomplete("failed", denied);
      return { rewrite: `${denied}\nWrite a ${kind} that heeds this` };
    }
    text = decision.text ?? text;
    const edited = text === draft.text ? draft : await readEdit(run.scope(`review-${n}`), text);
    if (typeof edited !== "string")
      return { approved: edited, covers: defaults === (await run.track(digestDefaults(run, writes))) };
    why = `The edited ${kind} has problems:\n${edited}`;
  }
}

/** A generated default differs between two readings of its schema, and is left out. */
async function digestDefaults({ toolbox }: Run, names: readonly string[]): Promise<string> {
  const read = ({ json }: Schema) =>
    Object.entries(schemaProperties(json, json)).flatMap(([name, one]) =>
      isObject(one) && one.default !== undefined ? canonical([name, one.default]) : [],
    );
  const defaults: string[][] = [];
  for (const name of names) {
    const tool = toolbox.find(name);
    if (!tool?.definition.input) continue;
    const again = read(await compileSchema(tool.definition.input));
    defaults.push(read(tool.schema).filter((one) => again.includes(one)));
  }
  return digest(defaults);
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
