import type { EventOf } from "../../../src/core/events";
import { query, useApi } from "../api";
import { Changes } from "../parts/changes";
import { Absent } from "../parts/notices";
import { Code } from "../parts/text";

function useText(path: string, key: string | null) {
  const { data, error } = useApi<{ items: EventOf<"plan" | "program">[] }>(
    key === null ? null : `${path}/entries${query({ key })}`,
  );
  return { text: data?.items.findLast(({ type }) => type === "plan" || type === "program")?.text, error };
}

/** The text of a plan or program, or how it differs from the one `before`. */
export function Source({ path, entry, before }: { path: string; entry: string; before: string | null }) {
  const now = useText(path, entry);
  const then = useText(path, before);
  if (now.text === undefined) return <Absent error={now.error} />;
  if (before === null) return <Code>{now.text}</Code>;
  return then.text === undefined ? <Absent error={then.error} /> : <Changes before={then.text} after={now.text} />;
}
