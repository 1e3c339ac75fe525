import {
  type AuthProvider,
  type FetchLike,
  isJSONRPCRequest,
  type OAuthClientProvider,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { Lines } from "./lines.js";
import { readable } from "./messages.js";

export type HttpServer = {
  url: string;
  headers?: Record<string, string>;
  /** `sse` is the older HTTP transport. It is the default for a URL that ends in `/sse`. */
  type?: "http" | "sse";
  /** For `login`. Without a `clientId`, Surefoot registers itself with the authorization server. */
  oauth?: { clientId?: string; clientSecret?: string; scopes?: string[]; callbackPort?: number };
  /** One of the official client's providers, in place of what `login` stored. */
  authProvider?: AuthProvider | OAuthClientProvider;
};

/** The `data` of the error that stands in for an answer that never came. No server can send it. */
export const CUT_SHORT = Symbol("cut short");

export function speaksSse({ url, type }: HttpServer): boolean {
  return type ? type === "sse" : /\/sse\/?$/.test(new URL(url).pathname);
}

export function httpTransport(server: HttpServer, authProvider: HttpServer["authProvider"]): Transport {
  const [url, options] = [new URL(server.url), { requestInit: { headers: server.headers }, authProvider }];
  if (!speaksSse(server)) return new WatchedTransport(url, { ...options, fetch: fetchExactly });
  const transport = new SSEClientTransport(url, { ...options, fetch: fetchWithStatus });
  // Every answer comes down the one stream, so none can come once it has broken.
  transport.onerror = (error) => void (error instanceof SseError && transport.close());
  return transport;
}

/** Left alone, a request whose stream breaks would wait for its time-out. */
class WatchedTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (options?.onRequestStreamEnd || !isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: -32000, message: "the answer was cut short", data: CUT_SHORT };
    // The client ignores a second answer to a request, so this one counts only if no other came.
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

const fetchExactly: FetchLike = async (url, init) => {
  const response = await fetch(url, init);
  if (response.status !== 200 || !response.body) return response;
  if (!/event-stream/i.test(response.headers.get("content-type") ?? "")) {
    return Object.assign(response, { json: async () => JSON.parse(readable(await response.text())) });
  }
  return new Response(response.body.pipeThrough(markEvents()), response);
};

/** The older transport gives a refusal's status only inside a sentence. */
const fetchWithStatus: FetchLike = async (url, init) => {
  const response = await fetchExactly(url, init);
  const { status, statusText } = response;
  const isMessage = typeof init?.body === "string" && init.body.includes('"jsonrpc"');
  if (!isMessage || status < 400 || status === 401) return response;
  const data = { status, statusText, text: await response.text() };
  throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, data);
};

/** Marks the long numbers in each server-sent event, whose data may take several lines. */
function markEvents(): TransformStream<Uint8Array, Uint8Array> {
  const [lines, decoder] = [new Lines(), new TextDecoder()];
  const data: string[] = [];
  const rewrite = (line: string) => {
    if (line.startsWith("data:")) return void data.push(line.slice(5).trim());
    if (line.trim() !== "" || data.length === 0) return `${line}\n`;
    return `data: ${readable(data.splice(0).join(" "))}\n\n`;
  };
  return new TransformStream({
    transform(chunk, stream) {
      const text = lines.take(decoder.decode(chunk, { stream: true })).map(rewrite);
      stream.enqueue(Buffer.from(text.join("")));
    },
  });
}
