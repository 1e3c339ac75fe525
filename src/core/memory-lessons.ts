import type MiniSearch from "minisearch";
import { counted, edited, type Lesson, type Lessons } from "./lessons.js";
import { splitTerms } from "./terms.js";

/** A long-lived process must not grow for ever, so beyond this many the longest untouched are forgotten. */
const MAX_LESSONS = 50_000;

/** Lessons that last as long as the process. */
export function memoryLessons(): Lessons {
  const lessons = new Map<string, Lesson>();
  const indexes = new Map<string, MiniSearch<Lesson>>();
  let Index: typeof MiniSearch;

  function add(lesson: Lesson): void {
    remove(lesson.id);
    const index =
      indexes.get(lesson.scope) ??
      new Index<Lesson>({ fields: ["goal", "text"], tokenize: splitTerms, searchOptions: { boost: { goal: 4 } } });
    indexes.set(lesson.scope, index);
    index.add(lesson);
    lessons.set(lesson.id, lesson);
    if (lessons.size > MAX_LESSONS) remove(lessons.keys().next().value as string);
  }

  function remove(id: string): boolean {
    const lesson = lessons.get(id);
    if (!lesson) return false;
    const index = indexes.get(lesson.scope);
    if (index?.documentCount === 1) indexes.delete(lesson.scope);
    else index?.remove(lesson);
    return lessons.delete(id);
  }

  async function update(id: string, change: (lesson: Lesson) => Lesson): Promise<boolean> {
    const lesson = lessons.get(id);
    if (lesson) add(structuredClone(change(lesson)));
    return lesson !== undefined;
  }

  return {
    async put(lesson) {
      Index ??= (await import("minisearch")).default;
      add(structuredClone(lesson));
    },
    get: async (id) => structuredClone(lessons.get(id)),
    async search(scope, goal, limit) {
      const found = indexes.get(scope)?.search(goal) ?? [];
      return structuredClone(found.slice(0, limit).map(({ id }) => lessons.get(id) as Lesson));
    },
    async list({ scope, limit, offset = 0 }) {
      const all = [...lessons.values()].filter((lesson) => (scope ?? lesson.scope) === lesson.scope);
      all.sort((a, b) => b.created - a.created || (a.id < b.id ? -1 : 1));
      return structuredClone(all.slice(offset, offset + limit));
    },
    edit: (id, change) => update(id, (lesson) => edited(lesson, change)),
    count: (id, helped) => update(id, (lesson) => counted(lesson, helped)),
    forget: async (id) => remove(id),
  };
}
