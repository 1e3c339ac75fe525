// The text that a model continues: examples, the goal, and the steps so far as a numbered list.

/** A goal, and the steps that reach it, without the closing "done". */
export type Example = { goal: string; steps: string[] };

/** The step that claims the goal is reached. */
export const DONE = "done";

export class Script {
  readonly #head: string;
  readonly #lines: string[] = [];
  readonly #report: string[] = [];
  #steps = 0;

  /** `forms` are the shapes that a step can have. */
  constructor(parts: { instructions?: string; forms: string[]; examples?: Example[]; goal: string }) {
    const { instructions, forms, examples = [], goal } = parts;
    const shown = examples.map(({ goal, steps }) =>
      [`Goal: ${goal}`, ...[...steps, DONE].map((step, n) => `${n + 1}. ${step}`)].join("\n"),
    );
    const rule = `Each step is one of: ${[...forms, DONE].join("; ")}.`;
    this.#head = [instructions, rule, ...shown, `Goal: ${goal}`].filter(Boolean).join("\n\n");
  }

  /** It ends with the next step's number, and only grows, so a model reads each part of it once. */
  get prefix(): string {
    return [this.#head, ...this.#lines, `${this.#steps + 1}.`].join("\n");
  }

  /** The steps and what came of them, without the advice. */
  get steps(): string {
    return this.#report.join("\n");
  }

  step(text: string): void {
    this.#add(`${++this.#steps}. ${text}`);
  }

  remark(text: string): void {
    this.#add(asRemark(text));
  }

  /** A remark for the model alone. */
  advise(text: string): void {
    this.#lines.push(asRemark(text));
  }

  #add(line: string): void {
    this.#lines.push(line);
    this.#report.push(line);
  }
}

/** On one line, so that a result cannot pose as a step. */
const asRemark = (text: string) => `   ${text.replace(/\s+/g, " ")}`;

/** A step as it follows the prefix. Without its line end, a step would get the credit for all that start like it. */
export function continuation(step: string): string {
  return ` ${step}\n`;
}
