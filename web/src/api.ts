import { useState } from "react";
import useSWR, { mutate, type SWRConfiguration } from "swr";

const TOKEN = "surefoot.token";

/** Moves the printed URL's token out of the address bar. Gives whether there was one. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (token === undefined) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", "#/");
  return true;
}

export class ApiError extends Error {
  /** 0 if the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, Authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, "Surefoot does not answer. Start it again with “surefoot ui”, and open the new address.");
  });
  // The server was restarted, and has a new token. The app says so once the project fails to load too.
  if (response.status === 401 && path !== "/project") mutate("/project");
  if (!response.ok) throw new ApiError(response.status, (await response.json()).error.message);
  return response;
}

export async function send<Reply>(method: string, path: string, body: object = {}): Promise<Reply> {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(body) })).json();
}

export const get = async <Reply>(path: string): Promise<Reply> => (await request(path)).json();

export function useApi<Reply>(path: string | null, options?: SWRConfiguration<Reply, ApiError>) {
  return useSWR<Reply, ApiError>(path, get, { dedupingInterval: 200, errorRetryInterval: 2000, ...options });
}

const UNCHANGING = /\/(graph|page)\?/;

/** Fetches again whatever is on screen from under this path. */
export function refresh(prefix: string): Promise<unknown> {
  return mutate((path) => typeof path === "string" && path.startsWith(prefix) && !UNCHANGING.test(path));
}

export function query(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** A run's path, both in the API and in the app. */
export const runPath = (id: string) => `/runs/${encodeURIComponent(id)}`;

/** Something that a button does: one at a time, with its failure kept for showing. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  async function act(work: () => Promise<unknown>): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    try {
      await work();
    } catch (failure) {
      setError(failure as Error);
    } finally {
      setBusy(false);
    }
  }
  return { act, busy, error };
}
