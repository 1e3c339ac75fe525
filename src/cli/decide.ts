// The commands that resume a stopped run.
import { Argument, type Command, InvalidArgumentError } from "commander";
import { readAttachment, readText } from "../core/files.js";
import { isObject, type Json, type JsonObject, parseJson } from "../core/json.js";
import type { ProjectFlags } from "../project/project.js";
import { action } from "./action.js";
import { type AttachFlags, type FollowFlags, withAttach, withFollow } from "./flags.js";
import { decideAndFollow, follow, runnerFor } from "./follow.js";
import { printOutcome } from "./outcome.js";

type Flags = FollowFlags & ProjectFlags;

export function register(program: Command): void {
  const command = (name: string, description: string) =>
    withFollow(program.command(name).description(description).argument("<run>", "the run's id"));
  const decision = (name: string, description: string) =>
    command(name, description).option("--by <name>", "who decides, for the journal");
  const REQUEST = "the request's id, if several wait";

  decision("approve", "approve a call or a plan that waits, and resume the run")
    .argument("[request]", REQUEST)
    .option("--args <json>", "run the call with these arguments instead of all its own", jsonObject)
    .option("--file <file>", "run this edited plan or program instead")
    .action(
      action(async (project, flags: Flags & { args?: JsonObject; file?: string }, id: string, request?: string) => {
        const [args, text] = [flags.args, flags.file && (await readText(flags.file))];
        return decideAndFollow(project, { ...flags, id }, (runner, options) =>
          runner.approve(id, request, { ...options, args, text }),
        );
      }),
    );

  decision("deny", "refuse a call or a plan that waits, and resume the run")
    .argument("[request]", REQUEST)
    .option("--reason <text>", "why, for the model")
    .action(
      action((project, flags: Flags & { reason?: string }, id: string, request?: string) => {
        const { reason } = flags;
        return decideAndFollow(project, { ...flags, id }, (runner, options) =>
          runner.deny(id, request, { ...options, reason }),
        );
      }),
    );

  decision("settle", "say whether an uncertain write took effect, and resume the run")
    .argument("<request>", "the request's id")
    .addArgument(new Argument("<verdict>", "what you found").choices(["happened", "not-happened"]))
    .option("--result <json>", "what the write would have returned, if it happened", json)
    .action(
      action(
        (
          project,
          flags: Flags & { by?: string; result?: { value: Json } },
          id: string,
          request: string,
          verdict: "happened" | "not-happened",
        ) => {
          const given = { by: flags.by, result: flags.result?.value };
          return decideAndFollow(project, { ...flags, id }, (runner, options) =>
            runner.settle(id, request, verdict, { ...options, ...given }),
          );
        },
      ),
    );

  withAttach(decision("reply", "answer a run's question, or continue a finished run"))
    .argument("<text>", "your words")
    .action(
      action(async (project, flags: Flags & AttachFlags, id: string, text: string) => {
        const files = await Promise.all((flags.attach ?? []).map(readAttachment));
        return decideAndFollow(project, { ...flags, id }, (runner, options) =>
          runner.reply(id, text, { ...options, files }),
        );
      }),
    );

  command("resume", "continue a run that was interrupted or killed, or whose model failed").action(
    action((project, flags: Flags, id: string) =>
      follow(project, { ...flags, id }, (runner, options) => runner.resume(id, options)),
    ),
  );

  command("cancel", "end a run for good").action(
    action(async (project, flags: Flags, id: string) =>
      printOutcome(await (await runnerFor(project, flags)).cancel(id), flags),
    ),
  );
}

/** Wrapped, since Commander takes a `null` for an option that was given no value. */
function json(text: string): { value: Json } {
  const value = parseJson(text);
  if (value !== undefined) return { value };
  throw new InvalidArgumentError('It must be JSON, such as {"id": "P7"}. Put text in double quotes.');
}

function jsonObject(text: string): JsonObject {
  const value = parseJson(text);
  if (isObject(value)) return value;
  throw new InvalidArgumentError('It must be a JSON object, such as {"item": "milk"}.');
}
