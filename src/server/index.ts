// The web app's server.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { errorMessage, SurefootError } from "../core/errors.js";
import { STRATEGY_NAMES } from "../project/recipe.js";
import { Reader } from "../views/reader.js";
import { bearerOnly, ownOriginOnly, strictHeaders } from "./access.js";
import { respondWithFault } from "./faults.js";
import type { Host } from "./host.js";
import { Jobs } from "./jobs.js";
import { lessonRoutes } from "./lessons.js";
import { planRoutes } from "./plans.js";
import { runActions } from "./run-actions.js";
import { runViews } from "./run-views.js";
import type { ProjectView } from "./views.js";

const APP = fileURLToPath(new URL("../../dist/web", import.meta.url));

export type Serving = { url: string; token: string; close(): Promise<void> };

export async function startServer(host: Host, port: number): Promise<Serving> {
  const token = randomBytes(24).toString("base64url");
  const jobs = new Jobs();
  const server = serve({
    fetch: createApp(host, token, jobs).fetch,
    hostname: "127.0.0.1",
    port,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server, "listening").catch((cause) => {
    const why = cause.code === "EADDRINUSE" ? "it is in use" : errorMessage(cause);
    throw new SurefootError("usage", `Cannot listen on port ${port}: ${why}. With --port 0 any free port is taken.`, {
      cause,
    });
  });
  return {
    // A browser never sends the fragment, so the token reaches no log.
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#token=${token}`,
    token,
    async close() {
      server.close();
      server.closeAllConnections();
      await jobs.interrupt();
    },
  };
}

function createApp(host: Host, token: string, jobs: Jobs): Hono {
  const reader = new Reader(host.journal);
  return new Hono()
    .use(strictHeaders, ownOriginOnly)
    .use("/api/*", bearerOnly(token))
    .get("/api/project", (c) =>
      c.json({
        name: basename(host.folder),
        strategies: STRATEGY_NAMES,
        requireName: host.requireName,
      } satisfies ProjectView),
    )
    .route("/api/runs", runViews(host, reader, jobs))
    .route("/api/runs", runActions(host, reader, jobs))
    .route("/api/lessons", lessonRoutes(host.journal.lessons))
    .route("/api", planRoutes(host, reader))
    .get("/", async (c) => {
      const page = await readFile(join(APP, "index.html"), "utf8");
      return c.html(page.replaceAll("NONCE", c.get("secureHeadersNonce") ?? ""), 200, { "Cache-Control": "no-store" });
    })
    .get("/assets/*", serveStatic({ root: APP }))
    .get("/icon.svg", serveStatic({ root: APP }))
    .notFound((c) => respondWithFault(new SurefootError("not-found", "There is no such address."), c))
    .onError(respondWithFault);
}
