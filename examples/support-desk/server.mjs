// The desk's routes, and its page through Vite.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { SurefootError } from "surefoot";
import { chat } from "surefoot/chat";
import { sqlite } from "surefoot/sqlite";
import { createServer } from "vite";
import { openDesk } from "./desk.mjs";

/** Stands in for the app's own sign-in. A customer approves nothing. */
const CUSTOMER = { name: "c1", input: { customer: "c1" }, mayApprove: () => false };

/** `folder` holds the journal. */
export async function serve({ model, port, folder }) {
  const journal = sqlite(join(folder, "runs.db"));
  const { desk, ordersOf } = openDesk({ model, journal });
  const route = chat(desk, { identify: () => CUSTOMER });
  const token = randomUUID();

  const api = new Hono()
    .all("/chat", (c) => route(c.req.raw))
    .get("/orders", (c) => c.json(ordersOf(CUSTOMER.name)))
    .use("/requests", bearerAuth({ token }))
    .get("/requests", async (c) => {
      const runs = await Promise.all(
        (await journal.list({ status: "paused", limit: 100 })).map(({ id }) => desk.show(id)),
      );
      const waiting = runs.flatMap(({ id, pending }) => pending.map((request) => ({ ...request, run: id })));
      return c.json(waiting.filter(({ kind }) => kind === "approval"));
    })
    .post("/requests", async (c) => {
      const { run, id, approved, args } = await c.req.json();
      const by = "supervisor";
      const { status } = await (approved ? desk.approve(run, id, { by, args }) : desk.deny(run, id, { by }));
      return c.json({ status });
    })
    .onError((error, c) => error.getResponse?.() ?? c.text(error.message, error instanceof SurefootError ? 409 : 500));

  const server = await createServer({
    configFile: false,
    root: fileURLToPath(new URL("page", import.meta.url)),
    logLevel: "warn",
    esbuild: { jsx: "automatic" },
    server: { host: "127.0.0.1", port, cors: false },
    plugins: [
      {
        name: "api",
        configureServer: ({ middlewares }) => void middlewares.use("/api", getRequestListener(api.fetch)),
      },
    ],
  });
  const [url] = (await server.listen()).resolvedUrls.local;
  return { url, supervisorUrl: `${url}#${token}`, close: () => server.close().then(() => journal.close()) };
}
