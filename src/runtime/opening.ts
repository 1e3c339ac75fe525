// The text with which a fresh page starts: all that the model needs to carry on, from the journal.
import { clip, showType } from "../core/show.js";
import { stands } from "./calls.js";
import { clipBytes, listCalls } from "./observation.js";
import type { Page } from "./page.js";
import { textOfReply } from "./reply.js";
import type { Run } from "./run.js";

/** `bytes` is the room for it, and `full` the page that it takes over from. */
export function openingOf(run: Run, bytes: number, full?: Page): string {
  const { sealed, task, require, output, notes } = run.here;
  const { calls } = run.state;
  const writes = sealed ? [] : calls.writes.filter((call) => stands(call) || calls.unsettled.has(call));
  const said = full?.lastReply && textOfReply(full.lastReply.parts);
  const sections = [
    conversationOf(run, bytes),
    titled("Input", Object.keys(run.input).length > 0 && clipBytes(JSON.stringify(run.input), bytes / 8)),
    ...notes.map((note) => clipBytes(typeof note === "string" ? note : note(), bytes / 2)),
    titled("Writes so far", writes.length > 0 && listCalls(writes, bytes / 5, 200)),
    titled("The latest observations", full?.seen.length ? listCalls(full.seen, bytes / 3) : false),
    titled("You last wrote", said && clipBytes(said, bytes / 6)),
    titled("Your task now", task),
    require.length > 0 && `The work counts as done only with: ${require.join(", ")}.`,
    output && `Give your final answer as JSON of this type, and nothing else: ${clip(showType(output.json), 4000)}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function titled(title: string, text: string | false | undefined): string {
  return text ? `${title}:\n${text}` : "";
}

function conversationOf(run: Run, bytes: number): string {
  const { sealed, delegated } = run.here;
  const earlier = delegated ? [] : run.state.rounds.slice(0, -1);
  // An answer may repeat what a tool said, so a sealed page has only the person's side.
  const lines = earlier.flatMap(({ said, answer }) => [
    `Person: ${said}`,
    ...(answer && !sealed ? [`You: ${answer}`] : []),
  ]);
  const answers = [...run.state.decisions.values()].filter(({ verdict }) => verdict === "answered");
  const answered = answers.map(({ key, text }) =>
    sealed ? `${text}` : `${run.state.requests.get(key)?.why} → ${text}`,
  );
  return [
    titled("The conversation so far", clipBytes(lines.join("\n"), bytes / 3)),
    lines.length > 0 ? `The person now says:\n${run.goal}` : run.goal,
    titled("The person has answered", clipBytes(answered.join("\n"), bytes / 6)),
  ]
    .filter(Boolean)
    .join("\n\n");
}
