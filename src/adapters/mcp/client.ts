// The official client refuses a whole list for one odd tool, and a write's result for one odd field. This one fixes them.
import {
  type CallToolResult,
  Client,
  type ClientOptions,
  isSpecType,
  type Tool as Listed,
  type Request,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { VERSION } from "../../core/version.js";

const MAX_PAGES = 1000;

/** The client's own logger writes to standard output, and may quote what an authorization server said. */
export const SILENT = { debug() {}, warn() {} };

const TOLERANT_RESULTS: Record<string, z.ZodType> = {
  "tools/list": z.looseObject({ tools: z.array(z.any()) }).transform(({ tools, nextCursor }) => ({
    tools: tools.filter((tool) => typeof tool?.name === "string" && tool.name !== "").map(mendTool),
    ...(typeof nextCursor === "string" && { nextCursor }),
  })),
  "tools/call": z.looseObject({}).transform((result) => mendResult(result as JsonObject)),
};

export class TolerantClient extends Client {
  constructor(options: ClientOptions) {
    super({ name: "surefoot", version: VERSION }, { listMaxPages: MAX_PAGES, logger: SILENT, ...options });
    // Under MCP 2026-07-28 the client would otherwise check these before our schemas see them.
    for (const method of Object.keys(TOLERANT_RESULTS)) this.acceptResultType(method, "complete");
  }

  override request(request: Request, ...rest: unknown[]): Promise<never> {
    const schema = TOLERANT_RESULTS[request.method];
    return Reflect.apply(super.request, this, schema ? [request, schema, rest[0]] : [request, ...rest]);
  }
}

/** The tool without the fields that MCP does not allow. A lost annotation means the unsafe value. */
function mendTool(tool: JsonObject): Listed {
  const bare = { name: String(tool.name), inputSchema: { type: "object" as const } };
  const keywords = Object.entries(isObject(tool.inputSchema) ? tool.inputSchema : {}).filter(([key, value]) =>
    isSpecType.Tool({ ...bare, inputSchema: { [key]: value, ...bare.inputSchema } }),
  );
  const fields = Object.entries(tool).filter(([key, value]) => isSpecType.Tool({ [key]: value, ...bare }));
  const inputSchema = { ...Object.fromEntries(keywords), ...bare.inputSchema };
  return { ...Object.fromEntries(fields), ...bare, inputSchema };
}

function mendResult({ content, structuredContent, isError, resultType: _, ...rest }: JsonObject): CallToolResult {
  return {
    ...rest,
    content: [content ?? []].flat().map(mendBlock),
    ...(structuredContent !== undefined && structuredContent !== null && { structuredContent }),
    ...(isError !== undefined && isError !== null && { isError: Boolean(isError) }),
  };
}

function mendBlock(block: Json): CallToolResult["content"][number] {
  if (isSpecType.ContentBlock(block)) return block as CallToolResult["content"][number];
  // Some servers write null for each field that they leave out.
  const filled = isObject(block) && Object.fromEntries(Object.entries(block).filter(([, value]) => value !== null));
  if (isSpecType.ContentBlock(filled)) return filled as CallToolResult["content"][number];
  return { type: "text", text: typeof block === "string" ? block : JSON.stringify(block) };
}
