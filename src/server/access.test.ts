import { once } from "node:events";
import { get, request } from "node:http";
import { expect, test } from "vitest";
import { startServer } from "./index.js";
import { adding, serving } from "./server.fixture.js";

/** `fetch` would not send a Host of our choosing. */
async function statusOf(url: string, headers: Record<string, string>): Promise<number> {
  const [response] = await once(get(url, { headers }), "response");
  return response.resume().statusCode;
}

test("every address under /api needs the token, as a bearer token", async () => {
  const { origin, headers } = await serving();
  const token = headers.Authorization.slice("Bearer ".length);
  for (const path of ["/api/runs", "/api/runs/r/events", "/api/plans", "/api/unknown", `/api/runs?token=${token}`]) {
    for (const Authorization of ["", "Bearer", "Bearer wrong", `Basic ${token}`, `Bearer ${token}x`]) {
      expect(await statusOf(origin + path, { Authorization }), `${path} ${Authorization}`).toBe(401);
    }
  }
  expect(await statusOf(`${origin}/api/runs`, headers)).toBe(200);
});

test("a foreign Host or Origin is refused even with the token", async () => {
  const { origin, headers } = await serving();
  const { port } = new URL(origin);
  const foreign: Record<string, string>[] = [
    { Host: `example.test:${port}` },
    { Host: "127.0.0.1.example.test" },
    { Origin: "http://example.test" },
    { Origin: "http://127.0.0.1:1" },
    { Origin: "null" },
  ];
  for (const given of foreign) {
    for (const path of ["/", "/api/runs"]) expect(await statusOf(origin + path, { ...headers, ...given })).toBe(403);
  }
  const own = { Host: `localhost:${port}`, Origin: `http://localhost:${port}` };
  expect(await statusOf(`${origin}/api/runs`, { ...headers, ...own })).toBe(200);
});

test("the policy allows no inline script, no other host and no frame", async () => {
  const policy = (await fetch((await serving()).origin)).headers.get("Content-Security-Policy");
  expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|http|\*/);
});

test("a body that is too large, too deep, ill-formed or names a command starts nothing", async () => {
  const { api, origin, headers, writes } = await serving();
  const post = async (body: string | ReadableStream) =>
    (await fetch(`${origin}/api/runs`, { method: "POST", headers, body, duplex: "half" })).status;
  const large = JSON.stringify({ goal: "x".repeat(5 * 2 ** 20) });
  expect(await post("{")).toBe(400);
  expect(await post(`{"goal":"g","input":{"a":${"[".repeat(9000)}${"]".repeat(9000)}}}`)).toBe(400);
  expect(await api("/runs", { plan: adding("milk"), yes: true, until: "true" })).toMatchObject({ http: 400 });
  expect(await api("/runs", { goal: "g", strategy: "guess" })).toMatchObject({ http: 400 });
  expect(await post(large)).toBe(413);
  expect(await post(new Blob([large]).stream())).toBe(413);
  expect([(await api("/runs")).items, writes]).toEqual([[], []]);
});

test("a port that is taken says what to do", async () => {
  const { host, origin } = await serving();
  await expect(startServer(host, Number(new URL(origin).port))).rejects.toThrow(/in use.*--port 0/);
});

test.each([
  ["DELETE", "/api/lessons/none"],
  ["POST", "/api/runs/none/resume"],
  ["POST", "/api/runs/none/cancel"],
])("%s %s needs no body, nor a header that gives its length", async (method, path) => {
  const { origin, headers } = await serving();
  const sent = request(origin + path, { method, headers });
  sent.useChunkedEncodingByDefault = false;
  const [response] = await once(sent.end(), "response");
  expect(response.resume().statusCode).toBe(404);
});
