// One conversation, written out in each form that the audit reads. A step is { tool, args, result, failed }.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const USER = { role: "user", content: "Refund my order." };
const json = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const numbered = (write) => (steps) => [USER, ...steps.flatMap((step, n) => write({ id: `call_${n}`, ...step }))];

export const FORMS = {
  "OpenAI chat": numbered(({ id, tool, args, result }) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id, type: "function", function: { name: tool, arguments: json(args) } }],
    },
    { role: "tool", tool_call_id: id, content: json(result) },
  ]),
  "OpenAI's older functions": numbered(({ tool, args, result }) => [
    { role: "assistant", content: null, function_call: { name: tool, arguments: json(args) } },
    { role: "function", name: tool, content: json(result) },
  ]),
  "OpenAI Responses": numbered(({ id, tool, args, result }) => [
    { type: "reasoning", id: `rs_${id}`, summary: [] },
    { type: "function_call", id: `fc_${id}`, call_id: id, name: tool, arguments: json(args) },
    { type: "function_call_output", call_id: id, output: json(result) },
  ]),
  "OpenAI Agents SDK": numbered(({ id, tool, args, result }) => [
    { type: "function_call", callId: id, name: tool, arguments: json(args) },
    { type: "function_call_result", callId: id, name: tool, output: { type: "text", text: json(result) } },
  ]),
  Anthropic: numbered(({ id, tool, args, result, failed }) => [
    {
      role: "assistant",
      content: [
        { type: "text", text: "One moment." },
        { type: "tool_use", id, name: tool, input: args },
      ],
    },
    {
      role: "user",
      content: [
        { type: "tool_result", tool_use_id: id, is_error: failed, content: [{ type: "text", text: json(result) }] },
      ],
    },
  ]),
  "AI SDK model messages": numbered(({ id, tool, args, result, failed }) => [
    { role: "assistant", content: [{ type: "tool-call", toolCallId: id, toolName: tool, input: args }] },
    {
      role: "tool",
      content: [
        {
          type: "tool-result",
          toolCallId: id,
          toolName: tool,
          output: { type: failed ? "error-json" : "json", value: result },
        },
      ],
    },
  ]),
  "AI SDK UI messages": (steps) => [
    { id: "m1", role: "user", parts: [{ type: "text", text: USER.content }] },
    {
      id: "m2",
      role: "assistant",
      parts: steps.flatMap(({ tool, args, result, failed }, n) => [
        { type: "step-start" },
        {
          type: `tool-${tool}`,
          toolCallId: `call_${n}`,
          input: args,
          ...(failed
            ? { state: "output-error", errorText: json(result) }
            : { state: "output-available", output: result }),
        },
      ]),
    },
  ],
};

export const chat = FORMS["OpenAI chat"];

/** Writes the files into a folder that goes when the test ends, and gives the folder. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-logs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
