// Signing in to a server: the user's browser goes to its authorization server, and comes back to a loopback port.
import { randomUUID } from "node:crypto";
import { on, once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { auth, extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { SurefootError } from "../../core/errors.js";
import { hiding } from "../../core/secrets.js";
import { clip } from "../../core/show.js";
import { describeFailure } from "./failure.js";
import { type HttpServer, speaksSse } from "./http.js";
import { fetchForAuth, type Login, oauthProvider, StoredLogin } from "./oauth.js";

const WAIT_MINUTES = 5;

/** Signs in and stores the tokens. `open` shows the user the address to visit. */
export async function login(server: HttpServer, open: (url: URL) => void | Promise<void>): Promise<void> {
  const { clientId, clientSecret, scopes, callbackPort = 0 } = server.oauth ?? {};
  const stored = new StoredLogin(server);
  const client = clientId === undefined ? undefined : { client_id: clientId, client_secret: clientSecret };
  const made: Login = { redirectUrl: "", client };
  // Importing `node:http` loads all of Node's `fetch`, which a server on standard input never needs.
  const callback = (await import("node:http")).createServer();
  try {
    await once(callback.listen(callbackPort, "127.0.0.1"), "listening");
    made.redirectUrl = `http://127.0.0.1:${(callback.address() as AddressInfo).port}/callback`;
    const state = randomUUID();
    const answered = awaitCallback(callback, state);
    // `open` may itself wait for the browser to come back, and may fail first.
    answered.catch(() => {});
    const provider = { ...oauthProvider(made, open), state: () => state };
    const { resourceMetadataUrl, scope } = await fetchChallenge(server);
    const options = { serverUrl: server.url, resourceMetadataUrl, fetchFn: fetchForAuth };
    await auth(provider, { ...options, scope: scopes?.join(" ") || scope });
    const answer = await answered;
    const authorizationCode = answer.get("code");
    if (!authorizationCode) throw new Error(`the authorization server said ${answer.get("error")}`);
    await auth(provider, { ...options, authorizationCode, iss: answer.get("iss") ?? undefined });
    stored.write(made);
  } catch (error) {
    stored.remember(made);
    const hide = hiding([...stored.secrets, ...Object.values(server.headers ?? {})]);
    throw new SurefootError("config", `The login failed: ${clip(hide(describeFailure(error)), 500)}`);
  } finally {
    callback.close().closeIdleConnections();
  }
}

/** Forgets the tokens that `login` stored. */
export function logout(server: HttpServer): void {
  new StoredLogin(server).remove();
}

/** A server that refuses a request says where its authorization server is described, and which scopes it wants. */
async function fetchChallenge(server: HttpServer) {
  const headers = {
    ...server.headers,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  const ping = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }) };
  const response = await fetchForAuth(server.url, { headers, redirect: "manual", ...(!speaksSse(server) && ping) });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

async function awaitCallback(callback: Server, state: string): Promise<URLSearchParams> {
  const signal = AbortSignal.timeout(WAIT_MINUTES * 60_000);
  try {
    for await (const [request, response] of on(callback, "request", { signal })) {
      const answer = new URLSearchParams(request.url.replace(/^[^?]*/, ""));
      const isOurs = answer.get("state") === state;
      response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", connection: "close" });
      response.end(isOurs ? "You can close this page and go back to Surefoot." : "This is not the login that waits.");
      if (isOurs) return answer;
    }
  } catch {
    // Only the time-out ends the loop.
  }
  throw new Error(`nobody signed in within ${WAIT_MINUTES} minutes`);
}
