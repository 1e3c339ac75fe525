import { fileURLToPath } from "node:url";
import type { JsonObject } from "../../core/json.js";
import type { Media, Tool } from "../../core/tool.js";

/** One of the official servers, over stdio. */
export function official(name: "filesystem" | "memory" | "everything", ...args: string[]) {
  const main = new URL(`../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url);
  return { command: process.execPath, args: [fileURLToPath(main), ...args] };
}

/** A server that ignores the end of its input and SIGTERM, logs to the wrong stream, and can be made to die. */
export const STUBBORN = `
process.on("SIGTERM", () => {});
setTimeout(() => process.exit(), 60_000);
console.log("starting\\n{}");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  const serverInfo = { name: "stubborn", version: "1" };
  if (method === "initialize") answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  if (method === "tools/list") answer({ tools: ["pid", "die"].map((name) => ({ name, inputSchema: { type: "object" } })) });
  if (params?.name === "pid") answer({ content: [{ type: "text", text: String(process.pid) }] });
  if (params?.name === "die") console.error("out of memory with " + process.env.TOKEN), process.exit(3);
});`;

/** Calls a tool as the gate would, and gives all that it reported. */
export async function use(tools: Tool[], name: string, args: JsonObject = {}, signal = new AbortController().signal) {
  const [media, progress]: [Media[], unknown[]] = [[], []];
  let shown: string | undefined;
  const tool = tools.find((one) => one.name === name);
  if (!tool) throw new Error(`No tool ${name}`);
  const value = await tool.run(args, {
    signal,
    idempotencyKey: "k",
    input: {},
    attach: (file) => media.push(file),
    showModel(text) {
      shown = text;
    },
    progress: (message) => progress.push(message),
  });
  return { value, media, progress, shown };
}
