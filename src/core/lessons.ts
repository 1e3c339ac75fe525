import type { JsonObject } from "./json.js";

/** What a lesson can make the gate enforce. A rule only forbids or requires: it never permits. */
export type LessonRule =
  /** Never `tool` with (at least) these arguments. */
  | { kind: "never"; tool: string; args: JsonObject }
  /** `tool` only once `first` has succeeded in the trial, or stands from an earlier one. */
  | { kind: "after"; tool: string; first: string };

/** A stored format: see JOURNAL_VERSION. */
export type Lesson = {
  id: string;
  /** Keeps one user's lessons from another's. */
  scope: string;
  text: string;
  rule: LessonRule | null;
  /** The rule kept failing, so the gate no longer enforces it. The words stay. */
  retired?: boolean;
  /** A user changed its text, so no model rewords it. */
  edited?: boolean;
  /** The goal and the run that it came from. A lesson that a user added has no run. */
  goal: string;
  run: string | null;
  /** Trials that had it in view and passed, and that failed. */
  helped: number;
  failed: number;
  /** Milliseconds since 1970. */
  created: number;
};

export type LessonChange = Partial<Pick<Lesson, "text" | "goal" | "rule" | "retired" | "edited">>;

/** Where lessons are kept, beside the journal. */
export interface Lessons {
  /** Replaces any lesson with the same id. */
  put(lesson: Lesson): Promise<void>;
  get(id: string): Promise<Lesson | undefined>;
  /** Lessons of the scope whose goal or text shares a term (see `splitTerms`) with `goal`, the best match first. */
  search(scope: string, goal: string, limit: number): Promise<Lesson[]>;
  /** Newest first. Without a scope, those of every scope. */
  list(query: { scope?: string; limit: number; offset?: number }): Promise<Lesson[]>;
  /** These three give whether there was such a lesson. */
  edit(id: string, change: LessonChange): Promise<boolean>;
  count(id: string, helped: boolean): Promise<boolean>;
  forget(id: string): Promise<boolean>;
}

/** A key of `change` that is `undefined` changes nothing. */
export function edited(lesson: Lesson, change: LessonChange): Lesson {
  return { ...lesson, ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined)) };
}

export function counted(lesson: Lesson, helped: boolean): Lesson {
  return helped ? { ...lesson, helped: lesson.helped + 1 } : { ...lesson, failed: lesson.failed + 1 };
}
