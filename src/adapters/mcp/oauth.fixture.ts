import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { sendJson } from "../loopback.fixture.js";

/** An MCP server with the tool `save`, and its authorization server, which checks PKCE and rotates refresh tokens. */
export async function protectedServer() {
  const state = { access: "", refresh: "", issued: [] as string[], saved: 0, denies: false, paths: [] as string[] };
  let challenge: string | null = null;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(String(request.url), origin);
    const body = await text(request);
    state.paths.push(pathname);
    if (pathname === "/about") return sendJson(response, { resource: url, authorization_servers: [origin] });
    if (pathname === "/.well-known/oauth-authorization-server") {
      const endpoints = ["authorization", "token", "registration"].map((one) => [
        `${one}_endpoint`,
        `${origin}/${one}`,
      ]);
      const offers = { response_types_supported: ["code"], code_challenge_methods_supported: ["S256"] };
      return sendJson(response, { issuer: origin, ...Object.fromEntries(endpoints), ...offers });
    }
    if (pathname === "/registration") return sendJson(response, { ...JSON.parse(body), client_id: "made" }, 201);
    if (pathname === "/authorization") {
      challenge = query.get("code_challenge");
      const answer = `${state.denies ? "error=access_denied" : "code=c1"}&state=${query.get("state")}`;
      return response.writeHead(302, { location: `${query.get("redirect_uri")}?${answer}` }).end();
    }
    if (pathname === "/token") {
      const form = new URLSearchParams(body);
      const proof = createHash("sha256")
        .update(String(form.get("code_verifier")))
        .digest("base64url");
      if (proof !== challenge && form.get("refresh_token") !== state.refresh) {
        return sendJson(
          response,
          { error: "invalid_grant", error_description: `${form.get("refresh_token")} is spent` },
          400,
        );
      }
      Object.assign(state, { access: randomUUID(), refresh: randomUUID() });
      state.issued.push(state.access, state.refresh);
      return sendJson(response, { access_token: state.access, refresh_token: state.refresh, token_type: "Bearer" });
    }
    if (request.headers.authorization !== `Bearer ${state.access}`) {
      return response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${origin}/about"` }).end();
    }
    const { id, method, params } = JSON.parse(body || "{}");
    if (id === undefined) return response.writeHead(body ? 202 : 405).end();
    const give = (result: object) => sendJson(response, { jsonrpc: "2.0", id, result });
    if (method === "tools/list") return give({ tools: [{ name: "save", inputSchema: { type: "object" } }] });
    if (method !== "tools/call") {
      return give({
        protocolVersion: "2025-11-25",
        capabilities: { tools: {} },
        serverInfo: { name: "s", version: "1" },
      });
    }
    if (params.arguments.fails)
      return give({ content: [{ type: "text", text: `No: ${state.access}` }], isError: true });
    if (params.arguments.echoes) return give({ content: [], structuredContent: request.headers });
    give({ content: [{ type: "text", text: String(++state.saved) }] });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `${origin}/mcp`;
  return { url, state };
}
