// What a program's writer is told. All of it comes from the tools' definitions, and nothing from their results.
import { showPattern } from "../../core/facts.js";
import { isObject } from "../../core/json.js";
import { schemaProperties } from "../../core/schema.js";
import { showType } from "../../core/show.js";
import { type ReadyTool, showPreconditions } from "../../core/toolbox.js";
import { programName } from "../../languages/program/names.js";
import { showResultType } from "../../languages/program/result-types.js";
import type { Settings } from "./index.js";

export function writeSystemPrompt(
  tools: readonly ReadyTool[],
  functions: Settings["functions"],
  turns: number,
): string {
  const provided = Object.entries(functions).map(
    ([name, { description }]) => `// ${description ?? "A pure function."}\n${name}(...args)`,
  );
  return `Write a JavaScript program that reaches the user's goal. You will not see any result, so the program must handle results itself.
Use top-level await, and return the answer. There are no imports, classes, timers or network. \`input\` holds the run's input.
A tool throws when it fails. You may call a helper function without defining it, and will be asked for it later.

${[...tools.map(showSignature), ...provided].join("\n")}
// A model's judgement, only where code cannot decide. Gives text, or JSON that fits the JSON Schema.
// Each ask is a model call, and the whole run may make only ${turns}. So ask once about a whole list, not once for each item.
await ask(question, data, schema?)
// Awaits test(). If it is false, awaits recover() and tests again.
await ensure(test, recover)

Reply with the program alone, in one block like this, but with the real tools:
\`\`\`js
const days = await post.daysLate({ parcel: "A1" });
if (days > 2) await post.refund({ parcel: "A1" });
return days;
\`\`\``;
}

function showSignature(tool: ReadyTool): string {
  const { description, trusted, expect } = tool.definition;
  const { json } = tool.schema;
  const params = Object.entries(schemaProperties(json, json)).flatMap(([name, schema]) =>
    isObject(schema) && typeof schema.description === "string" ? [`${name}: ${schema.description}`] : [],
  );
  const requires = showPreconditions(tool);
  const notes = [
    description,
    ...params,
    tool.output && `Returns: ${showResultType(tool.output)}`,
    requires.length > 0 && `Requires: ${requires.join(", ")}.`,
    tool.ensures.length > 0 && `Ensures: ${tool.ensures.map(showPattern).join(", ")}.`,
    expect && `Fails unless: ${expect}`,
    trusted?.length &&
      `Take "${trusted.join('" and "')}" from the user's words or input. From a result it needs approval.`,
  ];
  const comments = notes.flatMap((note) => (note ? [`// ${note.replace(/\s+/g, " ")}\n`] : []));
  const call = `await ${programName(tool)}(${showType(json)})`;
  // A small model copies these lines, and would otherwise drop what it reads.
  return `${comments.join("")}${tool.writes ? `${call} // writes` : `const result = ${call}`}`;
}
