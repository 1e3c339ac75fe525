// What a user has typed and not yet sent. It outlives a reload or a look at another view, while the tab is open.
import { useEffect, useMemo, useSyncExternalStore } from "react";

const PREFIX = "surefoot.draft ";

/** The tab's storage is small, so this copy is the one that counts until a reload. */
const drafts = new Map<string, string>(
  Object.entries(sessionStorage).flatMap(([key, json]) =>
    key.startsWith(PREFIX) ? [[key.slice(PREFIX.length), json]] : [],
  ),
);
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function readDraft<Draft>(name: string): Draft | undefined {
  const json = drafts.get(name);
  return json === undefined ? undefined : JSON.parse(json);
}

/** `undefined` discards the draft. */
export function writeDraft(name: string, draft: unknown): void {
  drafts.delete(name);
  sessionStorage.removeItem(PREFIX + name);
  if (draft !== undefined) drafts.set(name, JSON.stringify(draft));
  for (const listener of listeners) listener();
  try {
    if (draft !== undefined) sessionStorage.setItem(PREFIX + name, JSON.stringify(draft));
  } catch {
    // The storage is full. The warning before a reload still protects the draft.
  }
}

export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const json = useSyncExternalStore(subscribe, () => drafts.get(name));
  const draft = useMemo(() => (json === undefined ? undefined : JSON.parse(json)), [json]);
  return [draft, (next) => writeDraft(name, next)];
}

/** The names of the drafts that start with `prefix`, without it. */
export function listDrafts(prefix: string): string[] {
  return [...drafts.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** Has the browser ask before the tab closes, while there is a draft whose name starts with `prefix`. */
export function useCloseWarning(prefix: string): void {
  useEffect(() => {
    const warn = (event: Event) => listDrafts(prefix).length > 0 && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [prefix]);
}
