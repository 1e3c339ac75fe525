// Each provider's HTTP API as its reference describes it: a reply that reasons and calls, then one that answers.
import type { Seen, Wire } from "../loopback.fixture.js";

export type Api = {
  path: RegExp;
  keyOf(request: Seen): unknown;
  isStream(request: Seen): boolean;
  /** The two replies, whole and as the events of a stream. */
  whole: [Wire, Wire];
  events: [Wire[], Wire[]];
  /** The history in a request, and what the second request must hold after the goal. */
  toMessages(body: Wire): Wire[];
  sentBack: Wire[];
  error(status: number, message: string): Wire;
  tooLong: string;
};

const ARGS = { item: "milk" };
const JSON_ARGS = JSON.stringify(ARGS);
const THOUGHT = "Count first.";
export const ANSWER = "One carton.";

function anthropic(): Api {
  const thinking = { type: "thinking", thinking: THOUGHT, signature: "c2lnbmVk" };
  const redacted = { type: "redacted_thinking", data: "b3BhcXVl" };
  const use = { type: "tool_use", id: "toolu_1", name: "fridge_count", input: ARGS };
  const usage = { input_tokens: 10, output_tokens: 5 };
  const message = (content: Wire[], stop_reason: string | null) => {
    return { id: "msg_1", type: "message", role: "assistant", model: "m", content, stop_reason, usage };
  };
  const block = (index: number, content_block: Wire, ...deltas: Wire[]) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const stream = (stop_reason: string, ...blocks: Wire[][]) => [
    { type: "message_start", message: message([], null) },
    { type: "ping" },
    ...blocks.flat(),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
  return {
    path: /^(\/v1)?\/messages$/,
    keyOf: ({ headers }) => headers["x-api-key"],
    isStream: ({ body }) => body.stream,
    whole: [message([thinking, redacted, use], "tool_use"), message([{ type: "text", text: ANSWER }], "end_turn")],
    events: [
      stream(
        "tool_use",
        block(
          0,
          { type: "thinking", thinking: "" },
          { type: "thinking_delta", thinking: THOUGHT },
          { type: "signature_delta", signature: thinking.signature },
        ),
        block(1, redacted),
        block(2, { ...use, input: {} }, { type: "input_json_delta", partial_json: JSON_ARGS }),
      ),
      stream("end_turn", block(0, { type: "text", text: "" }, { type: "text_delta", text: ANSWER })),
    ],
    toMessages: (body) => body.messages,
    sentBack: [
      { role: "assistant", content: [thinking, redacted, use] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content: "1" }] },
    ],
    error: (status, message) => {
      const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "invalid_request_error";
      return { type: "error", error: { type, message } };
    },
    tooLong: "prompt is too long: 200251 tokens > 200000 maximum",
  };
}

const openaiError = (_: number, message: string) => ({
  error: { message, type: "invalid_request_error", param: null, code: null },
});

