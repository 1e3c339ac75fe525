import type { Lesson, Lessons } from "../../core/lessons.js";
import { splitTerms } from "../../core/terms.js";
import { likeness } from "./likeness.js";

/** The likeness of goals at which a lesson is worth reading, and at which it is the same job, so that its rule binds. */
const RELATED = 0.25;
export const SAME_JOB = 0.6;

/** How many of the index's best matches are weighed. */
export const CANDIDATES = 16;

export type Recalled = Lesson & { likeness: number };

/** The few lessons that are most like the goal. Between two that are as alike, the one with the better record wins. */
export async function recall(lessons: Lessons, scope: string, goal: string, most: number): Promise<Recalled[]> {
  const terms = new Set(splitTerms(goal));
  // A lesson that a user wrote may have no goal. Its words then say what it is about, and their number is no fault.
  const scoreLikeness = ({ goal, text }: Lesson) => (goal ? likeness(terms, goal) : likeness(terms, text, 8));
  const worth = ({ likeness, helped, failed }: Recalled) => likeness * (0.5 + (helped + 1) / (helped + failed + 2));
  return (await lessons.search(scope, goal, Math.max(CANDIDATES, most)))
    .map((lesson) => ({ ...lesson, likeness: scoreLikeness(lesson) }))
    .filter((lesson) => lesson.likeness >= RELATED)
    .sort((a, b) => worth(b) - worth(a) || b.created - a.created)
    .slice(0, most);
}
