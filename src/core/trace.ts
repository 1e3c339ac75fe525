import type { LanguageModelV3Message } from "@ai-sdk/provider";
import type { JsonObject } from "./json.js";
import type { Model } from "./model.js";

/** A piece of live work. What is replayed from the journal has no span. */
export type Span =
  /** Its work gives an `Outcome`. */
  | { kind: "run"; run: string; goal: string }
  /** One request to a provider. Its work gives a `Generated`. */
  | { kind: "ask"; run: string; key: string; model: Model; prompt: LanguageModelV3Message[] }
  /** One try of a tool. Its work gives an `Invoked`. */
  | { kind: "call"; run: string; key: string; tool: string; args: JsonObject };

/** Wraps work in a span, and gives back just what the work gave. */
export type Trace = <T>(span: Span, work: () => Promise<T>) => Promise<T>;
