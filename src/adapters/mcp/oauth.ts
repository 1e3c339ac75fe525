// OAuth through the official client's flow. Only `login` involves the user; a run uses and refreshes what it stored.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { parseJson } from "../../core/json.js";
import { SILENT } from "./client.js";
import type { HttpServer } from "./http.js";

export type Login = {
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
};

const REQUEST_MILLISECONDS = 30_000;

/** It sends none of the config's headers, which are for the MCP server alone. */
export const fetchForAuth: typeof fetch = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MILLISECONDS) });

/** The login for one URL, in a file of the user's home that only they can read. */
export class StoredLogin {
  readonly #server: HttpServer;
  readonly #file: string;
  readonly #secrets = new Set<string | undefined>();
  #refreshing: Promise<unknown> | undefined;

  constructor(server: HttpServer) {
    this.#server = server;
    const name = createHash("sha256").update(server.url).digest("hex").slice(0, 32);
    this.#file = join(homedir(), ".surefoot", "logins", `${name}.json`);
  }

  /** Every token and secret that has passed through here, so that a message can be cleared of them. */
  get secrets(): Iterable<string | undefined> {
    return this.#secrets;
  }

  /** It is read for each request, since another process may have signed in or refreshed it. */
  read(): Login | undefined {
    if (!existsSync(this.#file)) return undefined;
    const login = parseJson(readFileSync(this.#file, "utf8")) as Login | undefined;
    return login && this.remember(login);
  }

  write(login: Login): void {
    mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
    const draft = `${this.#file}.${randomUUID()}`;
    writeFileSync(draft, JSON.stringify(this.remember(login)), { mode: 0o600 });
    renameSync(draft, this.#file);
  }

  remove(): void {
    rmSync(this.#file, { force: true });
  }

  remember(login: Login): Login {
    const { tokens, client } = login;
    for (const secret of [tokens?.access_token, tokens?.refresh_token, client?.client_secret])
      this.#secrets.add(secret);
    return login;
  }

  /** What a transport needs. Calls that are refused together share one refresh, as a refresh token may work only once. */
  get authProvider(): AuthProvider {
    return {
      token: async () => this.read()?.tokens?.access_token,
      onUnauthorized: async ({ response }) => {
        this.#refreshing ??= this.#refresh(response).finally(() => {
          this.#refreshing = undefined;
        });
        await this.#refreshing;
      },
    };
  }

  async #refresh(response: Response): Promise<void> {
    const login = this.read();
    if (!login?.tokens?.refresh_token) throw new UnauthorizedError("HTTP 401");
    const provider = {
      ...oauthProvider(login, () => {}),
      tokens: () => this.read()?.tokens,
      saveTokens: (tokens: StoredOAuthTokens) => this.write({ ...login, tokens }),
    };
    const options = { serverUrl: this.#server.url, ...extractWWWAuthenticateParams(response), fetchFn: fetchForAuth };
    if ((await auth(provider, options)) !== "AUTHORIZED") throw new UnauthorizedError("the login has expired");
  }
}

/** A provider for the official flow, which keeps what it learns in `login`. */
export function oauthProvider(login: Login, open: (url: URL) => void | Promise<void>): OAuthClientProvider {
  let verifier = "";
  return {
    sdkLogger: SILENT,
    redirectUrl: login.redirectUrl,
    clientMetadata: {
      client_name: "Surefoot",
      redirect_uris: [login.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => login.client,
    saveClientInformation: (client) => void Object.assign(login, { client }),
    tokens: () => login.tokens,
    saveTokens: (tokens) => void Object.assign(login, { tokens }),
    discoveryState: () => login.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(login, { discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    redirectToAuthorization: open,
  };
}
