// `serve`: the gateway, an MCP server in front of the config's servers and tools.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCapabilities } from "@modelcontextprotocol/server";
import { type Command, InvalidArgumentError } from "commander";
import type { McpServer } from "../adapters/mcp/connection.js";
import { SurefootError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { Gateway } from "../integrations/gateway/gateway.js";
import type { Project } from "../project/project.js";
import { action } from "./action.js";
import { portNumber, withInput } from "./flags.js";
import { tell } from "./terminal.js";

type Flags = {
  port?: number;
  host?: string;
  id?: string;
  input?: JsonObject;
  ask?: boolean;
  plans?: boolean;
  wait: number;
};

/** Opens the gateway, once. */
type Open = (capabilities: ClientCapabilities) => Promise<Gateway>;

/** A client speaks at once. Without one, the config is still checked after this long. */
const SILENCE_MILLISECONDS = 1000;

export function register(program: Command): void {
  const writeProtocol = process.stdout.write.bind(process.stdout);
  withInput(program.command("serve"))
    .description("guard any assistant: serve the config's tools over MCP, through the gate and the journal")
    .option(
      "--port <number>",
      "serve Streamable HTTP, not standard input and output; 0 takes any free port",
      portNumber,
    )
    .option("--host <address>", "with --port (default: 127.0.0.1); any other needs SUREFOOT_TOKEN")
    .option("--id <run>", "the run of each call that names none, also after a restart")
    .option("--ask", "make every write wait for approval")
    .option("--wait <seconds>", "how long a call waits for approval from outside its client", seconds, 45)
    .option("--plans", "add the tools run_plan, run_program and receipt")
    // What a config module or its tools print must not reach the client.
    .hook("preAction", () => {
      process.stdout.write = process.stderr.write.bind(process.stderr);
    })
    .action(action<Flags>((project, flags) => serve(project, flags, writeProtocol)));
}

async function serve(project: Project, flags: Flags, writeProtocol: typeof process.stdout.write): Promise<number> {
  const { port, host, id, input, ask, plans, wait } = flags;
  if (id !== undefined) (await import("../runtime/execution/runs.js")).checkId(id);
  if (host !== undefined && port === undefined) throw new SurefootError("usage", "--host needs --port.");
  const policy = project.policy;
  if (!policy)
    throw new SurefootError(
      "config",
      "There is no config to serve. Name one with --config, or write one with: surefoot init --from FILE",
    );
  const servers = markServers(policy.servers);
  let opened: Promise<Gateway> | undefined;
  const stopped = new AbortController();
  const open: Open = (capabilities) => {
    opened ??= Promise.all([import("../integrations/gateway/gateway.js"), project.journal()]).then(
      ([{ Gateway }, journal]) => {
        const warn = (text: string) => tell(`surefoot: ${text}`);
        return Gateway.open({
          ...policy,
          servers,
          journal,
          input,
          ask,
          plans,
          waitSeconds: wait,
          capabilities,
          warn,
          signal: stopped.signal,
        });
      },
    );
    return opened;
  };
  const signalled = new Promise<void>((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  try {
    await (port === undefined
      ? overStdio(open, id, writeProtocol, signalled)
      : overHttp(open, { host, port, id }, signalled));
  } finally {
    stopped.abort();
    await opened?.then(
      (gateway) => gateway.close(),
      () => {},
    );
  }
  return 0;
}

/** An assistant's own file may list this very gateway, which would start itself without end. So each server gets a mark. */
function markServers(servers: Record<string, McpServer> = {}): Record<string, McpServer> {
  const commands = Object.values(servers).map((server) => "command" in server && [server.command, server.args]);
  const mark = createHash("sha256").update(JSON.stringify(commands)).digest("hex").slice(0, 12);
  const above = process.env.SUREFOOT_GATEWAYS ?? "";
  if (above.includes(mark)) throw new SurefootError("config", "The config lists this gateway as one of its servers.");
  const marked = (server: McpServer) =>
    "url" in server ? server : { ...server, env: { ...server.env, SUREFOOT_GATEWAYS: `${above}${mark};` } };
  return Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, marked(server)]));
}

async function overStdio(
  open: Open,
  id: string | undefined,
  write: typeof process.stdout.write,
  signalled: Promise<void>,
) {
  const [{ LineTransport }, { serveConnection }] = await Promise.all([
    import("../integrations/gateway/stdio.js"),
    import("../integrations/gateway/connection.js"),
  ]);
  const { newId } = await import("../runtime/execution/runner.js");
  const transport = new LineTransport(process.stdin, write);
  const served = serveConnection(transport, open, id ?? newId());
  const untilClientLeaves = async () => {
    await Promise.race([transport.ended, sleep(SILENCE_MILLISECONDS)]);
    const gateway = await served.gateway();
    await transport.ended;
    // A write in flight is left to finish, since cutting it off would make it uncertain.
    gateway.stopWaiting();
    await served.drained();
    await gateway.idle();
  };
  await Promise.race([untilClientLeaves(), signalled]).finally(() => served.close());
}

async function overHttp(
  open: Open,
  { host = "127.0.0.1", ...rest }: { host?: string; port: number; id?: string },
  signalled: Promise<void>,
) {
  const { serveHttp } = await import("../integrations/gateway/http.js");
  // The servers are shared by all clients, so they are told of all that any client may be able to do.
  const gateway = () => open({ elicitation: {}, sampling: {} });
  const { url, close } = await serveHttp(gateway, { ...rest, host, token: process.env.SUREFOOT_TOKEN || undefined });
  tell(`Serving MCP at ${url}`);
  await Promise.race([gateway().then(() => signalled), signalled]).finally(close);
}

function seconds(text: string): number {
  if (/^\d{1,5}(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds below 100000.");
}
