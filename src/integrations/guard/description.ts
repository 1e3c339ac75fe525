import { asList, type Policy } from "../../core/contracts.js";
import { readFact } from "../../core/facts.js";
import type { Tool } from "../../core/tool.js";

/** A tool's description with the messages of its rules. It reads them as written, since guard() cannot wait for them to compile. */
export function withMessages(description: unknown, { requires }: Tool, probes: Policy["probes"] = {}): unknown {
  const probeMessage = (rule: unknown) => {
    const name = typeof rule === "string" && readFact(rule)?.name;
    const [, probe] = Object.entries(probes).find(([fact]) => name && readFact(fact)?.name === name) ?? [];
    return typeof probe === "object" ? probe?.message : undefined;
  };
  const messages = asList(requires).flatMap(
    (one) => (typeof one === "object" ? (one.message ?? probeMessage(one.rule)) : probeMessage(one)) ?? [],
  );
  if (messages.length === 0) return description;
  const extend = (text: unknown) => `${text ?? ""} Rules, as a refusal would state them: ${messages.join(" ")}`.trim();
  // The AI SDK 7 also takes a function of the call's context.
  return typeof description === "function" ? (options: unknown) => extend(description(options)) : extend(description);
}
