import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

// biome-ignore lint/suspicious/noExplicitAny: each test reads the wire format that it expects
export type Wire = any;
export type Seen = { url: string; method: string; headers: IncomingMessage["headers"]; body: Wire };

/** An HTTP server that lasts for one test, and keeps what it was sent. */
export async function loopback(handle: (request: Seen, response: ServerResponse) => unknown) {
  const seen: Seen[] = [];
  const server = createServer(async (request, response) => {
    const { url = "", method = "", headers } = request;
    const one = { url, method, headers, body: JSON.parse((await text(request)) || "{}") };
    seen.push(one);
    handle(one, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  onTestFinished(stop);
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, seen, stop };
}

export function sendJson(response: ServerResponse, body: unknown, status = 200, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
