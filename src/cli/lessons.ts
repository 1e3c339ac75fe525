// The commands that list, add, edit and forget lessons.
import type { Command } from "commander";
import { SurefootError } from "../core/errors.js";
import type { Lesson, Lessons } from "../core/lessons.js";
import { clip } from "../core/show.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { action } from "./action.js";
import { wholeNumber } from "./flags.js";
import { oneLine, print, printJson } from "./terminal.js";

type Flags = ProjectFlags & { scope?: string; goal?: string };

export function register(program: Command): void {
  const lessons = program
    .command("lessons")
    .description("list, add, edit and forget the lessons of --reflect")
    .option("--scope <name>", "only this user's lessons");
  lessons
    .command("list", { isDefault: true })
    .description("list lessons, the newest first")
    .option("--goal <goal>", "only those that this goal recalls, the most alike first")
    .option("--limit <count>", "how many", wholeNumber, 50)
    .action(action(list));
  lessons
    .command("add")
    .description("add a lesson of your own")
    .argument("<text>", "the lesson")
    .option("--goal <goal>", "the goal that it is for (default: goals that share its words)")
    .action(action(add));
  lessons
    .command("edit")
    .description("change a lesson")
    .argument("<lesson>", "the lesson's id")
    .argument("[text]", "its new words")
    .option("--goal <goal>", "the goal that it is for")
    .option("--no-rule", "take its rule away")
    .action(action(edit));
  lessons.command("forget").description("delete lessons").argument("<lessons...>", "their ids").action(action(forget));
}

async function list(project: Project, flags: Flags & { limit: number }) {
  const { scope, goal, limit } = flags;
  const { lessons } = await project.journal();
  const { recall } = await import("../strategies/reflect/recall.js");
  const found = await (goal === undefined ? lessons.list({ scope, limit }) : recall(lessons, scope ?? "", goal, limit));
  if (flags.json) printJson({ lessons: found });
  else if (found.length === 0) print('No lessons. A failed trial of surefoot run "GOAL" --reflect 3 leaves one.');
  else for (const lesson of found) print(await shown(lesson));
  if (!flags.json && limit > 0 && found.length === limit) print("There may be more. Raise --limit to see them.");
  return 0;
}

async function add(project: Project, flags: Flags, text: string) {
  const { keep } = await import("../strategies/reflect/keep.js");
  return printLesson(
    await keep((await project.journal()).lessons, { scope: flags.scope ?? "", text, goal: flags.goal }),
    flags,
  );
}

async function edit(project: Project, flags: Flags & { rule: boolean }, id: string, text?: string) {
  if (text === undefined && flags.goal === undefined && flags.rule) {
    throw new SurefootError("usage", "Give the lesson's new words, --goal or --no-rule.");
  }
  const { checkedText } = await import("../strategies/reflect/keep.js");
  const { lessons } = await project.journal();
  await existing(lessons, id, flags);
  await lessons.edit(id, {
    ...(text !== undefined && { text: checkedText(text), edited: true }),
    goal: flags.goal?.trim(),
    ...(!flags.rule && { rule: null, retired: false }),
  });
  return printLesson(await existing(lessons, id, flags), flags);
}

async function forget(project: Project, flags: Flags, named: string[]) {
  const { lessons } = await project.journal();
  const ids = [...new Set(named)];
  for (const id of ids) await existing(lessons, id, flags);
  for (const id of ids) await lessons.forget(id);
  if (flags.json) printJson({ forgotten: ids });
  else print(`Forgot ${ids.length} lesson${ids.length === 1 ? "" : "s"}.`);
  return 0;
}

async function existing(lessons: Lessons, id: string, { scope }: Flags): Promise<Lesson> {
  const lesson = await lessons.get(id);
  if (lesson && (scope ?? lesson.scope) === lesson.scope) return lesson;
  const where = scope === undefined ? "" : ` in the scope "${scope}"`;
  throw new SurefootError("not-found", `There is no lesson "${id}"${where}. "surefoot lessons" lists them.`);
}

async function printLesson(lesson: Lesson, flags: Flags): Promise<number> {
  if (flags.json) printJson({ lesson });
  else print(await shown(lesson));
  return 0;
}

async function shown({ id, text, rule, retired, goal, run, scope, helped, failed }: Lesson): Promise<string> {
  const { showRule } = await import("../strategies/reflect/rules.js");
  const details = [
    rule && `${retired ? "retired rule" : "rule"}: ${showRule(rule)}`,
    goal && `goal: ${clip(goal, 100)}`,
    `helped ${helped}, did not help ${failed}; ${run ? `from the run ${run}` : "added by hand"}${scope && `; scope ${scope}`}`,
  ];
  return [`${id}  ${oneLine(text)}`, ...details.flatMap((line) => (line ? `    ${oneLine(line)}` : []))].join("\n");
}
