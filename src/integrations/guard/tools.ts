// An app's tools as the gate's, such that each still gets what the AI SDK would have given it.
import { type AiSdkTool, fromAiSdk } from "../../adapters/ai-sdk-tools.js";
import { UncertainError } from "../../core/errors.js";
import { canonical, type Json, type JsonObject } from "../../core/json.js";
import { compileSchema } from "../../core/schema.js";
import { type Contract, type Tool, tool } from "../../core/tool.js";

export type SdkOptions = { toolCallId: string; messages?: unknown[]; abortSignal?: AbortSignal };

/** A call that the app's loop has made. `ended` is what the tool gave or threw, before the journal made it JSON. */
export type Live = {
  key: string;
  name: string;
  input: unknown;
  args: JsonObject;
  options: SdkOptions;
  ended?: { value: unknown } | { error: unknown };
};

/** `live` holds the calls at the gate by their keys. Any other call is a probe's. */
export async function gateTool(
  name: string,
  given: AiSdkTool,
  contract: Contract,
  live: Map<string, Live>,
): Promise<Tool> {
  // The tool's own needsApproval reads the SDK's messages and context, so the guard asks it directly.
  const plain = fromAiSdk(name, { ...given, needsApproval: undefined });
  return tool({
    ...plain,
    ...contract,
    input: plain.input && (await onceValidated(name, plain.input, live)),
    run(args, options) {
      const call = live.get(options.idempotencyKey.split(":").at(-1) as string);
      if (!call) return plain.run(args, options);
      const execute = (_: never, { abortSignal }: { abortSignal: AbortSignal }) => {
        const theirs = call.options.abortSignal;
        const signal = theirs ? AbortSignal.any([theirs, abortSignal]) : abortSignal;
        return given.execute?.(call.input as never, { ...call.options, abortSignal: signal } as never);
      };
      return watched(call, () => fromAiSdk(name, { execute }).run(args, options));
    },
  });
}

async function watched(call: Live, work: () => unknown): Promise<unknown> {
  call.options.abortSignal?.throwIfAborted();
  try {
    const value = await work();
    call.ended = { value };
    return value;
  } catch (error) {
    call.ended = { error };
    throw call.options.abortSignal?.aborted ? new UncertainError("The app aborted the call while it ran.") : error;
  }
}

/** What the SDK has parsed has been through the schema's transforms, and need not fit it a second time. */
async function onceValidated(name: string, input: object, live: Map<string, Live>): Promise<object> {
  if (!("~standard" in input) && typeof (input as { validate?: unknown }).validate !== "function") return input;
  const schema = await compileSchema(input);
  const isLive = (args: Json) =>
    [...live.values()].some((call) => call.name === name && canonical(call.args) === canonical(args));
  const validate = (value: Json) => (isLive(value) ? { value } : schema.validate(value));
  return { "~standard": { version: 1, vendor: "surefoot", validate, jsonSchema: { input: () => schema.json } } };
}
