import { SurefootError } from "./errors.js";
import type { Json, JsonObject } from "./json.js";
import { rejectUnknownKeys } from "./options.js";
import type { SchemaInput } from "./schema.js";

/** What a tool promises and needs. All of it is optional, and a config can set it for tools that others wrote. */
export type Contract<Args = JsonObject> = {
  /** A tool is a write unless it says otherwise. */
  effect?: "read" | "write";
  /** Whether running the same call twice does no more than running it once. */
  idempotent?: boolean;
  /** Whether it is meant to be called again and again until something changes. */
  polls?: boolean;
  /** Whether models are kept from it. Saved plans and probes can still call it. */
  hidden?: boolean;
  /** Facts that must hold before a call. */
  requires?: string[];
  /** Facts that hold after a call that succeeded. `not …` deletes one. */
  ensures?: string[];
  /** An expression on `result` and the arguments. A call that misses it has failed. */
  expect?: string;
  /** A call that takes this one back, as an expression on `result` and the arguments. */
  undo?: string;
  /** Whether a call waits for a person: always, never, or when an expression or function of its arguments says so. */
  approval?: boolean | string | { test(args: Args): boolean | PromiseLike<boolean> }["test"];
  /** Arguments that must come from the user, not from a tool's result. */
  trusted?: string[];
};

export const CONTRACT_KEYS = [
  "effect",
  "idempotent",
  "polls",
  "hidden",
  "requires",
  "ensures",
  "expect",
  "undo",
  "approval",
  "trusted",
] as const satisfies (keyof Contract)[];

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
};

export type Tool<Args = JsonObject> = Contract<Args> & {
  name: string;
  description?: string;
  /** Without it the tool takes no arguments. */
  input?: SchemaInput<Args>;
  run(args: Args, options: CallOptions): unknown;
};

/** What a probe written as a function can use. */
export type ProbeOptions = {
  readonly input: JsonObject;
  /** Calls a read through the gate, and throws if it fails. */
  call(tool: string, args?: JsonObject): Promise<Json>;
  holds(name: string, ...args: Json[]): Promise<boolean>;
};

/** Asks the real world whether a fact holds now. A function gets the fact's arguments by name. */
export type Probe = string | ((args: JsonObject, options: ProbeOptions) => unknown);

const KEYS: readonly string[] = ["name", "description", "input", "run", ...CONTRACT_KEYS];

/** Defines a tool, and types its arguments from its schema. */
export function tool<Args = JsonObject>(definition: Tool<Args>): Tool<Args> {
  const { name, run, effect } = definition;
  const refuse = (why: string) => new SurefootError("config", `The tool "${name}" ${why}`);
  if (typeof name !== "string" || name === "") throw new SurefootError("config", "A tool needs a name.");
  rejectUnknownKeys(`The tool "${name}" has an unknown key`, definition, KEYS);
  if (typeof run !== "function") throw refuse("needs a run function.");
  if (effect !== undefined && effect !== "read" && effect !== "write") throw refuse('must be a "read" or a "write".');
  return definition;
}
