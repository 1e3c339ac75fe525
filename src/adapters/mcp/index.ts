// The tools of MCP servers, as tools of a run.
import type { Tool as Listed } from "@modelcontextprotocol/client";
import type { Tool } from "../../core/tool.js";
import { Connection, type McpOptions, type McpServer } from "./connection.js";
import { valueOfResult } from "./result.js";

export type { McpOptions, McpServer } from "./connection.js";

export type McpTools = {
  tools: Tool[];
  /** Ends every session, and every process that was started. */
  close(): Promise<void>;
};

/** Connects to all of the servers, or to none. A tool keeps its own name, and is `server.name` on a clash. */
export async function mcp(servers: Record<string, McpServer>, options: McpOptions = {}): Promise<McpTools> {
  const connections = Object.entries(servers).map(([name, server]) => new Connection(name, server, options));
  const close = async () => void (await Promise.all(connections.map((connection) => connection.close())));
  try {
    const lists = await Promise.all(
      connections.map(async (connection) => (await connection.list()).map((listed) => ({ connection, listed }))),
    );
    const uses = new Map<string, number>();
    for (const { listed } of lists.flat()) uses.set(listed.name, (uses.get(listed.name) ?? 0) + 1);
    const tools = lists.flat().map(({ connection, listed }) => {
      const name = uses.get(listed.name) === 1 ? listed.name : `${connection.name}.${listed.name}`;
      return toolOf(name, listed, connection);
    });
    return { tools, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function toolOf(name: string, listed: Listed, connection: Connection): Tool {
  const { description, title, inputSchema, annotations } = listed;
  return {
    name,
    description: description ?? title,
    input: inputSchema,
    // A missing annotation means the unsafe value.
    effect: annotations?.readOnlyHint === true ? "read" : "write",
    idempotent: annotations?.idempotentHint === true,
    run: async (args, options) => valueOfResult(await connection.call(listed, args, options), options.attach),
  };
}
