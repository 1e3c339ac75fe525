import { CONTRACT_KEYS, type Contract, checkContract } from "./contracts.js";
import { SurefootError } from "./errors.js";
import type { JsonObject } from "./json.js";
import type { SchemaInput } from "./schema.js";

/** An image or other file in a result. `data` is base64. */
export type Media = { mediaType: string; data: string };

export type CallOptions = {
  /** Aborts on a time-out, and when the run is interrupted or cancelled. */
  readonly signal: AbortSignal;
  /** The same for every try of one call, also after a crash. */
  readonly idempotencyKey: string;
  /** The run's trusted input. */
  readonly input: JsonObject;
  /** Says that the call is still at work, which restarts `limits.toolSeconds`. */
  progress(message?: string): void;
  /** Adds an image or other file to the result. A model gets it as a file, never as text. */
  attach(media: Media): void;
  /** Gives the text that a model reads in place of the result. Rules, plans and programs still get the result. */
  showModel?(text: string): void;
};

export type Tool<Args = JsonObject> = Contract<Args> & {
  name: string;
  description?: string;
  /** Without it the tool takes no arguments. */
  input?: SchemaInput<Args>;
  run(args: Args, options: CallOptions): unknown;
};

const KEYS: readonly string[] = ["name", "description", "input", "run", ...CONTRACT_KEYS];

/** Defines a tool, and types its arguments from its schema. */
export function tool<Args = JsonObject>(definition: Tool<Args>): Tool<Args> {
  const { name, run } = definition;
  if (typeof name !== "string" || name === "") throw new SurefootError("config", "A tool needs a name.");
  checkContract(`The tool "${name}"`, definition, KEYS);
  if (typeof run !== "function") throw new SurefootError("config", `The tool "${name}" needs a run function.`);
  return definition;
}
