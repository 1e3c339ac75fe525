// Finds the calls and their results in messages of OpenAI (chat and Responses), Anthropic and the AI SDK.
// The forms share no names that clash, so one reader takes them all, and nothing has to guess which one a file is in.
import { deeperThan, isObject, type Json, type JsonObject, parseJson } from "../../core/json.js";
import type { LoggedCall } from "./conversation.js";

/** The message is in no known form. Skipping it could hide a call. */
export class UnknownForm extends Error {}

const MAX_DEPTH = 200;
const CALLS = /^(function_call|custom_tool_call|mcp_call|(server_|mcp_)?tool_use|tool-call)$/;
const RESULTS = /^(function_call_(output|result)|custom_tool_call_output|(\w+_)?tool_result|tool-(result|error))$/;
const TEXTS = /^(input_|output_)?text$/;
const EXTRAS = /^(cache_control|citations|annotations|_?meta|provider\w+)$/;
/** The states of a UI message's call that has not run. */
const NOT_RUN = /^(input-streaming|partial-call|approval-requested|approval-responded|output-denied)$/;

export function isMessage(value: Json): value is JsonObject {
  if (!isObject(value) || "messages" in value) return false;
  return typeof value.role === "string" || typeof value.type === "string";
}

export function readCalls(messages: readonly Json[]): LoggedCall[] {
  const reader = new Reader();
  for (const message of messages) reader.read(message);
  const hasRole = messages.some((message) => isObject(message) && "role" in message);
  if (reader.calls.size === 0 && messages.length > 0 && !hasRole) throw new UnknownForm("No message has a role.");
  return [...reader.calls];
}

class Reader {
  readonly calls = new Set<LoggedCall>();
  /** Some servers give no ids, or repeat them, so each id has a queue. */
  readonly #unanswered = new Map<string, LoggedCall[]>();
  #message = 0;
  #clock = 0;

  read(message: Json): void {
    this.#message += 1;
    this.#clock += 1;
    if (!isMessage(message)) throw new UnknownForm(`Message ${this.#message} has no role or type.`);
    const { role, content, parts, tool_calls, function_call, toolInvocations } = message;
    if (role === undefined) this.#part(message);
    else if (role === "function") this.#result(message.name, content, false);
    else if (role === "tool" && !objectsIn(content).some(({ type }) => /^tool[-_]/.test(String(type)))) {
      this.#result(message.tool_call_id, content, message.is_error === true || message.status === "error");
    } else this.#parts([...objectsIn(content), ...objectsIn(parts)]);
    for (const call of objectsIn(tool_calls)) {
      const named = [call.function, call.custom].find(isObject) ?? call;
      this.#call(call.id, named.name, named.arguments ?? named.input ?? named.args);
    }
    if (isObject(function_call)) this.#call(function_call.name, function_call.name, function_call.arguments);
    if (!parts) this.#parts(objectsIn(toolInvocations).map((one) => ({ type: "tool-invocation", ...one })));
  }

  #parts(parts: JsonObject[]): void {
    // One UI message holds many steps. Where their starts were not kept, each call counts as a step.
    const hasSteps = parts.some(({ type }) => type === "step-start");
    for (const part of parts) {
      if (part.type === "step-start") this.#clock += 1;
      const whole = isObject(part.toolInvocation) ? { type: "dynamic-tool", ...part.toolInvocation } : part;
      if (!("state" in whole && /^(tool-|dynamic-tool$)/.test(String(whole.type)))) this.#part(part);
      else {
        if (!hasSteps) this.#clock += 1;
        this.#callWithResult(whole);
      }
    }
  }

  #part(part: JsonObject): void {
    const { type } = part;
    if (typeof type !== "string") throw new UnknownForm(`Message ${this.#message} has a part with no type.`);
    const id = part.call_id ?? part.callId ?? part.toolCallId ?? part.tool_use_id ?? part.id;
    if (CALLS.test(type)) this.#call(id, part.toolName ?? part.name, part.arguments ?? part.input ?? part.args);
    if (type === "mcp_call") this.#result(id, part.error ?? part.output, Boolean(part.error));
    if (!RESULTS.test(type)) return;
    const failed = part.is_error === true || part.isError === true || type === "tool-error";
    const { output } = part;
    if (type !== "tool-result" || !isObject(output)) {
      this.#result(id, output ?? part.result ?? part.content ?? part.error, failed);
    } else if (output.type === "execution-denied") this.calls.delete(this.#take(id) as LoggedCall);
    else this.#result(id, "value" in output ? output.value : output, failed || /^error-/.test(String(output.type)));
  }

  #callWithResult(part: JsonObject): void {
    const { type, state, toolCallId } = part;
    if (NOT_RUN.test(String(state))) return;
    this.#call(toolCallId, part.toolName ?? String(type).slice("tool-".length), part.input ?? part.args);
    if (state === "output-error") this.#result(toolCallId, part.errorText, true);
    else if (state === "output-available" || state === "result")
      this.#result(toolCallId, part.output ?? part.result, false);
  }

  #call(id: Json | undefined, tool: Json | undefined, written: Json | undefined): void {
    if (typeof tool !== "string" || tool === "")
      throw new UnknownForm(`Message ${this.#message} has a call with no name.`);
    const args = typeof written === "string" ? parseJson(written.trim() || "{}") : (written ?? {});
    const call: LoggedCall = { tool, args: {}, message: this.#message, sent: this.#clock };
    if (isObject(args) && !deeperThan(args, MAX_DEPTH)) call.args = args;
    else call.garbled = true;
    this.calls.add(call);
    const queue = this.#unanswered.get(String(id ?? ""));
    // A call of an earlier message that never got its result must not take this one's.
    if (queue?.[0]?.sent === call.sent) queue.push(call);
    else this.#unanswered.set(String(id ?? ""), [call]);
  }

  #result(id: Json | undefined, output: Json | undefined, failed: boolean): void {
    const call = this.#take(id);
    if (!call) return;
    const value = unwrap(output ?? null);
    const isMcp = isObject(value) && objectsIn(value.content).some(isTextBlock) && !("id" in value);
    call.result = {
      at: this.#clock,
      value: isMcp ? (value.structuredContent ?? unwrap(value.content ?? null)) : value,
      failed: failed || (isObject(value) && value.isError === true),
    };
  }

  #take(id: Json | undefined): LoggedCall | undefined {
    return this.#unanswered.get(String(id ?? ""))?.shift();
  }
}

const objectsIn = (list: Json | undefined): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** The value that the tool returned: logs hold it as JSON text, often inside blocks of text. */
function unwrap(output: Json): Json {
  const texts = objectsIn(Array.isArray(output) ? output : [output]).filter(isTextBlock);
  const text = texts.length > 0 ? texts.map((block) => block.text).join("\n") : output;
  if (typeof text !== "string") return text;
  const value = parseJson(text);
  return value === undefined || deeperThan(value, MAX_DEPTH) ? text : value;
}

/** A record of the tool's own may have a `type` and a `text` too, but then it has more. */
function isTextBlock({ type, text, ...rest }: JsonObject): boolean {
  return TEXTS.test(String(type)) && typeof text === "string" && Object.keys(rest).every((key) => EXTRAS.test(key));
}
