// tau-bench's retail shop as an MCP server on stdio: node shop-server.mjs TOOLS.json SHOP.json
import { readFileSync, writeFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { isWrite } from "../tau/data.mjs";
import { retailTools } from "../tau/retail-tools.mjs";

const [schemaFile, shopFile] = process.argv.slice(2);
const [schemas, shop] = [schemaFile, shopFile].map((file) => JSON.parse(readFileSync(file, "utf8")));
const tools = retailTools(shop);
const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });

server.setRequestHandler("tools/list", () => ({
  tools: schemas.map(({ name, description, parameters }) => ({
    name,
    description,
    inputSchema: parameters,
    annotations: { readOnlyHint: !isWrite(name) },
  })),
}));

server.setRequestHandler("tools/call", ({ params }) => {
  try {
    const value = tools[params.name](params.arguments);
    if (isWrite(params.name)) writeFileSync(shopFile, JSON.stringify(shop));
    return { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }] };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: error.message }] };
  }
});

await server.connect(new StdioServerTransport());
