// A model turns a goal in words into facts. That is all that it does in a formal run.
import { type Fact, goalFact, readFact, showPattern } from "../../core/facts.js";
import { suggest } from "../../core/nearest.js";
import { clip, showType } from "../../core/show.js";
import { type Ending, incomplete } from "../../runtime/ending.js";
import { limitReached } from "../../runtime/model/call.js";
import { extractJson } from "../../runtime/model/reply.js";
import type { Run } from "../../runtime/run.js";

const TRIES = 3;

const SYSTEM = `Turn the goal into the facts that must hold once it is reached. Do not plan, and leave out the steps on the way.
Use only the kinds of fact that are listed, with values in place of their parameters. Put "not " before one that must be false.
Reply with a JSON array and nothing else, such as ["stored(\\"milk\\")", "not open()"]. If no facts can say it, reply [].`;

/** With `optional`, the run has other requirements, so it can do without facts. */
export async function translate(run: Run, optional: boolean): Promise<Fact[] | Ending> {
  const ensured = run.tools.flatMap(({ ensures }) => ensures);
  const kinds = new Map(
    ensured.map((pattern) => [`${pattern.name}/${pattern.terms.length}`, showPattern({ ...pattern, negated: false })]),
  );
  if (kinds.size === 0)
    return optional
      ? []
      : incomplete("unsolvable", "No tool's contract ensures a fact, so there is nothing to plan with.");
  const prompt = await run.record("page", () => writePrompt(run, [...kinds.values()]));
  const form = { schema: { type: "array", items: { type: "string" } }, calls: false };
  let complaint = "";
  for (let n = 1; n <= TRIES; n++) {
    const reply = await run.ask(`ask-${n}`, {
      system: SYSTEM,
      text: `${prompt}${complaint && `\n\n${complaint}`}`,
      form,
    });
    if (!reply) return incomplete("limit", limitReached(run));
    const facts = reply.cutOff ? "It was cut off." : factsIn(reply.text, kinds);
    if (typeof facts === "string") complaint = `This reply was no use: ${clip(reply.text, 500)}\n${facts}`;
    else if (facts.length > 0 || optional) return facts;
    else
      return incomplete(
        "invalid",
        "The model found no facts in the contracts that say the goal. Give them as requirements.",
      );
  }
  return incomplete(
    "invalid",
    `The model could not turn the goal into facts. Give them as requirements.\n${complaint}`,
  );
}

function writePrompt(run: Run, kinds: string[]): string {
  const tools = run.tools
    .filter(({ ensures }) => ensures.length > 0)
    .map(({ name, schema, definition, ensures }) => {
      const about = definition.description ? ` ${clip(definition.description, 200)}` : "";
      return `- ${name}(${clip(showType(schema.json), 600)})${about} Ensures: ${ensures.map(showPattern).join(", ")}`;
    });
  const known = [...run.state.calls.facts];
  return [
    `Tools:\n${tools.join("\n")}`,
    `Kinds of fact: ${kinds.join(", ")}`,
    known.length > 0 && `Facts so far: ${clip(known.join(", "), 2000)}`,
    Object.keys(run.input).length > 0 && `Input: ${clip(JSON.stringify(run.input), 2000)}`,
    run.scoped.instructions,
    `Goal: ${run.scoped.task ?? run.goal}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The facts of a reply, in JSON or a line each, or what is wrong with it. */
function factsIn(text: string, kinds: Map<string, string>): Fact[] | string {
  const json = extractJson(text);
  const lines = text.split("\n").map((line) => line.replace(/^[\s`*-]*(\d+[.)]\s)?|[\s`,.]{1,10}$/g, ""));
  const written = Array.isArray(json) ? json.map(String) : lines.filter((line) => readFact(line));
  if (!Array.isArray(json) && written.length === 0) return "It is no JSON array of facts.";
  const facts: Fact[] = [];
  for (const one of written) {
    const pattern = readFact(one);
    if (!pattern) return `"${clip(one, 100)}" is not a fact. Write it as name(values).`;
    if (!kinds.has(`${pattern.name}/${pattern.terms.length}`))
      return `No contract ensures ${clip(one, 100)}.${suggest(one, [...kinds.values()])}`;
    facts.push(goalFact(pattern));
  }
  return facts;
}
