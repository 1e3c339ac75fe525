// Tools written for the AI SDK, as Surefoot's.
import { SurefootError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { CONTRACT_KEYS, type Contract, type Tool, tool } from "../core/tool.js";

/** What `tool()` of the `ai` package makes, in version 5, 6 or 7. Keys of a contract may stand beside its own. */
export type AiSdkTool = Contract<never> & {
  description?: unknown;
  inputSchema?: unknown;
  execute?: (input: never, options: never) => unknown;
  needsApproval?: unknown;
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
    async run(args, { signal, idempotencyKey, input, progress }) {
      const context = { context: input, experimental_context: input };
      const options = { toolCallId: idempotencyKey, messages: [], abortSignal: signal, ...context };
      const result = await execute.call(given, args as never, options as never);
      if (!isAsyncIterable(result)) return result;
      // All but the last of what such a tool yields is preliminary.
      let last: unknown;
      for await (last of result) progress();
      return last;
    },
  });
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
