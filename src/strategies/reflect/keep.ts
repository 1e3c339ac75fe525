// Adding to the lessons, and keeping their record.
import { SurefootError } from "../../core/errors.js";
import { canonical } from "../../core/json.js";
import type { Lesson, Lessons } from "../../core/lessons.js";
import { splitTerms } from "../../core/terms.js";
import { likeness, sayTheSame } from "./likeness.js";
import { CANDIDATES, SAME_JOB } from "./recall.js";

export const LONGEST_LESSON = 2000;
const LONGEST_GOAL = 4000;

/** A rule is retired once it has this many failed trials for each that passed, and this many more. */
const PATIENCE = 3;

export type NewLesson = Pick<Lesson, "scope" | "text"> & Partial<Pick<Lesson, "goal" | "rule" | "run">>;

/** Keeps a lesson, and gives it as it is kept. A near-duplicate takes the newer wording and keeps its own record. */
export async function keep(lessons: Lessons, given: NewLesson): Promise<Lesson> {
  const { scope, rule = null, run = null } = given;
  const [text, goal] = [checkedText(given.text), (given.goal ?? "").trim().slice(0, LONGEST_GOAL)];
  const terms = new Set(splitTerms(goal));
  const twin = (await lessons.search(scope, `${text} ${goal}`, CANDIDATES)).find(
    (old) =>
      (old.goal === goal || likeness(terms, old.goal) >= SAME_JOB) &&
      // What a user wrote is never reworded by a model.
      (old.run !== null || run === null) &&
      (rule && old.rule ? canonical(rule) === canonical(old.rule) : !rule && sayTheSame(text, old.text)),
  );
  if (twin?.edited && run !== null) return twin;
  if (twin && (await lessons.edit(twin.id, { text }))) return { ...twin, text };
  const id = crypto.randomUUID().replaceAll("-", "").slice(0, 12);
  const lesson = { id, scope, text, rule, goal, run, helped: 0, failed: 0, created: Date.now() };
  await lessons.put(lesson);
  return lesson;
}

export function checkedText(written: string): string {
  const text = written.trim();
  if (text !== "" && text.length <= LONGEST_LESSON) return text;
  throw new SurefootError("usage", `A lesson needs some words, and at most ${LONGEST_LESSON} characters.`);
}

/** Counts a trial that had the lesson in view. Gives whether its rule is now retired. */
export async function score(lessons: Lessons, id: string, passed: boolean): Promise<boolean> {
  await lessons.count(id, passed);
  const lesson = await lessons.get(id);
  if (!lesson?.rule || lesson.retired || lesson.failed < PATIENCE * (lesson.helped + 1)) return false;
  return lessons.edit(id, { retired: true });
}
