// A bare MCP client, since loading the official one a thousand times would take most of the campaign's time.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";

const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "payer", version: "1" } };
const MODERN = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
let id = 0;

/** Each of these connects, and gives a function that calls a tool. That function throws once the gateway has gone. */
export async function overStdio(args, onStart) {
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
  onStart(child.pid);
  child.stdin.on("error", () => {});
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    return readReply(lines);
  };
  await send("initialize", HELLO);
  return (name, args) => send("tools/call", { name, arguments: args });
}

export async function overHttp(url, run, isModern) {
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "surefoot-run": run,
  };
  const send = async (method, params, more) => {
    const sent = request(url, { method: "POST", headers: { ...headers, ...more } });
    sent.on("error", () => {}).end(JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params }));
    const [response] = await once(sent, "response");
    if (method === "initialize") headers["mcp-session-id"] = response.headers["mcp-session-id"];
    let text = "";
    response.on("data", (chunk) => {
      text += chunk;
    });
    await once(response, "close").catch(() => {});
    return readReply((text.match(/\{.*/g) ?? []).values());
  };
  if (!isModern) await send("initialize", HELLO);
  return (name, args) => {
    const more = isModern && { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name };
    return send("tools/call", { name, arguments: args, ...(isModern && { _meta: MODERN }) }, more);
  };
}

async function readReply(lines) {
  for (;;) {
    const { value, done } = await lines.next();
    if (done) throw new Error("The gateway has gone.");
    const message = JSON.parse(value);
    if ("id" in message) return message.result ?? Promise.reject(new Error(message.error.message));
  }
}
