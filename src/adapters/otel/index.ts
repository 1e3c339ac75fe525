// Spans by OpenTelemetry's conventions for generative AI.
import { type Attributes, type Span as OtelSpan, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { errorMessage } from "../../core/errors.js";
import type { Outcome } from "../../core/outcome.js";
import type { Span, Trace } from "../../core/trace.js";
import type { Invoked } from "../../runtime/gate/execute.js";
import type { Generated } from "../../runtime/model/generate.js";
import { inputContent, outputContent, toFinishReason } from "./content.js";

export type OtelOptions = {
  /** The agent's name in its spans. */
  name?: string;
  /** Whether spans hold goals, contexts, replies, arguments, results and the text of errors. */
  content?: boolean;
};

/** Where the AI SDK's name for a provider is not the conventions'. */
const PROVIDERS = new Map([
  ["google", "gcp.gemini"],
  ["vertex", "gcp.vertex_ai"],
  ["amazon-bedrock", "aws.bedrock"],
  ["azure", "azure.ai.openai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"],
]);

/** For an agent's or a guard's `trace`. Spans go to whichever OpenTelemetry SDK the process has registered. */
export function otel({ name, content = false }: OtelOptions = {}): Trace {
  const tracer = trace.getTracer("surefoot");
  const fail = (span: OtelSpan, type: string, message: string) =>
    span
      .setAttribute("error.type", type)
      .setStatus({ code: SpanStatusCode.ERROR, message: content ? message : undefined });

  return (what, work) => {
    const { title, ...options } = opening(what, name);
    return tracer.startActiveSpan(title, options, async (span) => {
      if (!span.isRecording()) return work();
      try {
        if (content) span.setAttributes(inputContent(what));
        const result = await work();
        const { attributes, failure } = closing(what, result);
        span.setAttributes(attributes);
        if (content) span.setAttributes(outputContent(what, result));
        if (failure) fail(span, ...failure);
        return result;
      } catch (error) {
        fail(span, error instanceof Error ? error.name : "_OTHER", errorMessage(error));
        throw error;
      } finally {
        span.end();
      }
    });
  };
}

function opening(what: Span, agent: string | undefined): { title: string; kind: SpanKind; attributes: Attributes } {
  const named = (operation: string, subject: string | undefined, kind: SpanKind, more: Attributes) => ({
    title: subject ? `${operation} ${subject}` : operation,
    kind,
    attributes: { "gen_ai.operation.name": operation, "gen_ai.conversation.id": what.run, ...more },
  });
  switch (what.kind) {
    case "run":
      return named("invoke_agent", agent, SpanKind.INTERNAL, { "gen_ai.agent.name": agent });
    case "ask": {
      const [provider = ""] = what.model.provider.split(".");
      return named("chat", what.model.modelId, SpanKind.CLIENT, {
        "gen_ai.provider.name": PROVIDERS.get(what.model.provider.includes("vertex") ? "vertex" : provider) ?? provider,
        "gen_ai.request.model": what.model.modelId,
      });
    }
    case "call":
      return named("execute_tool", what.tool, SpanKind.INTERNAL, {
        "gen_ai.tool.name": what.tool,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": what.key,
      });
  }
}

function closing(
  { kind }: Span,
  result: unknown,
): { attributes: Attributes; failure?: [type: string, message: string] } {
  switch (kind) {
    case "run": {
      const { status, reason, summary, calls, usage } = result as Outcome;
      const attributes = {
        "surefoot.status": status,
        "surefoot.reason": reason ?? undefined,
        "surefoot.run.cost": usage.cost,
        "surefoot.calls.refused": calls.filter((call) => call.status === "refused").length,
      };
      return { attributes, failure: status === "incomplete" ? [reason ?? "_OTHER", summary] : undefined };
    }
    case "ask": {
      const { usage, finishReason, cost } = result as Generated;
      const attributes = {
        "gen_ai.usage.input_tokens": usage.inputTokens.total,
        "gen_ai.usage.cache_read.input_tokens": usage.inputTokens.cacheRead,
        "gen_ai.usage.cache_creation.input_tokens": usage.inputTokens.cacheWrite,
        "gen_ai.usage.output_tokens": usage.outputTokens.total,
        "gen_ai.usage.reasoning.output_tokens": usage.outputTokens.reasoning,
        "surefoot.cost": cost,
        "gen_ai.response.finish_reasons": [toFinishReason(finishReason)],
      };
      return { attributes };
    }
    case "call": {
      const invoked = result as Invoked;
      if (invoked.status === "ok") return { attributes: {} };
      return {
        attributes: {},
        failure: [invoked.status === "error" ? "tool_error" : "uncertain", invoked.error ?? ""],
      };
    }
  }
}
