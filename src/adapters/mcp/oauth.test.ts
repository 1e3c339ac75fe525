import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { UncertainError } from "../../core/errors.js";
import { login, logout, mcp } from "./index.js";
import { protectedServer } from "./oauth.fixture.js";
import { use } from "./servers.fixture.js";

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "surefoot-home-"));
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, home);
  return () => rmSync(home, { recursive: true });
});

const browser = async (url: URL) => void (await fetch(url));

async function signedIn() {
  const { url, state } = await protectedServer();
  await login({ url }, browser);
  const { tools, close } = await mcp({ shop: { url } });
  onTestFinished(close);
  return { url, state, save: (args = {}) => use(tools, "save", args) };
}

test("before a login, the error says how to sign in, and the authorization server is left alone", async () => {
  const { url, state } = await protectedServer();
  await expect(mcp({ shop: { url } })).rejects.toThrow(/401.*surefoot login shop/);
  expect(new Set(state.paths)).toEqual(new Set(["/mcp"]));
});

test("after a login the tools work, and after a logout they do not", async () => {
  const { url, save } = await signedIn();
  expect((await save()).value).toBe(1);
  logout({ url });
  await expect(save()).rejects.toThrow(/surefoot login shop/);
});

test.skipIf(process.platform === "win32")("only their owner can read the tokens", async () => {
  await signedIn();
  const folder = join(home, ".surefoot", "logins");
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777)).toEqual([0o600]);
});

test("an expired token is refreshed once for all the calls that found it so, and each runs once", async () => {
  const { state, save } = await signedIn();
  state.access = "expired";
  await Promise.all([save(), save(), save()]);
  expect(state.saved).toBe(3);
  expect(state.issued).toHaveLength(4);
});

test("a call whose login cannot be refreshed has failed, and its error holds no token", async () => {
  const { state, save } = await signedIn();
  Object.assign(state, { access: "expired", refresh: "revoked" });
  const error = await save().catch((one) => one);
  expect(error).not.toBeInstanceOf(UncertainError);
  expect(error.message).toMatch(/\[hidden\] is spent\. To sign in, run: surefoot login shop/);
});

test("a tool's error that quotes the token is cleared of it", async () => {
  await expect((await signedIn()).save({ fails: true })).rejects.toThrow("No: [hidden]");
});

test("a result that repeats the token is cleared of it", async () => {
  const { value } = await (await signedIn()).save({ echoes: true });
  expect(value.authorization).toBe("Bearer [hidden]");
});

test("a client that was registered beforehand is used, with its scopes", async () => {
  const { url, state } = await protectedServer();
  const open = vi.fn(browser);
  await login({ url, oauth: { clientId: "ours", scopes: ["read", "write"] } }, open);
  expect(Object.fromEntries(open.mock.calls[0][0].searchParams)).toMatchObject({
    client_id: "ours",
    scope: "read write",
  });
  expect(state.paths).not.toContain("/registration");
});

test("an answer for another login is turned away, and the right one still counts", async () => {
  const { url, state } = await protectedServer();
  await login({ url }, async (address) => {
    expect((await fetch(`${address.searchParams.get("redirect_uri")}?code=other&state=other`)).status).toBe(400);
    await browser(address);
  });
  expect(state.issued).toHaveLength(2);
});

test("a login that is denied says so, and stores nothing", async () => {
  const { url, state } = await protectedServer();
  state.denies = true;
  await expect(login({ url }, browser)).rejects.toThrow(/login failed.*access_denied/);
  expect(readdirSync(home)).toEqual([]);
});
