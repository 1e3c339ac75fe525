import type { ClientCapabilities, ServerContext } from "@modelcontextprotocol/server";

/** One request of a client, whatever carried it. */
export type Caller = {
  /** The id of the run that it belongs to. */
  run: string;
  request: ServerContext["mcpReq"];
  capabilities: ClientCapabilities;
  /** Whether it speaks MCP 2026-07-28, in which a server cannot ask a client anything in the middle of a request. */
  isModern: boolean;
  /** Tells, once the handler has returned, whether its reply went out. */
  replied(): Promise<boolean>;
};
