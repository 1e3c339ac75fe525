import {
  isJSONRPCRequest,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";

export type HttpServer = {
  url: string;
  headers?: Record<string, string>;
  /** `sse` is the older HTTP transport. It is the default for a URL that ends in `/sse`. */
  type?: "http" | "sse";
};

/** The `data` of the error that stands in for an answer that never came. No server can send it. */
export const CUT_SHORT = Symbol("cut short");

export function speaksSse({ url, type }: HttpServer): boolean {
  return type ? type === "sse" : /\/sse\/?$/.test(new URL(url).pathname);
}

export function httpTransport(server: HttpServer): Transport {
  const [url, options] = [new URL(server.url), { requestInit: { headers: server.headers } }];
  if (!speaksSse(server)) return new WatchedTransport(url, options);
  const transport = new SSEClientTransport(url, options);
  // Every answer comes down the one stream, so none can come once it has broken.
  transport.onerror = (error) => void (error instanceof SseError && transport.close());
  return transport;
}

/** Left alone, a request whose stream breaks would wait for its time-out. */
class WatchedTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message) || message.method !== "tools/call") return super.send(message, options);
    const error = { code: -32000, message: "the answer was cut short", data: CUT_SHORT };
    // The client ignores a second answer to a request, so this one counts only if no other came.
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
