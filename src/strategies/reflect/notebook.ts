// The lessons of one reflecting run. The lasting lessons change under it, so all that it learns of them is recorded.
import type { Lesson, LessonRule, Lessons } from "../../core/lessons.js";
import { clip } from "../../core/show.js";
import type { Run } from "../../runtime/run.js";
import type { Rule } from "../../runtime/scope.js";
import { drawLesson, type FailedTrial } from "./draw.js";
import { keep, score } from "./keep.js";
import { recall, SAME_JOB } from "./recall.js";
import { misfit, refusalBy, showRule } from "./rules.js";

/** `rule` is set only while it binds, and `from` only for a lesson of another goal. */
type Held = Pick<Lesson, "id" | "text" | "rule"> & { from: string };

export type NotebookOptions = { scope: string; goal: string; shown: number; rules: boolean };

export class Notebook {
  readonly #lessons: Lessons;
  readonly #options: NotebookOptions;
  /** The most pressing first. */
  #held: Held[] = [];

  constructor(lessons: Lessons, options: NotebookOptions) {
    this.#lessons = lessons;
    this.#options = options;
  }

  /** The few lessons that reach a context, as it words them. */
  get lines(): string[] {
    return this.#held
      .slice(0, this.#options.shown)
      .map(
        ({ text, rule, from }) =>
          `${text}${rule ? ` (Rule: ${showRule(rule)})` : ""}${from && ` (From the goal: ${from})`}`,
      );
  }

  /** The gate's stage for the rules that bind now. A rule binds also after its words have left the context. */
  ruleFor(trial: Run): Rule | undefined {
    const binding = this.#held.flatMap(({ id, rule }) => (rule ? [{ id, rule }] : []));
    if (binding.length === 0) return undefined;
    return async (tool, args) => {
      for (const { id, rule } of binding) {
        const refusal = refusalBy(id, rule, trial, tool.name, args);
        // A user may have forgotten the lesson, or dropped its rule, since it was recalled. The gate records what follows.
        if (refusal && (await this.#lessons.get(id))?.rule) return refusal;
      }
      return undefined;
    };
  }

  async recall(run: Run): Promise<void> {
    const { scope, goal, shown } = this.#options;
    this.#held = await run.record("recalled", async () => {
      const held: Held[] = [];
      for (const lesson of await recall(this.#lessons, scope, goal, shown)) {
        const { id, text, rule, retired, likeness } = lesson;
        const binds =
          this.#options.rules && rule && !retired && likeness >= SAME_JOB && !misfit(rule, run, heldRules(held));
        held.push({ id, text, rule: binds ? rule : null, from: likeness < 1 ? clip(lesson.goal, 200) : "" });
      }
      return held;
    });
  }

  /** Counts a trial for each lesson that had a part in it. */
  async score(run: Run, passed: boolean): Promise<void> {
    const used = this.#held.filter(({ rule }, place) => rule || place < this.#options.shown);
    if (used.length === 0) return;
    const retired = await run.record("scored", () =>
      Promise.all(used.map(({ id }) => score(this.#lessons, id, passed))),
    );
    for (const [place, { id, rule }] of used.entries()) {
      if (!rule || !retired[place]) continue;
      const text = `The rule "${showRule(rule)}" of lesson ${id} kept failing, and is retired.`;
      run.note(`retired-${id}`, { type: "warning", text });
      this.#held = this.#held.map((held) => (held.id === id ? { ...held, rule: null } : held));
    }
  }

  /** Gives whether the trial left a lesson. */
  async learn(run: Run, trial: Omit<FailedTrial, "goal" | "lessons">): Promise<boolean> {
    const { scope, goal, rules } = this.#options;
    const drawn = await drawLesson(
      run,
      { ...trial, goal, lessons: this.lines },
      rules ? heldRules(this.#held) : undefined,
    );
    if (!drawn) return false;
    const kept = await run.record("kept", async (): Promise<Held> => {
      const { id, text, retired } = await keep(this.#lessons, { ...drawn, scope, goal, run: run.id });
      const rule = drawn.rule ?? this.#held.find((held) => held.id === id)?.rule;
      return { id, text, rule: rule && !retired ? rule : null, from: "" };
    });
    run.note("lesson", { type: "lesson", text: kept.text, ...(kept.rule && { rule: showRule(kept.rule) }) });
    this.#held = [kept, ...this.#held.filter(({ id }) => id !== kept.id)];
    return true;
  }
}

const heldRules = (held: readonly Held[]): LessonRule[] => held.flatMap(({ rule }) => rule ?? []);
