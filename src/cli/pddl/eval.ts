import { dirname, join } from "node:path";
import { agent } from "../../agent.js";
import { SurefootError } from "../../core/errors.js";
import { isObject, parseJson } from "../../core/json.js";
import type { Model } from "../../core/model.js";
import { solve } from "../../languages/pddl/solve.js";
import { openProject } from "../../project/project.js";
import { NO_MODEL } from "../../project/setup.js";
import { attempt, type Exercise, type Try } from "../../strategies/formal/score.js";
import { type Command, Mistake, numberFlag, readDomain, readProblem, readText, tell, textFlag } from "./command.js";

type Source = { id: string; domainFile: string; problemText(): string };

export const command: Command = {
  help: `Usage: surefoot pddl eval (DOMAIN PROBLEM... | SET.jsonl) [options]

Asks a model for a plan for each problem and validates it: alone, and then with the validator's message fed back.
The planner's score stands beside it. Each line of a set is { id, domain, pddl }, with domains/DOMAIN.pddl beside the set.

  --model PROVIDER:NAME   the model, unless the config names it
  --config FILE           the config
  --rounds N              the most tries with feedback (3)
  --sample N              only N problems, evenly spread
  --only TEXT             only the problems whose id holds this text
  --max-tokens N          the longest reply (the model's own limit)
  --json                  print the scores and each try`,
  files: [1, 100_000],
  options: Object.fromEntries(
    ["model", "config", "rounds", "sample", "only", "max-tokens"].map((name) => [name, { type: "string" }]),
  ),
  async run(files, flags) {
    const whole = (name: string, least: number, most: number) => numberFlag(flags, name, least, most, true);
    const [rounds = 3, maxOutputTokens] = [whole("rounds", 0, 100), whole("max-tokens", 1, 10_000_000)];
    const matching = sourcesOf(files).filter(({ id }) => id.includes(textFlag(flags, "only") ?? ""));
    const chosen = spread(matching, whole("sample", 1, 100_000) ?? matching.length);
    if (chosen.length === 0) throw new Mistake("There is no problem to score.");
    const project = await openProject({ config: textFlag(flags, "config"), model: textFlag(flags, "model") });
    try {
      const model = await project.model();
      if (!model) throw new SurefootError("config", NO_MODEL);
      const exercises = [];
      for (const source of chosen) exercises.push(await prepare(source));
      return await score(model, exercises, { rounds, maxOutputTokens });
    } finally {
      await project.close();
    }
  },
};

function sourcesOf([first = "", ...problems]: string[]): Source[] {
  if (problems.length > 0) return problems.map((id) => ({ id, domainFile: first, problemText: () => readText(id) }));
  return readText(first)
    .split(/\r\n?|\n/)
    .flatMap((line, at) => {
      if (line.trim() === "") return [];
      const row = parseJson(line.trim());
      const { id = `line ${at + 1}`, domain, pddl } = isObject(row) ? row : {};
      if (typeof domain !== "string" || typeof pddl !== "string") {
        throw new Mistake(
          `${first}:${at + 1}: Expected JSON with a "domain" and a "pddl". Or name a domain and its problems.`,
        );
      }
      return { id: String(id), domainFile: join(dirname(first), "domains", `${domain}.pddl`), problemText: () => pddl };
    });
}

function spread<Item>(items: Item[], count: number): Item[] {
  return items.filter((_, at) => (at * count) % items.length < count);
}

/** The planner goes first, which also tells which problems have no plan. */
async function prepare(source: Source) {
  const [domainText, problemText] = [readText(source.domainFile), source.problemText()];
  const problem = readProblem(source.id, readDomain(source.domainFile, domainText), problemText);
  const started = performance.now();
  const { status, cost } = await solve(problem);
  const exercise: Exercise = { id: source.id, domainText, problemText, problem, solvable: status !== "unsolvable" };
  return { exercise, planner: { status, cost, seconds: (performance.now() - started) / 1000 } };
}

type Prepared = Awaited<ReturnType<typeof prepare>>;

async function score(
  model: Model,
  all: Prepared[],
  { rounds, maxOutputTokens }: { rounds: number; maxOutputTokens?: number },
) {
  const mayGiveUp = all.some(({ exercise }) => !exercise.solvable);
  const rows = [];
  let stopped: string | undefined;
  for (const { exercise, planner } of all) {
    const strategy = attempt(exercise, { rounds, mayGiveUp });
    const started = performance.now();
    const outcome = await agent({ model, strategy, sampling: { maxOutputTokens }, limits: { turns: rounds + 1 } }).run<
      Try[]
    >(exercise.id);
    // A provider's failure is not the model's mistake, so it is not scored.
    if (!outcome.value) {
      stopped = `Stopped at ${exercise.id}: ${outcome.summary}`;
      break;
    }
    rows.push({
      id: exercise.id,
      tries: outcome.value,
      seconds: (performance.now() - started) / 1000,
      usage: outcome.usage,
      planner,
    });
    tell(
      `${rows.length}/${all.length} ${exercise.id}: ${outcome.value.map(({ failure }) => failure ?? "right").join(", ")}`,
    );
  }
  const total = (numbers: number[]) => numbers.reduce((sum, one) => sum + one, 0);
  const value = {
    model: model.modelId,
    problems: rows.length,
    alone: rows.filter(({ tries }) => tries[0]?.failure === null).length,
    withFeedback: rows.filter(({ tries }) => tries.at(-1)?.failure === null).length,
    planner: rows.filter(({ planner }) => planner.status !== "limit").length,
    stopped,
    rows,
  };
  const line = (who: string, right: number, seconds?: number) =>
    `${who.padEnd(28)}${right} of ${rows.length}${seconds === undefined ? "" : ` in ${seconds.toPrecision(3)} s`}`;
  const text = [
    line("The model alone", value.alone),
    line(`With feedback (up to ${rounds})`, value.withFeedback, total(rows.map(({ seconds }) => seconds))),
    line("The planner", value.planner, total(rows.map(({ planner }) => planner.seconds))),
    ...(stopped ? [stopped] : []),
  ];
  return { exit: stopped ? 1 : 0, value, text: text.join("\n") };
}
