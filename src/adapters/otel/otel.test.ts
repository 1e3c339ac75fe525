import { context, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import * as conventions from "@opentelemetry/semantic-conventions/incubating";
import { afterEach, expect, test } from "vitest";
import { agent } from "../../agent.js";
import { tool } from "../../core/tool.js";
import { call, scripted } from "../../testing.js";
import { otel } from "./index.js";

function register() {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  return () => exporter.getFinishedSpans();
}

afterEach(() => {
  trace.disable();
  context.disable();
});

function desk(options, run = () => "secret result", more = {}) {
  const pay = tool({ name: "pay", input: { type: "object" }, run, ...more });
  return agent({
    model: scripted([call("pay", { to: "secret name" }), "secret answer"]),
    tools: [pay],
    trace: otel(options),
  });
}

const failing = () => Promise.reject(new Error("secret error"));

test("a run's span holds its asks and calls, and a call's holds the tool's own", async () => {
  const spans = register();
  await desk({ name: "desk" }, () => trace.getTracer("app").startSpan("POST").end()).run("Pay", { id: "r" });
  const resolveScopeName = (id) => spans().find((span) => span.spanContext().spanId === id)?.name;
  expect(spans().map(({ name, parentSpanContext }) => [name, resolveScopeName(parentSpanContext?.spanId)])).toEqual([
    ["chat scripted", "invoke_agent desk"],
    ["POST", "execute_tool pay"],
    ["execute_tool pay", "invoke_agent desk"],
    ["chat scripted", "invoke_agent desk"],
    ["invoke_agent desk", undefined],
  ]);
  expect(spans()[0]).toMatchObject({
    kind: SpanKind.CLIENT,
    attributes: {
      "gen_ai.conversation.id": "r",
      "gen_ai.usage.input_tokens": 1,
      "gen_ai.response.finish_reasons": ["tool_call"],
    },
  });
});

test("failures are marked, and no span holds content", async () => {
  const spans = register();
  await desk({}, failing).run("secret goal");
  await desk({}).run("secret goal");
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ attributes }) => attributes["error.type"])).toEqual(["tool_error", "unverified"]);
  expect(
    JSON.stringify(spans().map(({ name, attributes, status, events }) => [name, attributes, status, events])),
  ).not.toContain("secret");
});

test("content is recorded when asked for, under the conventions' names", async () => {
  const spans = register();
  await desk({ name: "desk", content: true }).run("secret goal");
  const [, paid, asked] = spans().map(({ attributes }) => attributes);
  expect(paid).toMatchObject({
    "gen_ai.tool.call.arguments": '{"to":"secret name"}',
    "gen_ai.tool.call.result": '"secret result"',
  });
  expect(JSON.parse(asked["gen_ai.input.messages"]).at(-1)).toEqual({
    role: "tool",
    parts: [{ type: "tool_call_response", id: "call_1_0", response: "secret result" }],
  });
  const names = spans().flatMap(({ attributes }) =>
    Object.keys(attributes).filter((name) => name.startsWith("gen_ai.")),
  );
  expect(names.filter((name) => !Object.values(conventions).includes(name))).toEqual([]);
});

test("what a resumed run replays has no span", async () => {
  const spans = register();
  const paying = desk({}, undefined, { approval: true });
  await paying.approve((await paying.run("Pay")).id);
  expect(spans().map(({ name }) => name.split(" ")[0])).toEqual([
    "chat",
    "invoke_agent",
    "execute_tool",
    "chat",
    "invoke_agent",
  ]);
});

test("with no SDK no content is even read", async () => {
  const args = { toJSON: () => expect.unreachable() };
  expect(await otel({ content: true })({ kind: "call", run: "r", key: "k", tool: "pay", args }, async () => 7)).toBe(7);
});

test.each([
  [{ scripted: { input: 1_000_000, output: 2_000_000 } }, 3, 3],
  [{}, undefined, undefined],
])("with the prices %j a call's span costs %s and the run's %s", async (prices, callCost, runCost) => {
  const spans = register();
  await agent({ model: scripted(["Hello."]), prices, trace: otel() }).run("Greet.");
  const [chat, run] = spans().map(({ attributes }) => attributes);
  expect([chat["surefoot.cost"], run["surefoot.run.cost"]]).toEqual([callCost, runCost]);
});
