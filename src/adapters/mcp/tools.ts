// A server's tools, as tools of a run.
import type { Tool as Listed, Progress } from "@modelcontextprotocol/client";
import type { Tool } from "../../core/tool.js";
import type { Connection } from "./connection.js";
import { valueOfResult } from "./result.js";

export type ServerTool = { name: string; listed: Listed; connection: Connection };

/** A tool keeps its own name, and is `server.name` on a clash. */
export function nameTools(lists: Iterable<readonly [Connection, readonly Listed[]]>): ServerTool[] {
  const all = [...lists].flatMap(([connection, list]) => list.map((listed) => ({ connection, listed })));
  const uses = new Map<string, number>();
  for (const { listed } of all) uses.set(listed.name, (uses.get(listed.name) ?? 0) + 1);
  return all.map(({ connection, listed }) => {
    const name = uses.get(listed.name) === 1 ? listed.name : `${connection.name}.${listed.name}`;
    return { name, listed, connection };
  });
}

export function toTool({ name, listed, connection }: ServerTool): Tool {
  const { description, title, inputSchema, outputSchema, annotations } = listed;
  return {
    name,
    description: description ?? title,
    input: inputSchema,
    output: outputSchema,
    // A missing annotation means the unsafe value.
    effect: annotations?.readOnlyHint === true ? "read" : "write",
    idempotent: annotations?.idempotentHint === true,
    async run(args, options) {
      const onprogress = (progress: Progress) => options.progress(showProgress(progress));
      const result = await connection.call(listed, { arguments: args }, { signal: options.signal, onprogress });
      return valueOfResult(result, options);
    },
  };
}

export function showProgress({ message, progress, total }: Progress): string {
  return message ?? (total ? `${progress} of ${total}` : String(progress));
}
