import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { useState } from "react";
import type { PageView } from "../../../src/server/views";
import { query, useApi } from "../api";
import { Choice } from "../parts/choice";
import { Absent } from "../parts/notices";
import { Code } from "../parts/text";

/** A label and its text. */
export type Part = [string, string];

export function partOf(part: Exclude<LanguageModelV3Message["content"], string>[number]): Part {
  if (part.type === "text") return ["Text", part.text];
  if (part.type === "reasoning") return ["Reasoning", part.text];
  if (part.type === "file") return ["File", part.mediaType];
  if (part.type === "tool-call") return [`Call of ${part.toolName}`, JSON.stringify(part.input, null, 2)];
  if (part.type !== "tool-result") return [part.type, JSON.stringify(part, null, 2)];
  const { output } = part;
  const text = "value" in output && typeof output.value === "string" ? output.value : JSON.stringify(output, null, 2);
  return [`Result of ${part.toolName}`, text];
}

/** A model call that failed has no key, only the row of the stop that it caused. */
export function Page({ path, call }: { path: string; call: { key: string } | { row: number } }) {
  const [form, setForm] = useState("text");
  const { data, error } = useApi<PageView>(`${path}/page${query(call)}`);
  if (!data) return <Absent error={error} />;
  const parts = data.messages.flatMap(({ role, content }): Part[] =>
    typeof content === "string"
      ? [[role, content]]
      : content.map(partOf).map(([label, text]) => [label === "Text" ? role : `${role} · ${label}`, text]),
  );
  return (
    <div className="stack">
      <Choice
        label="Show the page as"
        value={form}
        onChange={setForm}
        options={[
          ["text", "Text"],
          ["json", "JSON"],
        ]}
      />
      <p className="hint">Tools on offer: {data.tools.join(", ") || "none"}</p>
      {form === "json" ? <Code>{JSON.stringify(data.messages, null, 2)}</Code> : <Parts parts={parts} />}
    </div>
  );
}

export function Parts({ parts }: { parts: Part[] }) {
  return parts.map(([label, text], n) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the journal only grows
    <div key={n} className="part">
      <h3>{label}</h3>
      <Code>{text}</Code>
    </div>
  ));
}
