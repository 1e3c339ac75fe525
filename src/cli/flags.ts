// Reading the values of flags.
import { type Command, InvalidArgumentError } from "commander";
import { type JsonObject, parseJson } from "../core/json.js";
import { addressOption } from "./temporal.js";

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

export function portNumber(text: string): number {
  const port = wholeNumber(text);
  if (port > 65535) throw new InvalidArgumentError("It must be at most 65535.");
  return port;
}

export const each = (text: string, before: string[] = []): string[] => [...before, text];

/** `NAME=VALUE` is always text, so that an order number stays as it was typed. `NAME:=JSON` is any other value. */
export function namedValue(text: string, before: JsonObject = {}): JsonObject {
  const [, name, typed, written = ""] = /^([^=]+?)(:?)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write NAME=VALUE.");
  const value = typed ? parseJson(written) : written;
  if (value === undefined) throw new InvalidArgumentError("After := comes JSON, such as 3, true or [1, 2].");
  return { ...before, [name]: value };
}

export type GivenFlags = { input?: JsonObject; require?: string[] };

export function withInput(command: Command): Command {
  return command.option(
    "--input <name=value>",
    "a trusted value, as text; name:=json for any other (repeatable)",
    namedValue,
  );
}

export function withGiven(command: Command): Command {
  return withInput(command).option(
    "--require <tool-or-fact>",
    "done only with this tool called, or this fact true (repeatable)",
    each,
  );
}

export type AttachFlags = { attach?: string[] };

export function withAttach(command: Command): Command {
  return command.option("--attach <file>", "an image, PDF or text file for the model to see (repeatable)", each);
}

export type FollowFlags = { quiet?: boolean; temporal?: string };

/** The flags of every command that carries a run on. */
export function withFollow(command: Command): Command {
  return command
    .option("--model <provider:name>", "anthropic:NAME, openai:NAME, google:NAME, local or local:FILE")
    .option("-q, --quiet", "show no progress")
    .addOption(addressOption());
}
