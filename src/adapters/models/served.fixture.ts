// A loopback provider that gives scripted streams, and an agent with one write to try on it.
import type { ServerResponse } from "node:http";
import { z } from "zod";
import { agent, tool } from "../../index.js";
import { loopback, sendJson, type Wire } from "../loopback.fixture.js";
import { modelFrom } from "./index.js";

type Reply = Wire[] | ((response: ServerResponse, body: Wire) => unknown);

export function sendEvents(response: ServerResponse, events: Wire[]): ServerResponse {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
  return response;
}

/** Gives the replies in turn, and the last ever after. `bodies` are the requests. */
export async function served(replies: Reply[], settings: object = {}) {
  const bodies: Wire[] = [];
  const { origin } = await loopback(({ body }, response) => {
    const reply = replies[Math.min(bodies.push(body), replies.length) - 1];
    return typeof reply === "function" ? reply(response, body) : sendEvents(response, reply ?? []).end();
  });
  return { origin, bodies, model: await modelFrom({ name: "open-model", baseURL: origin, ...settings }, { env: {} }) };
}

export const refuse = (status: number, body: unknown) => (response: ServerResponse) => sendJson(response, body, status);

export const delta = (fields: Wire, finish_reason?: string | null) => ({ choices: [{ delta: fields, finish_reason }] });
export const usage = (counts: Wire = {}) => ({
  choices: [],
  usage: { prompt_tokens: 1000, completion_tokens: 100, ...counts },
});
export const says = (content: string, finish: string | null = "stop") => [delta({ content }, finish), usage()];

export function calls(args: object | string, finish: string | null = "tool_calls", more: Wire = {}, name = "purge") {
  const called = { name, arguments: typeof args === "string" ? args : JSON.stringify(args) };
  return [delta({ tool_calls: [{ index: 0, id: "abcdefghi", function: called, ...more }] }, finish), usage()];
}

const PURGE = z.object({ table: z.string(), where: z.string().optional() });

export function janitor(model: Wire, { input = PURGE as object, ...options }: Wire = {}) {
  const ran: unknown[] = [];
  const purge = tool({ name: "purge", input, run: (args) => ran.push(args) });
  return { ...agent({ model, tools: [purge], ...options }), ran };
}
