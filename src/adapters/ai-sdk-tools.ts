// Tools written for the AI SDK, as Surefoot's.

import { CONTRACT_KEYS, type Contract } from "../core/contracts.js";
import { SurefootError } from "../core/errors.js";
import { type JsonObject, textOf, toJson } from "../core/json.js";
import { type CallOptions, type Tool, tool } from "../core/tool.js";

/** What `tool()` of the `ai` package makes, in version 5, 6 or 7. Keys of a contract may stand beside its own. */
export type AiSdkTool = Contract<never> & {
  description?: unknown;
  inputSchema?: unknown;
  execute?: (input: never, options: never) => unknown;
  needsApproval?: unknown;
  toModelOutput?: unknown;
};

export function fromAiSdk(name: string, given: AiSdkTool): Tool {
  const { description, inputSchema, execute, needsApproval } = given;
  if (typeof execute !== "function") {
    throw new SurefootError("config", `The tool "${name}" has no execute function, so Surefoot cannot run it.`);
  }
  const contract: Contract = Object.fromEntries(
    CONTRACT_KEYS.filter((key) => key in given).map((key) => [key, (given as Contract)[key]]),
  );
  const approval =
    typeof needsApproval === "function"
      ? (args: JsonObject) => needsApproval(args, { toolCallId: "", messages: [] })
      : needsApproval === true || undefined;
  return tool({
    name,
    description: typeof description === "string" ? description : undefined,
    input: inputSchema as object | undefined,
    approval,
    ...contract,
    async run(args, options) {
      const { signal, idempotencyKey: toolCallId, input } = options;
      const sdk = { toolCallId, messages: [], abortSignal: signal, context: input, experimental_context: input };
      const output = await runAiSdkTool(given, args, sdk, options);
      if (!given.toModelOutput) return output;
      const failure = await showModelOutput(given, { toolCallId, input: args, output }, options);
      if (failure !== undefined) throw new Error(failure);
      return output;
    },
  });
}

export async function runAiSdkTool(given: AiSdkTool, args: unknown, sdk: object, { progress }: CallOptions) {
  const result = await given.execute?.(args as never, sdk as never);
  if (!isAsyncIterable(result)) return result;
  // All but the last of what such a tool yields is preliminary.
  let last: unknown;
  for await (last of result) progress();
  return last;
}

type OutputPart = { type: string; text?: string; mediaType?: string; data?: string | { data?: unknown } };

/** Gives the reason, if the tool says there that the call failed. */
export async function showModelOutput(
  given: AiSdkTool,
  call: object,
  { attach, showModel }: Pick<CallOptions, "attach" | "showModel">,
): Promise<string | undefined> {
  try {
    const { type, value, reason } = await (given.toModelOutput as (call: object) => Promise<Record<string, unknown>>)(
      call,
    );
    if (type === "error-text" || type === "error-json") return textOf(toJson(value));
    if (type !== "content") return void showModel?.(textOf(toJson(value ?? reason)));
    const texts = (value as OutputPart[]).flatMap(({ type: kind, text, mediaType, data }) => {
      const bytes = typeof data === "object" ? data.data : data;
      if (!mediaType || !(typeof bytes === "string" || bytes instanceof Uint8Array)) return text ?? `[${kind}]`;
      attach({ mediaType, data: typeof bytes === "string" ? bytes : Buffer.from(bytes).toString("base64") });
      return [];
    });
    showModel?.(texts.join("\n"));
  } catch {
    // The call has done its work, and its raw result may hold what the model must not see.
    showModel?.("The call succeeded, but its toModelOutput failed, so its result cannot be shown.");
  }
  return undefined;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
