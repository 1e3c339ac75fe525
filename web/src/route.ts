import { useEffect, useSyncExternalStore } from "react";

function subscribe(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

/** The address's fragment: `#/runs/r1?tab=timeline` has the parts `runs` and `r1`. */
export function useRoute(): { parts: string[]; params: URLSearchParams } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [path = "", search] = hash.slice(1).split("?");
  // Unlike decodeURIComponent, this does not throw on a mistyped address.
  const decode = (part: string) => new URLSearchParams(`part=${part}`).get("part") ?? "";
  return { parts: path.split("/").filter(Boolean).map(decode), params: new URLSearchParams(search) };
}

export function go(path: string): void {
  location.hash = path;
}

/** Changes the address with no new entry in the history, and tells the views at once. */
export function replaceRoute(path: string): void {
  history.replaceState(null, "", `#${path}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Surefoot` : "Surefoot";
  }, [title]);
}
