// The tools of MCP servers, as tools of a run.
import type { Tool } from "../../core/tool.js";
import { Connection, type McpOptions, type McpServer } from "./connection.js";
import { nameTools, toTool } from "./tools.js";

export type { McpOptions, McpServer } from "./connection.js";
export { login, logout } from "./login.js";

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
    const lists = await Promise.all(connections.map(async (one) => [one, await one.list()] as const));
    return { tools: nameTools(lists).map(toTool), close };
  } catch (error) {
    await close();
    throw error;
  }
}
