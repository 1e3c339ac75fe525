// Whether a model's reply is a program to run, an answer, or something that has to go back.
import type { Run } from "../../runtime/run.js";

const INFO = /^(?:js|javascript) run$/;
const OPENING = /(?:js|javascript) run[ \t]*(?:\r?\n|$)/;
const OPENING_IN_JSON = /(?:js|javascript) run(?: |\\t)*\\[rn]/;

const USE_CALLS = "Go on with tool calls. If the block is part of your answer, leave `run` out of its first line.";

export const NO_PROGRAMS = `That program did not run, and none can now. ${USE_CALLS}`;

/** The reply's own blocks that ask to be run. One inside a quotation or another block is only text. */
export async function listBlocks(run: Run, reply: string): Promise<{ code: string; isClosed: boolean }[]> {
  if (!OPENING.test(reply)) return [];
  const { default: MarkdownIt } = await run.track(import("markdown-it"));
  const lines = reply.split(/\r\n?|\n/);
  return new MarkdownIt("commonmark", { html: false })
    .parse(reply, {})
    .filter(({ type, level, info }) => type === "fence" && level === 0 && INFO.test(info.trim()))
    .map(({ content, markup, map }) => ({
      code: content.trim(),
      isClosed: lines[(map?.[1] ?? 0) - 1]?.trim().replaceAll(markup.charAt(0), "") === "" && content.endsWith("\n"),
    }));
}

/** Gives the program's code, or why it does not run, or nothing for an answer. `turn` is a scope within `run`. */
export async function programIn(run: Run, turn: Run, reply: string): Promise<{ code: string } | string | undefined> {
  const [block, ...others] = await listBlocks(run, reply);
  if (!block) return undefined;
  // A program must not be a way round a no. And if a result has held such a block, this one may only quote it.
  const mayBeQuoted = () =>
    run.state.calls.all.some(({ value, error }) => OPENING_IN_JSON.test(JSON.stringify([value, error])));
  if (await turn.record("barred", () => run.wasDenied() || mayBeQuoted())) return NO_PROGRAMS;
  return others.length === 0 && block.isClosed
    ? block
    : "Nothing ran. Reply with the whole program in one closed block.";
}