function openai(): Api {
  const summary = [{ type: "summary_text", text: THOUGHT }];
  const reasoning = { type: "reasoning", id: "rs_1", summary, encrypted_content: "ZW5jcnlwdGVk" };
  const call = { type: "function_call", call_id: "call_1", name: "fridge_count", arguments: JSON_ARGS };
  const called = { ...call, id: "fc_1", status: "completed" };
  const content = [{ type: "output_text", text: ANSWER, annotations: [] }];
  const said = { type: "message", id: "msg_1", role: "assistant", status: "completed", content };
  const usage = { input_tokens: 10, output_tokens: 5 };
  const response = (...output: Wire[]) => ({
    id: "resp_1",
    object: "response",
    created_at: 1,
    model: "m",
    output,
    usage,
  });
  const item = (output_index: number, start: Wire, end: Wire, ...between: Wire[]) => [
    { type: "response.output_item.added", output_index, item: { ...end, ...start } },
    ...between.map((event) => ({ ...event, item_id: end.id, output_index })),
    { type: "response.output_item.done", output_index, item: end },
  ];
  const stream = (...items: Wire[][]) => [
    { type: "response.created", response: response() },
    ...items.flat(),
    { type: "response.completed", response: response(...items.map((events) => events.at(-1).item)) },
  ];
  return {
    path: /^\/responses$/,
    keyOf: ({ headers }) => headers.authorization?.replace(/^Bearer ?/, ""),
    isStream: ({ body }) => body.stream,
    whole: [response(reasoning, called), response(said)],
    events: [
      stream(
        item(
          0,
          { summary: [], encrypted_content: null },
          reasoning,
          { type: "response.reasoning_summary_part.added", summary_index: 0 },
          { type: "response.reasoning_summary_text.delta", summary_index: 0, delta: THOUGHT },
          { type: "response.reasoning_summary_part.done", summary_index: 0 },
        ),
        item(1, { arguments: "" }, called, { type: "response.function_call_arguments.delta", delta: JSON_ARGS }),
      ),
      stream(item(0, { content: [] }, said, { type: "response.output_text.delta", content_index: 0, delta: ANSWER })),
    ],
    toMessages: (body) => body.input,
    sentBack: [reasoning, call, { type: "function_call_output", call_id: "call_1", output: "1" }],
    error: openaiError,
    tooLong: "Your input exceeds the context window of this model. Please adjust your input and try again.",
  };
}

function google(): Api {
  const thought = { text: THOUGHT, thought: true };
  const call = { functionCall: { name: "fridge_count", args: ARGS }, thoughtSignature: "c2lnbmVk" };
  const reply = (parts: Wire[], finishReason?: string) => ({
    candidates: [{ content: { role: "model", parts }, finishReason, index: 0 }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 },
  });
  return {
    path: /^\/models\/[\w.-]+:(generateContent|streamGenerateContent\?alt=sse)$/,
    keyOf: ({ headers }) => headers["x-goog-api-key"],
    isStream: ({ url }) => url.includes("stream"),
    whole: [reply([thought, call], "STOP"), reply([{ text: ANSWER }], "STOP")],
    events: [[reply([thought]), reply([call], "STOP")], [reply([{ text: ANSWER }], "STOP")]],
    toMessages: (body) => body.contents,
    sentBack: [
      { role: "model", parts: [thought, call] },
      { role: "user", parts: [{ functionResponse: { name: "fridge_count" } }] },
    ],
    error: (code, message) => ({ error: { code, message, status: "INVALID_ARGUMENT" } }),
    tooLong: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
  };
}

function chatCompletions(): Api {
  const call = { id: "call_1", type: "function", function: { name: "fridge_count", arguments: JSON_ARGS } };
  const calling = { role: "assistant", reasoning_content: THOUGHT, tool_calls: [call] };
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
  const reply = (choice: Wire) => ({ id: "c1", created: 1, model: "m", choices: [{ index: 0, ...choice }] });
  const stream = (finish_reason: string, ...deltas: Wire[]) => [
    ...deltas.map((delta) => reply({ delta })),
    reply({ delta: {}, finish_reason }),
    { choices: [], usage },
  ];
  const piece = (part: Wire) => ({ tool_calls: [{ index: 0, ...part }] });
  return {
    path: /^\/chat\/completions$/,
    keyOf: ({ headers }) => headers.authorization?.replace(/^Bearer ?/, ""),
    isStream: ({ body }) => body.stream,
    whole: [
      { ...reply({ message: calling, finish_reason: "tool_calls" }), usage },
      { ...reply({ message: { role: "assistant", content: ANSWER }, finish_reason: "stop" }), usage },
    ],
    events: [
      stream(
        "tool_calls",
        { role: "assistant", reasoning_content: THOUGHT },
        piece({ ...call, function: { name: "fridge_count", arguments: "" } }),
        piece({ function: { arguments: JSON_ARGS } }),
      ),
      stream("stop", { content: ANSWER }),
    ],
    toMessages: (body) => body.messages,
    sentBack: [calling, { role: "tool", tool_call_id: "call_1", content: "1" }],
    error: openaiError,
    tooLong: "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.",
  };
}

export const APIS = { anthropic: anthropic(), openai: openai(), google: google(), compatible: chatCompletions() };
