export const headers = { authorization: `Bearer ${location.hash.slice(1)}` };

/** Calls one of the desk's routes, and throws with its words if it refuses. */
export async function api(path, body) {
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { ...headers, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
