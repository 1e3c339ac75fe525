// What a program learned before it failed. Its repair learns the same, and so comes to the same writes.
import type { Answer } from "../../languages/program/perform.js";

/** Answers by their question, in the order asked. */
type Answers = Map<string, Promise<Answer>[]>;

export type Snapshot = { answers: [string, Answer[]][]; fed: string[]; values: [string, number][] };

export class ProgramMemory {
  readonly #earlier: ProgramMemory | undefined;
  readonly #answers: Answers = new Map();
  /** The reads whose results went into a write that ran. */
  readonly #fed = new Set<string>();
  readonly #values = new Map<string, number>();
  /** The tool of each question that is a read. */
  readonly #tools = new Map<string, string>();
  #hasWritten = false;

  constructor(earlier?: ProgramMemory) {
    this.#earlier = earlier;
  }

  static restore({ answers, fed, values }: Snapshot): ProgramMemory {
    const memory = new ProgramMemory();
    for (const [question, given] of answers)
      memory.#answers.set(
        question,
        given.map((one) => Promise.resolve(one)),
      );
    for (const [name, value] of values) memory.#values.set(name, value);
    memory.noteWrite(fed);
    return memory;
  }

  /** All that could have gone into a write, if there is any. */
  async save(): Promise<Snapshot | undefined> {
    const isFed = (tool: string) => this.#fed.has(tool) || this.fedWrite(tool);
    const answers: Snapshot["answers"] = [];
    for (const [question, given] of this.#hasWritten ? this.#answers : []) {
      const tool = this.#tools.get(question);
      if (tool === undefined || isFed(tool)) answers.push([question, await Promise.all(given)]);
    }
    if (!this.#hasWritten || answers.length + this.#values.size === 0) return undefined;
    return { answers, fed: [...new Set(this.#tools.values())].filter(isFed), values: [...this.#values] };
  }

  noteWrite(sources: Iterable<string>): void {
    this.#hasWritten = true;
    for (const source of sources) this.#fed.add(source);
  }

  /** Whether a read with this tool has to give what it gave before. Any other looks at the world afresh. */
  fedWrite(tool: string): boolean {
    return this.#earlier !== undefined && (this.#earlier.#fed.has(tool) || this.#earlier.fedWrite(tool));
  }

  /** The answer that this question got at the same turn before, if `reuse` and it got one, and else a new one. */
  answer(question: string, reuse: boolean, ask: () => Promise<Answer>, tool?: string): Promise<Answer> {
    if (tool !== undefined) this.#tools.set(question, tool);
    const asked = this.#answers.get(question) ?? [];
    this.#answers.set(question, asked);
    const before = reuse && this.#earlier ? this.#earlier.#recall(question, asked.length) : undefined;
    const answer = before ? before.then((given) => ("value" in given ? given : ask())) : ask();
    asked.push(answer);
    return answer;
  }

  /** The clock or the random seed as it was before. */
  recallValue(name: string): number | undefined {
    return this.#earlier && (this.#earlier.#values.get(name) ?? this.#earlier.recallValue(name));
  }

  keepValue(name: string, value: number): number {
    this.#values.set(name, value);
    return value;
  }

  #recall(question: string, turn: number): Promise<Answer> | undefined {
    const own = this.#answers.get(question)?.[turn];
    return own || !this.#earlier ? own : this.#earlier.#recall(question, turn);
  }
}
