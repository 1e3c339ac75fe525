// The gateway on a connection of one client's own, such as stdio. The connection is one run.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Gateway } from "./gateway.js";
import { GatewayServer, type Link } from "./protocol.js";

export type Served = {
  /** Opens the gateway, if no request has yet. */
  gateway(): Promise<Gateway>;
  /** Settles once each request so far has been answered or cancelled. */
  drained(): Promise<void>;
  close(): Promise<void>;
};

/** `open` gets what the client can do, so that the servers offer it the tools that they would offer it directly. */
export function serveConnection(
  transport: Transport,
  open: (capabilities: ClientCapabilities) => Promise<Gateway>,
  run: string,
): Served {
  const replies = new Replies();
  let server: GatewayServer | undefined;
  let capabilities: ClientCapabilities = {};
  let opened: Promise<Gateway> | undefined;
  const gateway = () => {
    opened ??= open(capabilities).then((one) => {
      one.listen((notification) => server?.tell(notification));
      return one;
    });
    return opened;
  };
  const link: Link = ({ mcpReq: { id } }) => ({ run, replied: () => replies.outcome(id) });

  function observe(message: JSONRPCMessage): void {
    if (!("method" in message)) return;
    const { method, params } = message;
    capabilities = Object(params?.capabilities ?? params?._meta?.[CLIENT_CAPABILITIES_META_KEY] ?? capabilities);
    if (method === "notifications/cancelled") replies.settle(params?.requestId as RequestId, false);
    else if (method === "subscriptions/listen") gateway().then((one) => one.watchAll(params), ignore);
    else if ("id" in message) replies.expect(message.id);
  }

  const wire: Transport = {
    start: () => transport.start(),
    close: () => transport.close(),
    async send(message, options) {
      const id = "method" in message ? undefined : message.id;
      await transport.send(message, options).then(
        () => replies.settle(id, true),
        () => replies.settle(id, false),
      );
      // The servers start only now, so that loading their client does not delay the first reply.
      gateway().catch(ignore);
    },
  };
  transport.onmessage = (message, extra) => {
    observe(message);
    wire.onmessage?.(message, extra);
  };
  transport.onclose = () => wire.onclose?.();
  const { close } = serveStdio(
    ({ era }) => {
      server = new GatewayServer(gateway, era, link);
      return server;
    },
    { transport: wire },
  );
  return { gateway, drained: () => replies.drained(), close };
}

const ignore = () => {};

/** The requests that have no reply yet. */
class Replies {
  readonly #open = new Map<RequestId | undefined, { sent: Promise<boolean>; settle(isSent: boolean): void }>();

  expect(id: RequestId): void {
    let settle: (isSent: boolean) => void = ignore;
    const sent = new Promise<boolean>((resolve) => {
      settle = resolve;
    });
    this.settle(id, false);
    this.#open.set(id, { sent, settle });
  }

  async outcome(id: RequestId): Promise<boolean> {
    return this.#open.get(id)?.sent ?? false;
  }

  settle(id: RequestId | undefined, isSent: boolean): void {
    this.#open.get(id)?.settle(isSent);
    this.#open.delete(id);
  }

  async drained(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ sent }) => sent));
  }
}
