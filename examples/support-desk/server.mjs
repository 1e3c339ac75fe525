// Serves the routes, and the page through Vite's development server.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { createServer } from "vite";
import { openDesk } from "./desk.mjs";
import { routes } from "./routes.mjs";
import { openShop } from "./shop.mjs";

const USERS = [
  { name: "c1", role: "customer" },
  { name: "c2", role: "customer" },
  { name: "supervisor", role: "supervisor" },
];

export async function serve({ port, journal, ...options }) {
  const shop = openShop();
  const desk = openDesk({ shop, journal, ...options });
  // Stands in for the app's own sign-in: each user gets a link that holds a token.
  const users = new Map(USERS.map((user) => [randomUUID(), user]));
  const signedIn = (request) => users.get(request.headers.get("authorization")?.replace("Bearer ", ""));
  const api = getRequestListener(routes({ desk, shop, journal, signedIn }).fetch);

  const root = fileURLToPath(new URL("page", import.meta.url));
  const server = await createServer({
    configFile: false,
    root,
    logLevel: "warn",
    esbuild: { jsx: "automatic" },
    // Without `fs.allow`, Vite serves every file of the project, and so every customer's orders.
    server: { host: "127.0.0.1", port, cors: false, fs: { allow: [root] } },
    plugins: [{ name: "api", configureServer: ({ middlewares }) => void middlewares.use("/api", api) }],
  });
  const [url] = (await server.listen()).resolvedUrls.local;
  const links = Object.fromEntries([...users].map(([token, { name }]) => [name, `${url}#${token}`]));
  return { links, close: () => server.close() };
}
