// The one shape of a policy: contracts by the name of a tool, and probes by the name of a fact.
import { SurefootError } from "./errors.js";
import type { Json, JsonObject } from "./json.js";
import { rejectUnknownKeys } from "./options.js";
import type { SchemaInput } from "./schema.js";

/** A value whose type only the rule's author knows, such as a tool's result. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would make every rule start with a cast
export type Untyped = any;

/** What a rule or a probe can use when it is written as a function. */
export type RuleContext = {
  /** The run's trusted input. */
  readonly input: Record<string, Untyped>;
  /** Calls a read through the gate, and throws if it fails. */
  call<Result = Untyped>(tool: string, args?: Record<string, unknown>): Promise<Result>;
  holds(name: string, ...args: Json[]): Promise<boolean>;
  /** This run's calls of a tool that succeeded and were not undone. */
  calls(tool: string): { args: Untyped; result: Untyped }[];
};

// Declared as methods, so that a rule for narrower arguments still fits a wider contract.
export type RuleFunction<Args> = { test(args: Args, context: RuleContext): unknown }["test"];
type ExpectFunction<Args> = { test(args: Args, context: { result: Untyped; input: Untyped }): unknown }["test"];

/** A fact such as `own(id)`, an expression such as `amount <= 500`, or a function. */
export type Rule<Args = JsonObject> = string | RuleFunction<Args>;

/** `message` is what the model and the receipt are told when the rule does not hold. */
export type Precondition<Args = JsonObject> = Rule<Args> | { rule: Rule<Args>; message?: string };

type OneOrMore<T> = T | readonly T[];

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
  /** What must hold before a call. */
  requires?: Precondition<Args>[];
  /** Facts that hold after a call that succeeded. `not …` deletes one. */
  ensures?: string[];
  /** A test of `result` and the arguments. A call that misses it, or any one of a list, has failed. */
  expect?: OneOrMore<string | ExpectFunction<Args>>;
  /** A call that takes this one back, as an expression on `result` and the arguments. */
  undo?: string;
  /** Whether a call waits for approval: always, never, or when a rule (or any one of a list) says so. */
  approval?: OneOrMore<boolean | Rule<Args>>;
  /** Who approves, such as "supervisor". The user of a chat or a guard then cannot. */
  approver?: string;
  /** Arguments that must come from the user, not from a tool's result. */
  trusted?: string[];
  /** The resource that a write holds from its check to its result, such as `order(id)`. */
  lock?: string;
  /** The schema of its result, for planners, program writers and the checker. */
  output?: SchemaInput;
};

/** By the name of a tool, or by a pattern in which `*` stands for any text. */
export type Contracts = Record<string, Contract<Untyped> | undefined>;

/** Asks the real world whether a fact holds now. A function gets the fact's arguments by name. */
export type Probe<Args = Untyped> = Rule<Args> | { test: Rule<Args>; message?: string };

/** What `agent()`, `guard()`, `session()` and the config all take. */
export type Policy = {
  contracts?: Contracts;
  /** By the fact that each answers, such as `"own(id)"`. */
  probes?: Record<string, Probe>;
};

export const asList = <T>(given: OneOrMore<T> | undefined): readonly T[] =>
  given === undefined || given === null ? [] : Array.isArray(given) ? given : [given as T];

type Shape = [fits: (value: unknown) => boolean, wanted: string];

const isText = (value: unknown) => typeof value === "string" && value.trim() !== "";
const isRule = (value: unknown) => isText(value) || typeof value === "function";
const each = (fits: Shape[0]) => (value: unknown) => asList(value).every(fits);
const FLAG: Shape = [(value) => typeof value === "boolean", "true or false"];
const TEXT: Shape = [(value) => typeof value === "string", "text"];
const TEXTS: Shape = [(value) => Array.isArray(value) && value.every(isText), "a list of texts"];

/** A rule alone, or an object that holds it under `key` beside a message. */
export function isRuleWithMessage(value: unknown, key: "rule" | "test"): boolean {
  if (typeof value !== "object" || value === null) return isRule(value);
  return isRule(Reflect.get(value, key)) && Object.keys(value).every((one) => one === key || one === "message");
}

const SHAPES = {
  effect: [(value) => value === "read" || value === "write", 'a "read" or a "write"'],
  idempotent: FLAG,
  polls: FLAG,
  hidden: FLAG,
  requires: [
    (value) => Array.isArray(value) && value.every((one) => isRuleWithMessage(one, "rule")),
    "a list of facts, expressions, functions or { rule, message }",
  ],
  ensures: TEXTS,
  expect: [each(isRule), "an expression or a function"],
  undo: TEXT,
  approval: [each((value) => typeof value === "boolean" || isRule(value)), "true, false, an expression or a function"],
  approver: TEXT,
  trusted: TEXTS,
  lock: TEXT,
  output: [(value) => typeof value === "object" || typeof value === "function", "a schema"],
} satisfies Record<keyof Contract, Shape>;

export const CONTRACT_KEYS = Object.keys(SHAPES) as (keyof Contract)[];

/** A key that is misspelt or of the wrong type would silently drop a guard. */
export function checkContract(owner: string, contract: Contract<never>, keys: readonly string[] = CONTRACT_KEYS): void {
  rejectUnknownKeys(`${owner} has an unknown key`, contract, keys);
  for (const key of CONTRACT_KEYS) {
    const [fits, wanted] = SHAPES[key];
    const value = contract[key] ?? undefined;
    if (value !== undefined && !fits(value)) throw new SurefootError("config", `${owner}: ${key} must be ${wanted}.`);
  }
}
