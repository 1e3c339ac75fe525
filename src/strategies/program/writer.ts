// The model's side: it writes a program, then the functions that the program leaves open, and fixes what the check finds.
import { showType } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { CheckOptions, Program } from "../../languages/program/check.js";
import { parseProgram } from "../../languages/program/compiler/compile.js";
import { definedBy } from "../../languages/program/outline.js";
import { worded } from "../../languages/program/problems.js";
import { type Ending, incomplete } from "../../runtime/ending.js";
import { limitReached } from "../../runtime/model/call.js";
import { Run } from "../../runtime/run.js";
import type { Settings } from "./index.js";
import { writeSystemPrompt } from "./prompt.js";
import { validate } from "./validate.js";

const MAX_DRAFTS = 4;
/** Functions that generated functions call are generated in turn, this many levels down. */
const MAX_LEVELS = 3;
const MAX_FUNCTIONS = 12;

export class Writer {
  readonly #run: Run;
  readonly #tools: readonly ReadyTool[];
  readonly #system: string;
  readonly #temperature: number | undefined;
  #asks = 0;

  /** `run` is a scope of its own. The context is sealed, so nothing that came from a tool is on it. */
  constructor(run: Run, tools: readonly ReadyTool[], { model, functions }: Settings, temperature?: number) {
    const { output } = run.scoped;
    const notes = output && `The program must return a value of this type: ${showType(output.json)}`;
    // The typed output is asked of the program, and not of the writer's reply.
    this.#run = Run.in(run, { output: undefined }).scope("writer", {
      sealed: true,
      model,
      notes,
    });
    this.#tools = tools;
    this.#system = writeSystemPrompt(tools, functions, run.limits.turns);
    this.#temperature = temperature;
  }

  /** `first` must hold no data from a tool. `given` is a draft to start from. */
  async write(checkOptions: CheckOptions, first?: string, given?: string): Promise<Program | Ending> {
    const read = (text: string) => validate(this.#run, text, { ...checkOptions, tools: this.#tools });
    const ready = given === undefined ? undefined : await read(given);
    if (ready?.program) return ready.program;
    const fix =
      given &&
      ready &&
      `Fix this program:\n\`\`\`js\n${given}\n\`\`\`\nIts problems:\n${worded(ready.problems, given)}`;
    for (let draft = 1, tell = fix || first; ; draft++) {
      const reply = await this.#ask(tell);
      if (!reply) return incomplete("limit", limitReached(this.#run));
      let text = codeIn(reply.text);
      // The start of a program may parse, and would do only part of the job.
      let reading = reply.cutOff ? undefined : await read(text);
      for (let level = 1, count = 0; reading && level <= MAX_LEVELS; level++) {
        count += reading.missing.length;
        if (reading.missing.length === 0 || count > MAX_FUNCTIONS) break;
        const before = text;
        for (const name of reading.missing) text = await this.#define(name, text);
        if (text === before) break;
        reading = await read(text);
      }
      if (reading?.program) return reading.program;
      const problems = reading ? worded(reading.problems, text) : "The reply was cut off. Write a shorter program.";
      if (draft === MAX_DRAFTS)
        return incomplete("invalid", `The model's program has problems, so it did not run:\n${problems}`, text);
      tell = `That program has problems, so it did not run. Fix these, and write the whole program again:\n${problems}`;
    }
  }

  #ask(tell: string | undefined) {
    return this.#run.ask(`ask-${++this.#asks}`, { system: this.#system, tell, temperature: this.#temperature });
  }

  /** The program with the new functions of the model's reply above it. */
  async #define(name: string, text: string): Promise<string> {
    const known = definitionsIn(text);
    if (known.has(name)) return text;
    const reply = await this.#ask(
      `Now define the function ${name}, which that code calls. Reply with it alone, in one \`\`\`js block.`,
    );
    const added = definitionsIn(reply && !reply.cutOff ? codeIn(reply.text) : "");
    if (!added.has(name)) return text;
    const sources = new Set([...added].flatMap(([one, source]) => (known.has(one) ? [] : [source])));
    return [...sources, text].join("\n\n");
  }
}

/** The source of each function that a text defines at its top level. */
function definitionsIn(text: string): Map<string, string> {
  const tree = parseProgram(text);
  const body = "message" in tree ? [] : tree.body;
  return new Map(body.flatMap((node) => definedBy(node).map((name) => [name, text.slice(node.start, node.end)])));
}

/** The code of a reply: its first block of JavaScript, or all of it. */
export function codeIn(reply: string): string {
  const lines = reply.split(/\r\n?|\n/);
  const fences = lines.flatMap((line, n) => (/^\s*(```|~~~)/.test(line) ? [n] : []));
  const blocks = fences.flatMap((start, n) => (n % 2 === 0 ? [lines.slice(start, fences[n + 1])] : []));
  const block = blocks.find(([fence = ""]) => /(js|javascript|ts|typescript)\s*$/i.test(fence)) ?? blocks[0];
  return (block ? block.slice(1).join("\n") : reply).trim();
}
